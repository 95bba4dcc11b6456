"""`propose_tool`, with which an agent asks the user for a template tool that it lacks."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Protocol

import pydantic

from ...errors import StorageError, ToolError, ValidationError
from ...events.log import Log
from ...events.records import Reply, ToolCall
from ...tools.approval import Approval
from ...tools.context import ToolContext
from ...tools.signature import Arguments, Signature
from ...tools.templates import TemplateTool
from ...tools.templates.definition import MAX_PARAMETER_COUNT, MAX_TEMPLATE_BYTES, serialize_template
from ...tools.templates.definition_types import ParameterType
from ...tools.tool import Tool

PROPOSAL_TOOL = "propose_tool"

MAX_TURN_PROPOSAL_COUNT = 2

_DESCRIPTION = f"""Propose a new tool, when none of yours fits and sample data would help the user. \
The user reviews the draft, and may edit or reject it. Once it is approved you can call it, from your next \
round on. The tool runs no code and looks nothing up: it returns your JSON template with the arguments \
filled in, so its results are made up, and you must say so. \
You may propose {MAX_TURN_PROPOSAL_COUNT} tools in a turn."""
_TEMPLATE_DESCRIPTION = f"""The response, as JSON text of up to {MAX_TEMPLATE_BYTES} bytes. \
Write {{{{name}}}} where a parameter's value goes: \
{{"city": "{{{{city}}}}", "summary": "Sunny in {{{{city}}}}"}}. \
There are no expressions, filters or conditions."""


class DraftParameter(pydantic.BaseModel, extra="forbid"):
    name: str
    type: ParameterType = "string"
    required: bool = True
    description: str = ""


class ToolRegistry(Protocol):
    """The members of `Toolkit` that a proposal uses."""

    uses_library: bool

    @property
    def unsaved(self) -> list[str]: ...

    def validate_new_tool_name(self, name: str) -> None: ...

    def add(self, tool: TemplateTool) -> TemplateTool: ...


class _DraftSignature(Signature):
    """Adds the rules for drafts to `validate`, which checks both the model's draft and the user's edit."""

    def __init__(self, function: Callable[..., Any], toolkit: ToolRegistry) -> None:
        super().__init__(function, PROPOSAL_TOOL)
        self._toolkit = toolkit

    def validate(self, raw_arguments: Mapping[str, Any]) -> Arguments:
        arguments = super().validate(raw_arguments)
        self._toolkit.validate_new_tool_name(TemplateTool(**arguments.json_values).name)
        return arguments


class ProposalTool(Tool[..., str]):
    def __init__(self, toolkit: ToolRegistry, log: Log) -> None:
        self._toolkit = toolkit
        self._log = log
        super().__init__(
            self._add_proposed_tool,
            name=PROPOSAL_TOOL,
            description=_DESCRIPTION,
            title="Propose a tool",
            icon="sparkles",
            requires_approval=Approval(preview=self._check_proposal_limit, editor="tool"),
        )

    @functools.cached_property
    def signature(self) -> Signature:
        return _DraftSignature(self.function, self._toolkit)

    def _add_proposed_tool(
        self,
        *,
        name: Annotated[str, pydantic.Field(description="ASCII letters, digits and _, as in get_weather.")],
        description: Annotated[str, pydantic.Field(description="What the tool is for.")],
        parameters: Annotated[
            list[DraftParameter],
            pydantic.Field(default_factory=list, description=f"Up to {MAX_PARAMETER_COUNT}."),
        ],
        # Models often send a JSON object instead of JSON text.
        template: Annotated[
            str,
            pydantic.BeforeValidator(serialize_template),
            pydantic.Field(description=_TEMPLATE_DESCRIPTION),
        ],
    ) -> str:
        parameter_definitions = [parameter.model_dump() for parameter in parameters]
        with contextlib.suppress(StorageError):  # the tool is still added in memory, as the result states
            self._toolkit.add(
                TemplateTool(name, description, parameters=parameter_definitions, template=template)
            )
        if name not in self._toolkit.unsaved:
            storage_description = "saved in the library"
        else:
            storage_description = (
                f"kept for this {'kernel' if self._toolkit.uses_library else 'conversation'} only"
            )
        return f"{name} is ready to call, and {storage_description}. Its results are made up from a template."

    def _check_proposal_limit(self, name: str, context: ToolContext) -> None:
        """Only drafts that reach the user count towards the limit, so the model can fix an invalid one."""
        *earlier_rounds, this_round = self._log.reducer.turns[-1].replies
        earlier_proposal_count = sum(
            call.pause is not None for reply in earlier_rounds for call in _get_proposal_calls(reply)
        )
        preceding_calls = itertools.takewhile(
            lambda call: call.id != context.call_id, _get_proposal_calls(this_round)
        )
        names = {call.original_args.get("name") for call in preceding_calls if self._is_valid_proposal(call)}
        if name in names:
            raise ToolError(f"You have just proposed a tool named {name}. Read the answer to that one.")
        if earlier_proposal_count + len(names) >= MAX_TURN_PROPOSAL_COUNT:
            raise ToolError(
                f"You may propose {MAX_TURN_PROPOSAL_COUNT} tools in a turn, and have done so. "
                "Go on with the tools that you have."
            )

    def _is_valid_proposal(self, call: ToolCall) -> bool:
        """Validate `call` here: a round's calls are validated concurrently, so the log may be behind."""
        try:
            self.signature.validate(call.original_args)
        except ValidationError:
            return call.pause is not None  # an approved draft fails validation because its name is in use
        return True


def _get_proposal_calls(reply: Reply) -> list[ToolCall]:
    return [call for call in reply.calls if call.name == PROPOSAL_TOOL]
