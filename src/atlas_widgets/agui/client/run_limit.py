"""Enforces a budget on a remote run by estimate, since the run reports its usage only when it ends."""

import math

from ...events.records import Reply, TurnRecord, Usage
from ...runtime.budget import Budget, BudgetExceeded, compute_output_limit
from ...runtime.loop.token_estimates import estimate_message_tokens
from ...runtime.session import Session

_CHARACTERS_PER_TOKEN = 4


class RunLimit:
    """Creating one raises `BudgetExceeded` if the run's input does not fit the budget."""

    def __init__(self, session: Session, budget: Budget, turn: TurnRecord) -> None:
        self._log = session.log
        self._end_position = math.inf
        self._allowance = None
        if budget.tokens is not None or budget.usd is not None:
            reducer = self._log.reducer
            replies = (
                m for m in reversed(reducer.history) if isinstance(m, Reply) and m.agent == reducer.agent
            )
            # The agent names its model only in its usage, so the last priced run gives the rate.
            self._last_priced_reply = next((reply for reply in replies if reply.cost and reply.usage), None)
            input_tokens = round(estimate_message_tokens(reducer.history))
            self._allowance = compute_output_limit(budget, turn, input_tokens, self._estimate_cost)

    def start(self) -> None:
        if self._allowance:
            self._end_position = self._log.position + self._allowance.output_tokens * _CHARACTERS_PER_TOKEN

    def check(self, unlogged_length: int) -> None:
        """Raise `BudgetExceeded` if the run has streamed more than its allowance."""
        if self._allowance and self._log.position + unlogged_length > self._end_position:
            raise BudgetExceeded(
                self._allowance.kind,
                "This turn reached its budget: the remote agent wrote about "
                f"{self._allowance.output_tokens:,} tokens, which was all that was left.",
            )

    def _estimate_cost(self, usage: Usage) -> float | None:
        if not (reply := self._last_priced_reply) or not reply.usage or not reply.cost:
            return None
        return reply.cost * _count_tokens(usage) / max(_count_tokens(reply.usage), 1)


def _count_tokens(usage: Usage) -> int:
    return usage.input_tokens + usage.output_tokens
