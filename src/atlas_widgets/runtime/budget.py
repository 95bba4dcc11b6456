"""Limits on the tokens, rounds and cost of one turn."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..errors import ValidationError
from ..events.records import TurnRecord, Usage
from ..models.base import Model

LimitKind = Literal["tokens", "rounds", "cost"]
_PRICE_SAMPLE_TOKENS = 1_000


@dataclass(frozen=True, kw_only=True)
class Budget:
    """Limits for one turn. Tokens are input plus output, over all its rounds."""

    tokens: int | None = None
    rounds: int | None = None
    usd: float | None = None

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if limit is None:
                continue
            allowed_types = (int, float) if name == "usd" else int
            if isinstance(limit, bool) or not isinstance(limit, allowed_types) or not 0 <= limit < math.inf:
                expected_type = "a number" if name == "usd" else "a whole number"
                raise ValidationError(
                    f"A budget's {name} must be {expected_type} that is not negative; got {limit!r}."
                )

    @classmethod
    def of(cls, given: Budget | str | None) -> Budget | None:
        """Convert a preset name to its `Budget`. A `Budget` or `None` is returned unchanged."""
        if given is None or isinstance(given, Budget):
            return given
        if not isinstance(given, str) or given not in PRESETS:
            raise ValidationError(f"budget takes a Budget or one of {', '.join(PRESETS)}; got {given!r:.60}.")
        return PRESETS[given]


PRESETS = frozendict(
    {
        "tight": Budget(tokens=10_000, rounds=3, usd=0.02),
        "standard": Budget(tokens=40_000, rounds=6, usd=0.10),
        "generous": Budget(tokens=200_000, rounds=8, usd=1),
    }
)


class BudgetExceeded(Exception):
    """Ends a turn with `finish_reason`. It is not a failure, so it never propagates to the caller."""

    def __init__(self, kind: LimitKind, message: str) -> None:
        super().__init__(message)
        self.finish_reason = f"BUDGET_EXCEEDED:{kind}"


def create_budget_error(
    kind: LimitKind, budget: Budget, turn: TurnRecord, *, next_input_tokens: int = 0
) -> BudgetExceeded:
    details = {
        "tokens": f"{budget.tokens or 0:,} tokens. It used {_sum_tokens(turn):,}",
        "rounds": f"{budget.rounds} round{'' if budget.rounds == 1 else 's'}",
        "cost": f"${budget.usd or 0:g}. It spent ${_sum_cost(turn):.4f}",
    }
    suffix = f", and the next round needs about {next_input_tokens:,} tokens" if next_input_tokens else ""
    return BudgetExceeded(kind, f"This turn reached its budget of {details[kind]}{suffix}.")


class OutputLimit(NamedTuple):
    """The maximum output tokens of the next round, and the kind of limit that determines it."""

    output_tokens: int
    kind: LimitKind


def check_rounds(budget: Budget, turn: TurnRecord) -> None:
    if budget.rounds is not None and len(turn.billed_replies) >= budget.rounds:
        raise create_budget_error("rounds", budget, turn)


def check_before_round(
    budget: Budget, turn: TurnRecord, model: Model, input_tokens: int
) -> OutputLimit | None:
    """Raise unless a round of `input_tokens` fits `budget`. It loads prices: call it off the event loop."""
    check_rounds(budget, turn)
    if not model.is_metered:
        return None
    price = model.price if budget.usd is not None else None
    if price and price(Usage(output_tokens=_PRICE_SAMPLE_TOKENS)) is None:
        raise _create_unenforceable_error(
            f"the price of {model.label} is unknown", "Give it one with set_price()"
        )
    return compute_output_limit(budget, turn, input_tokens, price)


def compute_output_limit(
    budget: Budget, turn: TurnRecord, input_tokens: int, price: Callable[[Usage], float | None] | None
) -> OutputLimit | None:
    """Return the output limit after `input_tokens`; raise if it is 0 or less. `usd` needs a `price`."""
    output_limits = []
    if budget.tokens is not None:
        _check_input_fits("tokens", input_tokens, input_tokens >= budget.tokens)
        output_limits.append(OutputLimit(budget.tokens - _sum_tokens(turn) - input_tokens, "tokens"))
    if budget.usd is not None and price:
        # Price the input as uncached, since a cache may have expired. Some rates rise with the input size.
        input_cost = price(Usage(input_tokens)) or 0
        sample_cost = (price(Usage(input_tokens, output_tokens=_PRICE_SAMPLE_TOKENS)) or 0) - input_cost
        _check_input_fits("cost", input_tokens, input_cost > budget.usd)
        remaining = budget.usd - _sum_cost(turn) - input_cost
        if sample_cost > 0:
            output_limits.append(
                OutputLimit(math.floor(remaining / sample_cost * _PRICE_SAMPLE_TOKENS), "cost")
            )
        elif remaining < 0:
            output_limits.append(OutputLimit(0, "cost"))
    lowest_limit = min(output_limits, key=lambda output_limit: output_limit.output_tokens, default=None)
    if lowest_limit is not None and lowest_limit.output_tokens <= 0:
        raise create_budget_error(lowest_limit.kind, budget, turn, next_input_tokens=input_tokens)
    return lowest_limit


def _check_input_fits(kind: LimitKind, input_tokens: int, is_over_limit: bool) -> None:
    """If the input alone exceeds a limit, continuing with a new budget of the same size cannot help."""
    if is_over_limit:
        raise BudgetExceeded(
            kind,
            f"The conversation alone now takes about {input_tokens:,} tokens a round, which is over the "
            "budget. Raise it to go on.",
        )


def check_after_round(
    budget: Budget, turn: TurnRecord, model: Model, output_limit: OutputLimit | None
) -> None:
    """Raise if the last round exceeded `budget`, or was truncated at `output_limit`."""
    if not model.is_metered:
        return
    check_spending(budget, turn, model.label)
    last_reply = turn.replies[-1]
    output_tokens = last_reply.usage.output_tokens if last_reply.usage else 0
    if (
        output_limit
        and last_reply.finish_reason == "MAX_TOKENS"
        and output_tokens >= output_limit.output_tokens
    ):
        raise create_budget_error(output_limit.kind, budget, turn)


def check_spending(budget: Budget, turn: TurnRecord, model_label: str) -> None:
    """Raise if `turn` exceeds `budget.tokens` or `budget.usd`, or if its last round cannot be measured."""
    if budget.tokens is None and budget.usd is None:
        return
    last_reply = turn.replies[-1]
    if last_reply.usage is None:
        raise _create_unenforceable_error(f"{model_label} did not report its usage", "Limit rounds instead")
    if budget.usd is not None and last_reply.cost is None:
        raise _create_unenforceable_error(
            f"the price of {model_label} is unknown", "Give it one with set_price()"
        )
    if budget.tokens is not None and _sum_tokens(turn) > budget.tokens:
        raise create_budget_error("tokens", budget, turn)
    if budget.usd is not None and _sum_cost(turn) > budget.usd:
        raise create_budget_error("cost", budget, turn)


def _sum_tokens(turn: TurnRecord) -> int:
    return sum(reply.usage.input_tokens + reply.usage.output_tokens for reply in turn.replies if reply.usage)


def _sum_cost(turn: TurnRecord) -> float:
    return sum(reply.cost or 0 for reply in turn.replies)


def _create_unenforceable_error(cause: str, remedy: str) -> ValidationError:
    return ValidationError(
        f"The turn stopped because its budget cannot be enforced: {cause}. {remedy}, or drop that cap."
    )
