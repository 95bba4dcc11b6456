"""Computes a remote run's cost from the providers and models in its usage."""

from ...events.records import Usage
from ...events.wire import Event
from ...models import price_overrides
from ...models.registry import get_provider
from ...normalization.external.turn_writer import sum_usage
lazy from ...models.pricing import get_list_price


def compute_run_cost(usage: list[Event]) -> float | None:
    """Return the cost in USD, or `None` if any entry's cost is unknown. Call it off the event loop."""
    costs = [_compute_entry_cost(entry) for entry in usage]
    return None if None in costs else sum(filter(None, costs))


def _compute_entry_cost(entry: Event) -> float | None:
    provider, model, counts = entry.get("provider"), entry.get("model"), sum_usage([entry])
    if not (provider and model and counts):
        return None
    if rates := price_overrides.rates.get(f"{provider}:{model}".lower()):
        return rates.compute_cost(Usage(**counts))
    price_list = get_provider(provider).price_list
    cache_write_tokens = entry.get("cacheWriteInputTokens", 0)
    return (
        get_list_price(Usage(**counts), model, price_list, cache_writes=cache_write_tokens)
        if price_list
        else None
    )
