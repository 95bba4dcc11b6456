"""Bounds the memory used by tool results. An evicted call's `result` is replaced by its `output` text."""

import collections

from ...events.records import ToolCall

MAX_RESULT_COUNT = 1_000
MAX_RESULT_BYTES = 200_000_000
_SMALL_RESULT_BYTES = 100_000


class ResultCache:
    def __init__(self) -> None:
        self._entries: collections.deque[tuple[ToolCall, int]] = collections.deque()
        self._total_bytes = 0

    def add(self, call: ToolCall, result: object, byte_count: int) -> None:
        """Set `call.result`, and evict the oldest results above the limits. The newest is never evicted."""
        call.result = result
        self._entries.append((call, byte_count))
        self._total_bytes += byte_count
        while len(self._entries) > MAX_RESULT_COUNT:
            self._evict_entry(self._entries[0])
        if self._total_bytes > MAX_RESULT_BYTES:
            # Evicting small results would free little memory.
            for entry in [
                entry for entry in self._entries if entry[1] > _SMALL_RESULT_BYTES and entry[0] is not call
            ]:
                if self._total_bytes > MAX_RESULT_BYTES:
                    self._evict_entry(entry)

    def _evict_entry(self, entry: tuple[ToolCall, int]) -> None:
        call, byte_count = entry
        self._entries.remove(entry)
        self._total_bytes -= byte_count
        call.result = call.output
