"""Prices and context sizes, from the lists that ship with genai-prices."""

import genai_prices

from ..events.records import Usage


def get_list_price(usage: Usage, model: str, price_list: str, *, cache_writes: int = 0) -> float | None:
    cached = min(usage.cached_tokens, usage.input_tokens)
    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        cache_read_tokens=cached,
        cache_write_tokens=min(cache_writes, usage.input_tokens - cached),
        output_tokens=usage.output_tokens,
    )
    try:
        total = genai_prices.calc_price(tokens, model, provider_id=price_list).total_price
    except LookupError:
        return None
    # The total is also zero for a model that is listed without prices.
    return float(total) or None


def get_context_window(model: str, price_list: str) -> int | None:
    try:
        calculation = genai_prices.calc_price(genai_prices.Usage(), model, provider_id=price_list)
    except LookupError:
        return None
    return calculation.model.context_window
