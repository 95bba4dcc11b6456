"""An agent: instructions, tools, and the agents that it may hand off to."""

import copy
import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..errors import ValidationError
from ..models.base import Model
from ..tools.mcp import McpTools
from ..tools.tool import AnyTool, Tool

MAX_TURN_ROUND_COUNT = 100
HANDOFF_TOOL = "handoff_to"


class Agent:
    """An agent's configuration. It has no conversation state, so chats can share it.

    Args:
        instructions: The system prompt, or a function that is called for it in each round. If the function
            has a parameter named `state`, it receives the shared state.
        tools: Typed functions, with or without `@tool`, and results of `mcp_tools`.
        handoffs: The agents that this one may pass the conversation to. For two that hand off to each
            other, append to `handoffs` once both exist.
        description: The agent's purpose, shown to other agents and in an empty chat.
        max_rounds: The maximum number of consecutive model rounds without user input.
        sample_prompts: Shown as buttons in an empty chat.
        demo_model: Used when no model is passed and no API key is set.
    """

    remote_host: str | None = None
    """The server that runs this agent, or `None` if it uses the conversation's model."""

    def __init__(
        self,
        name: str,
        instructions: str | Callable[..., str] = "",
        *,
        tools: Iterable[Callable[..., Any] | McpTools] = (),
        handoffs: Iterable[Agent] = (),
        description: str = "",
        max_rounds: int = 8,
        sample_prompts: Iterable[str] = (),
        demo_model: Model | None = None,
    ) -> None:
        if not isinstance(name, str) or not name.strip():
            raise ValidationError(f"An agent's name must be text that is not empty; got {name!r:.60}.")
        if not isinstance(max_rounds, int) or max_rounds < 1:
            raise ValidationError(f"max_rounds must be a whole number of at least 1; got {max_rounds!r}.")
        if not (isinstance(instructions, str) or callable(instructions)):
            raise ValidationError("instructions must be text or a function. Tools go in tools=[...].")
        for option, value in (("tools", tools), ("handoffs", handoffs), ("sample_prompts", sample_prompts)):
            if isinstance(value, str) or not isinstance(value, Iterable):
                raise ValidationError(f"{option} takes a list, as in {option}=[...].")
        self.name = name
        self.instructions = instructions
        self.tools = list(tools)
        self.handoffs = list(handoffs)
        self.description = description
        self.max_rounds = max_rounds
        self.sample_prompts = list(sample_prompts)
        self.demo_model = demo_model
        self.get_tools_by_name()
        self.team()

    def build_instructions(self, state: dict[str, Any]) -> str:
        if not callable(self.instructions):
            return self.instructions
        accepts_state = "state" in inspect.signature(self.instructions).parameters
        return self.instructions(state=state) if accepts_state else self.instructions()

    def get_tools_by_name(self) -> dict[str, AnyTool]:
        """Return the current contents of `tools`, by name."""
        by_name: dict[str, AnyTool] = {}
        for tool in self._iterate_tools():
            if tool.name in by_name or (tool.name == HANDOFF_TOOL and self.handoffs):
                raise ValidationError(
                    f"Agent {self.name} has two tools named {tool.name}. "
                    "Rename one, or for an MCP server's, give mcp_tools a prefix=."
                )
            _ = tool.signature  # an unsupported parameter raises here rather than during a turn
            by_name[tool.name] = tool
        return by_name

    def _iterate_tools(self) -> Iterator[AnyTool]:
        for index, entry in enumerate(self.tools):
            if isinstance(entry, McpTools):
                yield from entry
            else:
                tool = self.tools[index] = entry if isinstance(entry, Tool) else Tool(entry)
                yield tool

    def team(self) -> dict[str, Agent]:
        """Return this agent and every agent reachable through `handoffs`, by name."""
        agents_by_name = {self.name: self}
        unvisited = [self]
        while unvisited:
            for target in unvisited.pop().handoffs:
                if not isinstance(target, Agent):
                    raise ValidationError(f"handoffs takes Agent objects; got {target!r:.60}.")
                if target.name not in agents_by_name:
                    agents_by_name[target.name] = target
                    unvisited.append(target)
                elif agents_by_name[target.name] is not target:
                    raise ValidationError(
                        f"Two agents that hand off are both named {target.name}. Rename one."
                    )
        return agents_by_name

    def copy_team(self) -> Agent:
        """For hosts: return an independent copy of this agent and of those reachable through `handoffs`."""
        copies = {name: copy.copy(member) for name, member in self.team().items()}
        for member in copies.values():
            member.tools, member.sample_prompts = list(member.tools), list(member.sample_prompts)
            member.handoffs = [copies[target.name] for target in member.handoffs]
        return copies[self.name]

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"
