"""Merges deltas that arrive together into one event, to reduce the per-event cost of a fast stream."""

import asyncio
from collections.abc import Callable

from ...events.wire import DELTA_ID_FIELDS, Event

_DELTA_EVENT_TYPES = {*DELTA_ID_FIELDS, "TEXT_MESSAGE_CHUNK", "REASONING_MESSAGE_CHUNK", "TOOL_CALL_CHUNK"}
_IGNORED_FIELDS = {"delta": None, "timestamp": None}


class DeltaCoalescer:
    """Buffers text only until the next event loop iteration, so it adds no display latency."""

    def __init__(self, on_event: Callable[[Event], None]) -> None:
        self._on_event = on_event
        self._template: Event | None = None
        self._deltas: list[str] = []
        self.buffered_length = 0
        """The number of characters buffered and not yet flushed."""

    def set_template(self, valid_event: Event | None) -> None:
        """Set the event that later deltas must match: the last one read, or `None` if it was invalid."""
        self._template = (
            valid_event | _IGNORED_FIELDS
            if valid_event and valid_event["type"] in _DELTA_EVENT_TYPES
            else None
        )

    def try_buffer(self, source: object) -> bool:
        """Buffer `source` and return true if it is a delta that otherwise equals the previous event."""
        if not isinstance(source, dict) or source | _IGNORED_FIELDS != self._template:
            return False
        if not (isinstance(text := source.get("delta"), str) and text):
            return False
        if not self._deltas:
            asyncio.get_running_loop().call_soon(self.flush)
        self._deltas.append(text)
        self.buffered_length += len(text)
        return True

    def flush(self) -> None:
        if self._template and self._deltas:
            text, self._deltas, self.buffered_length = "".join(self._deltas), [], 0
            self._on_event(self._template | {"delta": text})
