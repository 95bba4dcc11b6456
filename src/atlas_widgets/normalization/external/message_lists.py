"""Validates role/content dicts and converts them to an AG-UI snapshot."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

from ...errors import ValidationError
from ...events.log import Log
from ...events.wire import Event, create_event

MAX_MESSAGE_COUNT = 100_000
MAX_TOTAL_LENGTH = 40_000_000
_ROLES = frozendict(
    {
        "user": "user",
        "assistant": "assistant",
        "model": "assistant",
        "system": "system",
        "developer": "system",
    }
)


def create_messages_snapshot(messages: Iterable[Mapping[str, Any]], log: Log) -> Event:
    if isinstance(messages, str | Mapping) or not isinstance(messages, Iterable):
        raise ValidationError(f"load() takes a list of role/content dicts, not a {type(messages).__name__}.")
    indexed_messages = enumerate(itertools.islice(messages, MAX_MESSAGE_COUNT + 1))
    validated = [
        _validate_message(index, message) | {"id": log.generate_id("m")}
        for index, message in indexed_messages
    ]
    if (
        len(validated) > MAX_MESSAGE_COUNT
        or sum(len(entry["content"]) for entry in validated) > MAX_TOTAL_LENGTH
    ):
        raise ValidationError(
            f"Nothing was loaded: the limits are {MAX_MESSAGE_COUNT:,} messages "
            f"and {MAX_TOTAL_LENGTH:,} characters."
        )
    return create_event("MESSAGES_SNAPSHOT", messages=validated)


def _validate_message(index: int, message: Any) -> dict[str, str]:
    match message:
        case {"tool_calls": [_, *_]}:
            reason = "has tool calls, which role/content dicts cannot carry"
        case {"role": str(role), "content": str(content)} if role in _ROLES:
            return {"role": _ROLES[role], "content": content}
        case {"role": role, "content": str()}:
            reason = f"has the role {role!r}; it must be user, assistant or system"
        case {"role": _, "content": content}:
            reason = f"has content of type {type(content).__name__}; it must be text"
        case _:
            reason = "is not a dict with `role` and `content`"
    raise ValidationError(f"Nothing was loaded: messages[{index}] {reason}.")
