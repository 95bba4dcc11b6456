"""Redaction of the events that enter a log, including a key that is split across deltas."""

from ..redaction import StreamRedactor
from .wire import DELTA_ID_FIELDS, Event

_DELTA_TYPE_BY_END = frozendict(
    {
        "TEXT_MESSAGE_END": "TEXT_MESSAGE_CONTENT",
        "REASONING_MESSAGE_END": "REASONING_MESSAGE_CONTENT",
        "TOOL_CALL_END": "TOOL_CALL_ARGS",
    }
)


class DeltaRedactor:
    """Has one `StreamRedactor` for each open message and each call's arguments."""

    def __init__(self) -> None:
        self._streams: dict[tuple[str, str], StreamRedactor] = {}

    def redact_delta(self, delta_event: Event, owner_field: str) -> Event:
        key = delta_event["type"], delta_event[owner_field]
        stream = self._streams.get(key) or self._streams.setdefault(key, StreamRedactor())
        text = stream.feed(delta_event["delta"])
        return delta_event if text == delta_event["delta"] else delta_event | {"delta": text}

    def flush(self, next_event: Event) -> Event | None:
        """If `next_event` ends a stream, return a delta with its buffered text, if any."""
        if delta_type := _DELTA_TYPE_BY_END.get(next_event["type"]):
            owner_field = DELTA_ID_FIELDS[delta_type]
            stream = self._streams.pop((delta_type, next_event[owner_field]), None)
            if stream and (text := stream.flush()):
                return {"type": delta_type, owner_field: next_event[owner_field], "delta": text}
        return None
