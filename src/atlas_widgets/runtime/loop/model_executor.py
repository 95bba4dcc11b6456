"""The `StepExecutor` of agents that use the conversation's model."""

from typing import NoReturn

from ...errors import AtlasError, ToolError
from ...events.records import ToolCall, TurnRecord
from ..agent import Agent
from ..session import Session
from ..step_executor import ExternalAgent, StepExecutor
from .rounds import run_round


class ModelStepExecutor:
    async def run(self, session: Session, agent: Agent, turn: TurnRecord) -> None:
        try:
            await run_round(session, agent, turn)
        except (SystemExit, KeyboardInterrupt) as error:  # these would stop the core loop
            raise AtlasError(f"The agent's instructions or model raised {error!r}.") from error

    def build_interrupt_request(self, call: ToolCall) -> NoReturn:
        """A model raises no interrupts, so `call` is from a loaded turn of a remote agent."""
        raise ToolError("A remote agent asked for this, and it is no longer in the conversation.")


def get_step_executor(agent: Agent) -> StepExecutor:
    return agent.executor if isinstance(agent, ExternalAgent) else ModelStepExecutor()
