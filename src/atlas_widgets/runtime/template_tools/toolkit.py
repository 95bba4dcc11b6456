"""The template tools of a conversation: `chat.tools`."""

import os
from collections.abc import Iterator, Mapping

from ...errors import StorageError, ValidationError, log_failure
from ...storage.sqlite import get_library_path
from ...storage.stored_tools import ToolOwner
from ..agent import HANDOFF_TOOL, Agent
from ..session import Session
lazy from ...tools.templates import TemplateTool
lazy from ...tools.tool import AnyTool
lazy from .proposal_tool import PROPOSAL_TOOL, ProposalTool
lazy from .store import ToolStore, get_shared_store

MAX_TOOL_COUNT = 100


class Toolkit(Mapping[str, "TemplateTool"]):
    """The tools created in the Tools panel, by the agent or with `add`, by name. Each is callable.

    They are scoped to the project directory and the agent's name, and are also available to the agent's
    handoff targets. A change takes effect from the next model round.
    """

    def __init__(self, session: Session, *, stored: bool) -> None:
        self.accepts_proposals = False
        self._session = session
        self.uses_library = stored
        self._project = os.fsencode(os.path.realpath(os.curdir)) if stored else b""
        """Resolved once, since a tool or a cell may change the working directory."""
        self._memory_stores: dict[str, ToolStore] = {}
        self._proposal_tool: AnyTool | None = None
        session.tool_sources.append(self._get_offered_tools)

    @property
    def unsaved(self) -> list[str]:
        """The names of the tools that exist only in this kernel's memory."""
        return [name for name, tool in self._store.unsaved.items() if tool is not None]

    @property
    def shared(self) -> list[str]:
        """The names of the tools stored by version 0.1, which apply to this agent name in every project."""
        store = self._store
        return [name for name in store.get_tools() if name in store.shared and name not in store.unsaved]

    @property
    def notice(self) -> str:
        """A description of any read, write or parse errors of the stored tools, or an empty string."""
        store = self._store
        store.get_tools()
        notes = [store.read_error] if store.read_error else []
        if self.uses_library and store.unsaved:
            notes.append(_format_unsaved_notice(store.unsaved))
        notes += [
            f"The stored tool {name} is left out. {reason}" for name, reason in store.unreadable.items()
        ]
        return " ".join(notes)

    def add(self, tool: TemplateTool) -> TemplateTool:
        with self._store.lock:
            self.validate_new_tool_name(_get_tool_name(tool))
            self._apply_changes({tool.name: tool})
        return tool

    def replace(self, tool: TemplateTool, *, name: str | None = None) -> TemplateTool:
        """Replace the tool called `name`, by default `tool.name`, with `tool`."""
        with self._store.lock:
            old_name = self._require_tool_name(name or _get_tool_name(tool))
            self.validate_new_tool_name(_get_tool_name(tool), replacing=old_name)
            self._apply_changes({old_name: None} | {tool.name: tool})
        return tool

    def remove(self, name: str) -> None:
        with self._store.lock:
            self._apply_changes({self._require_tool_name(name): None})

    def validate_new_tool_name(self, name: str, *, replacing: str | None = None) -> None:
        """Raise if `name` is in use, or if adding a tool would exceed `MAX_TOOL_COUNT`."""
        if name == replacing:
            return
        tools = self._store.get_tools()
        if name in (*tools, PROPOSAL_TOOL, HANDOFF_TOOL) or any(
            name in agent_tools for agent_tools in self.get_other_tools().values()
        ):
            raise ValidationError(f"There is already a tool named {name}. Choose another name.")
        if replacing not in tools and len(tools) >= MAX_TOOL_COUNT:
            raise ValidationError(f"An agent can have {MAX_TOOL_COUNT} template tools. Delete one first.")

    def get_other_tools(self) -> dict[str, dict[str, AnyTool]]:
        """Return the tools that do not come from this toolkit, by agent name and tool name."""
        other_sources = [source for source in self._session.tool_sources if source != self._get_offered_tools]
        return {
            name: {key: tool for source in other_sources for key, tool in source(agent).items()}
            | agent.get_tools_by_name()
            for name, agent in self._session.agent.team().items()
        }

    def get_snapshot(self) -> dict[str, TemplateTool]:
        """Return all the tools from a single read of the library."""
        return self._store.get_tools()

    def copy_from(self, other: Toolkit) -> None:
        """Copy the in-memory tools of `other`. Tools in the library are already shared."""
        self._project = other._project
        if not self.uses_library:
            self._apply_changes(other.get_snapshot())

    def __getitem__(self, name: str) -> TemplateTool:
        return self._store.get_tools()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._store.get_tools())

    def __len__(self) -> int:
        return len(self._store.get_tools())

    def __repr__(self) -> str:
        return f"<Template tools of {self._session.agent.name}: {', '.join(self) or 'none'}>"

    @property
    def _store(self) -> ToolStore:
        agent = self._session.agent.name
        if self.uses_library:
            return get_shared_store(ToolOwner(self._project, agent), get_library_path())
        if agent not in self._memory_stores:
            self._memory_stores[agent] = ToolStore(ToolOwner(self._project, agent), None)
        return self._memory_stores[agent]

    def _get_offered_tools(self, _: Agent) -> Mapping[str, AnyTool]:
        if not self.accepts_proposals:
            return self._store.get_tools()
        if self._proposal_tool is None:
            self._proposal_tool = ProposalTool(self, self._session.log)
        return {**self._store.get_tools(), PROPOSAL_TOOL: self._proposal_tool}

    def _require_tool_name(self, name: str) -> str:
        if name not in self and name not in self._store.unreadable:
            raise ValidationError(
                f"There is no template tool named {name!r:.80}. There are: {', '.join(self) or 'none'}."
            )
        return name

    def _apply_changes(self, changes: Mapping[str, TemplateTool | None]) -> None:
        try:
            self._store.apply_changes(changes)
        except StorageError as error:
            log_failure("Saving a tool", error)
            self._session.log.add_notice(f"{_format_unsaved_notice(changes)} {error}")
            self._session.raise_storage_error(error)


def _get_tool_name(tool: TemplateTool) -> str:
    if not isinstance(tool, TemplateTool):
        raise ValidationError(
            f"Expected a TemplateTool; got {tool!r:.60}. A function goes in Agent(tools=[...])."
        )
    return tool.name


def _format_unsaved_notice(changes: Mapping[str, object]) -> str:
    return f"Changes to {', '.join(changes)} could not be saved, so for now only this kernel has them."
