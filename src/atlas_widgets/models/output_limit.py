"""Reduces `max_output_tokens` when the remaining budget exceeds the server's limit.

The limit is reduced but never omitted, so a misparsed error cannot let a reply exceed the budget.
"""

import re
from typing import NamedTuple

from .errors import ApiError

# Below this limit the prompt is the cause of the error, and a reply would be too short to be useful.
_MIN_OUTPUT_TOKENS = 256
_MIN_MODEL_LIMIT_TOKENS = 1024
_ERROR_STATUSES = (400, 402, 413, 416, 422, 429, 500)
_OUTPUT_LIMIT_PATTERN = re.compile(
    r"max[_ ]?(completion|output|new)?[_ ]?tokens|(in the|for the|or) (completion|output)|Requested \d", re.I
)
_LIMIT_EXCEEDED_PATTERN = re.compile(
    r"too (large|big|high)|exceed|at most|less than|not be greater|range|limited|maximum|reduce|fewer|<=|>",
    re.I,
)
# Input and output tokens may share the context window, a tokens-per-minute limit or the remaining credit.
_SHARED_LIMIT_PATTERN = re.compile(r"context(?!_window)|input|messages|per min|afford", re.I)
_CAPACITY_PATTERN = re.compile(r"(?:context \w+ (?:is|of)(?: only)?|must be <=|\): Limit|afford) (\d+)", re.I)
_NUMBER = re.compile(r"(?<![\w-])(\d+)(?![\w-])( \(exclusive\))?")


class ReducedLimit(NamedTuple):
    tokens: int
    is_model_limit: bool
    """True if `tokens` is the model's maximum, false if it depends on the length of this prompt."""


def reduce_output_limit(error: Exception, limit: int | None) -> ReducedLimit | None:
    """Return the limit to retry with, or `None` unless `error` says that `limit` is too high."""
    if limit is None or not isinstance(error, ApiError) or error.status not in _ERROR_STATUSES:
        return None
    if error.status == 429 and not error.exceeds_rate_limit_alone:  # any other 429 is retried later
        return None
    if not (_OUTPUT_LIMIT_PATTERN.search(error.text) and _LIMIT_EXCEEDED_PATTERN.search(error.text)):
        return None
    if _SHARED_LIMIT_PATTERN.search(error.message):
        capacity_match = _CAPACITY_PATTERN.search(error.text)
        reduced_limit = ReducedLimit(
            min(limit, int(capacity_match[1]) if capacity_match else limit) // 2, is_model_limit=False
        )
    else:
        reported_numbers = (
            int(digits) - bool(exclusive) for digits, exclusive in _NUMBER.findall(error.text)
        )
        maximum = max(
            (n for n in reported_numbers if _MIN_MODEL_LIMIT_TOKENS <= n < limit), default=limit // 2
        )
        reduced_limit = ReducedLimit(maximum, is_model_limit=True)
    return reduced_limit if reduced_limit.tokens >= _MIN_OUTPUT_TOKENS else None
