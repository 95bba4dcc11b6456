"""User overrides of prices and context window sizes."""

import math
from typing import NamedTuple

from ..errors import ValidationError
from ..events.records import Usage


class Rates(NamedTuple):
    """USD per million tokens."""

    input: float
    cached: float
    output: float

    def compute_cost(self, usage: Usage) -> float:
        cached = min(usage.cached_tokens, usage.input_tokens)
        uncached = usage.input_tokens - cached
        return (uncached * self.input + cached * self.cached + usage.output_tokens * self.output) / 1e6


rates: dict[str, Rates] = {}
windows: dict[str, int] = {}


def set_price(
    model: str,
    *,
    input: float | None = None,
    output: float | None = None,
    cached: float | None = None,
    context_window: int | None = None,
) -> None:
    """Override the price or the context window size of `model` for this process.

    Args:
        model: As the chat's header shows it, such as `"ollama:qwen3"`.
        input: USD per million input tokens. 0 means free.
        output: USD per million output tokens, thinking included.
        cached: USD per million cached input tokens; by default the same as `input`.
        context_window: In tokens. It may be given without prices.
    """
    provider, _, name = (field_name.strip() for field_name in str(model).partition(":"))
    if not (isinstance(model, str) and provider and name):
        raise ValidationError('set_price takes the model as "provider:ID", such as "ollama:qwen3".')
    prices = {"input": input, "output": output, "cached": cached}
    specified_prices = {field_name: price for field_name, price in prices.items() if price is not None}
    for field_name, price in specified_prices.items():
        if isinstance(price, bool) or not isinstance(price, int | float) or not 0 <= price < math.inf:
            raise ValidationError(
                f"{field_name} must be USD per million tokens, 0 or more; got {price!r:.60}."
            )
    if (specified_prices or context_window is None) and (input is None or output is None):
        raise ValidationError("set_price needs both input= and output=, or only context_window=.")
    if context_window is not None and (type(context_window) is not int or context_window < 1):
        raise ValidationError(f"context_window must be a whole number of tokens; got {context_window!r:.60}.")
    label = f"{provider}:{name}".lower()
    if input is not None and output is not None:
        rates[label] = Rates(input, input if cached is None else cached, output)
    if context_window is not None:
        windows[label] = context_window
