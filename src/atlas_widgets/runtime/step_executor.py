"""The interface to whatever produces an agent's events. Approvals, tools and Stop are handled around it."""

from typing import Protocol

from .agent import Agent
lazy from ..events.payloads import InterruptRequested
lazy from ..events.records import ToolCall, TurnRecord
lazy from .interrupt import Proposal
lazy from .session import Session


class StepExecutor(Protocol):
    async def run(self, session: Session, agent: Agent, turn: TurnRecord) -> None:
        """Log one step of `agent`: a model round, or a remote run that ends with `REMOTE_RUN_ENDED`."""

    def build_interrupt_request(self, call: ToolCall) -> tuple[InterruptRequested, Proposal | None]:
        """Build the request and proposal for the agent's own interrupt on `call`. Runs off the event loop."""


class ExternalAgent(Agent):
    """An agent whose steps `executor` produces, instead of the conversation's model."""

    executor: StepExecutor
