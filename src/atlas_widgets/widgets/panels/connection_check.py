"""Connection test: one minimal request that verifies the base URL, API key and model name."""

from ...errors import AtlasTimeoutError
from ...models.base import Model
from ...runtime.agent import Agent
from ...runtime.budget import Budget
from ...runtime.conversation import Conversation
from ...runtime.turn import Turn

_MAX_TOKEN_COUNT = 256
_TIMEOUT_SECONDS = 45


def run_test_turn(
    agent: Agent, model: Model | None, prompt: str, *, budget: Budget, timeout_seconds: float
) -> Turn:
    """Run `prompt` in a temporary conversation without retries. Block until the turn ends or times out."""
    with Conversation(agent, model=model, budget=budget, retries=0) as conversation:
        try:
            return conversation.start(prompt).wait(timeout_seconds)
        except TimeoutError:
            raise AtlasTimeoutError(f"No whole reply came in {timeout_seconds} s. Try again.") from None


def check_connection(model: Model | None) -> None:
    """Send a blocking test request to `model`, and raise the `AtlasError` that a turn would raise."""
    budget = Budget(tokens=_MAX_TOKEN_COUNT)
    turn = run_test_turn(
        Agent("check"), model, "Reply with the word OK.", budget=budget, timeout_seconds=_TIMEOUT_SECONDS
    )
    # A server that reports no usage fails the budget check, but the connection works.
    has_replied = any(reply.finish_reason != "ERROR" for reply in turn.record.replies)
    if turn.error and not has_replied:
        raise turn.error
