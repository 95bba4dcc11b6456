"""Parses token counts from the usage formats of different servers."""

from typing import Any

from ....events.records import Usage


def read_usage(payload: dict[str, Any], choice: dict[str, Any], previous: Usage) -> Usage:
    """Counts are cumulative, so one that is missing or zero keeps its value from `previous`."""
    usage = payload.get("usage") or choice.get("usage") or (payload.get("x_groq") or {}).get("usage")
    if not usage:
        return previous
    input_tokens = _get_count(usage, "prompt_tokens", "input_tokens") or previous.input_tokens
    output_tokens = _get_count(usage, "completion_tokens", "output_tokens") or previous.output_tokens
    cached = _get_count(usage.get("prompt_tokens_details"), "cached_tokens")
    cached = cached or _get_count(usage, "prompt_cache_hit_tokens", "cached_tokens") or previous.cached_tokens
    thinking = _get_count(usage.get("completion_tokens_details"), "reasoning_tokens")
    thinking = thinking or _get_count(usage, "reasoning_tokens") or previous.thinking_tokens
    if input_tokens:
        # Some servers exclude thinking from the completion count, but include it in the total.
        output_tokens = max(output_tokens, _get_count(usage, "total_tokens") - input_tokens)
    return Usage(input_tokens, cached, output_tokens, thinking)


def _get_count(counts: dict[str, Any] | None, *names: str) -> int:
    return next((int(counts[name]) for name in names if counts and counts.get(name)), 0)
