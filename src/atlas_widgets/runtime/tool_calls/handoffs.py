"""Passing a conversation from one agent to another."""

from ...errors import ToolError
from ...events.log import Log
from ...events.payloads import Handoff
from ...events.records import ToolCall
from ...events.wire import create_custom_event
from ...models.base import ToolSpec
from ..agent import HANDOFF_TOOL, Agent

MAX_TURN_HANDOFF_COUNT = 2


def select_initial_agent(entry_agent: Agent, last_agent_name: str) -> Agent:
    """Return the last active agent if it can reach `entry_agent` through handoffs, else `entry_agent`."""
    last_agent = entry_agent.team().get(last_agent_name, entry_agent)
    return last_agent if entry_agent.name in last_agent.team() else entry_agent


def build_handoff_spec(agent: Agent) -> ToolSpec:
    targets = "\n".join(f"- {target.name}: {target.description}".rstrip(": ") for target in agent.handoffs)
    return ToolSpec(
        HANDOFF_TOOL,
        "Pass the conversation to another agent, who sees all of it and answers next. "
        f"You may hand off to:\n{targets}",
        {
            "type": "object",
            "properties": {
                "agent": {"type": "string", "enum": [target.name for target in agent.handoffs]},
                "reason": {"type": "string", "description": "One short sentence, shown to the user."},
            },
            "required": ["agent"],
        },
    )


def execute_handoff(log: Log, source: Agent, call: ToolCall) -> str:
    """Execute a `handoff_to` call, and return the result text for the model."""
    turn, target = log.reducer.turns[-1], call.args.get("agent")
    allowed = [agent.name for agent in source.handoffs]
    if target not in allowed:
        raise ToolError(
            f"{source.name} cannot hand off to {target!r}. Set `agent` to one of: {', '.join(allowed)}."
        )
    if turn.just_handed_off:
        raise ToolError(
            f"The conversation has just gone to {log.reducer.agent}; one handoff a round is the limit."
        )
    if turn.handoff_count >= MAX_TURN_HANDOFF_COUNT:
        raise ToolError(
            f"This turn has used its {MAX_TURN_HANDOFF_COUNT} handoffs. Answer the user yourself."
        )
    reason = str(call.args.get("reason") or "")
    handoff = Handoff(toolCallId=call.id, source=source.name, target=str(target), reason=reason)
    log.append(create_custom_event("AGENT_HANDOFF", handoff))
    return f"Handed off. You are now {target}; carry on with the user's request."
