"""Handles the differences between LangGraph's adapter and AG-UI's interrupts.

The adapter passes the payload directly to `interrupt()`, where a cancellation arrives as a truthy dict.
It also ignores the messages of a run that resumes.
"""

import contextlib
from collections.abc import Iterable
from typing import Any

from ...events.records import ToolCall
from ...events.remote_payloads import RemoteInterrupt
from ...events.wire import Event
from ...normalization.limits import MAX_JSON_DEPTH
from ...normalization.validation import check_json
from ...utils.json_codec import parse_json

_KNOWN_FIELDS = frozendict({"reason": str, "message": str, "toolCallId": str, "responseSchema": dict})


def extract_interrupt(event: Event, number: int) -> Event | None:
    """By default the adapter sends an interrupt as a CUSTOM event, and ends the run as a success."""
    if event["type"] != "CUSTOM" or event["name"] != "on_interrupt":
        return None
    value = event["value"]
    with contextlib.suppress(TypeError, ValueError, RecursionError):
        check_json(parsed := parse_json(value), MAX_JSON_DEPTH // 2)
        value = parsed
    fields = value if isinstance(value, dict) else {"message": value}
    known_fields = {
        name: fields[name]
        for name, field_type in _KNOWN_FIELDS.items()
        if isinstance(fields.get(name), field_type)
    }
    return {
        "id": f"on_interrupt-{number}",
        "reason": "question",
        **known_fields,
        "metadata": {"langgraph": {"raw": value}},
    }


def is_from_langgraph(interrupt: RemoteInterrupt) -> bool:
    return "langgraph" in interrupt["metadata"]


def has_langgraph_interrupt(calls: Iterable[ToolCall]) -> bool:
    return any(call.interrupt and is_from_langgraph(call.interrupt) for call in calls)


def get_details(interrupt: RemoteInterrupt) -> dict[str, Any]:
    """Return the argument of `interrupt()`, without the fields that the card already displays."""
    if actions := get_reviewed_actions(interrupt):
        return {f"{number}. {item.get('name')}": item.get("args") for number, item in enumerate(actions, 1)}
    value = _get_raw_value(interrupt)
    if isinstance(value, dict):
        return {name: item for name, item in value.items() if name not in _KNOWN_FIELDS}
    return {} if value in (None, interrupt["message"]) else {"details": value}


def get_reviewed_actions(interrupt: RemoteInterrupt) -> list[dict[str, Any]]:
    """Return the calls for which LangChain's `HumanInTheLoopMiddleware` requests a decision."""
    match _get_raw_value(interrupt):
        case {"action_requests": list(actions)} if all(isinstance(item, dict) for item in actions):
            return actions
    return []


def _get_raw_value(interrupt: RemoteInterrupt) -> Any:
    match interrupt["metadata"]:
        case {"langgraph": {"raw": value}}:
            return value
    return None
