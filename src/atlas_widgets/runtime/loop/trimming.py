"""Trims the history sent to a model to fit its context window. The log retains the full results."""

import dataclasses
from collections.abc import Sequence

from ...events.log import Log
from ...events.payloads import ContextTrimmed
from ...events.records import Message, Reply, ToolCall
from ...events.wire import create_custom_event
from .token_estimates import estimate_result_tokens, estimate_text_tokens, split_at_last_usage

_TRIM_THRESHOLD_RATIO = 0.8
_TRIM_TARGET_RATIO = 0.6
"""Well below the threshold, so that trimming, which invalidates the provider's cache, is rare."""
_ESTIMATE_MARGIN = 4 / 3
"""An overflow fails the turn, while trimming early costs little."""
_PLACEHOLDER = "[This call completed. Its result was left out to fit the context window.]"


def fit_history(log: Log, context_window: int | None) -> list[Message]:
    """Return the history to send. Above the threshold, trim the oldest tool results and log their ids."""
    with log.lock:
        reducer = log.reducer
        if context_window:
            _trim_above_threshold(context_window, log)
        if not reducer.trimmed_call_ids:
            return list(reducer.history)
        return [_replace_trimmed_results(message, reducer.trimmed_call_ids) for message in reducer.history]


def _trim_above_threshold(context_window: int, log: Log) -> None:
    reducer = log.reducer
    reported, added = split_at_last_usage(reducer.history)
    token_count = reported + added * _ESTIMATE_MARGIN - reducer.tokens_trimmed_since_usage
    if token_count <= _TRIM_THRESHOLD_RATIO * context_window:
        return
    if calls_to_trim := _select_oldest_results(
        reducer.history, reducer.trimmed_call_ids, token_count - _TRIM_TARGET_RATIO * context_window
    ):
        trimmed = ContextTrimmed(
            toolCallIds=[call.id for call in calls_to_trim],
            tokens=sum(map(_estimate_saved_tokens, calls_to_trim)),
        )
        log.append(create_custom_event("CONTEXT_TRIMMED", trimmed))


def _select_oldest_results(
    history: Sequence[Message], trimmed: set[str], excess_tokens: float
) -> list[ToolCall]:
    """Select calls that free `excess_tokens`, except in the latest round, which the model has not read."""
    selected: list[ToolCall] = []
    for message in history[:-1]:
        for call in message.calls if isinstance(message, Reply) else ():
            if (
                excess_tokens > 0
                and call.id not in trimmed
                and call.status == "done"
                and _estimate_saved_tokens(call) > 0
            ):
                selected.append(call)
                excess_tokens -= _estimate_saved_tokens(call)
    return selected


def _estimate_saved_tokens(call: ToolCall) -> int:
    return int((estimate_result_tokens(call) - 2 * estimate_text_tokens(_PLACEHOLDER)) * _ESTIMATE_MARGIN)


def _replace_trimmed_results(message: Message, trimmed: set[str]) -> Message:
    if not isinstance(message, Reply) or not any(call.id in trimmed for call in message.calls):
        return message
    parts = [
        dataclasses.replace(part, output=_PLACEHOLDER, pictures=[])
        if isinstance(part, ToolCall) and part.id in trimmed
        else part
        for part in message.parts
    ]
    return dataclasses.replace(message, parts=parts)
