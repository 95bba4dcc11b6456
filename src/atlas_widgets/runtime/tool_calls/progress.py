"""Logs a running tool's progress and printed output at a throttled rate."""

import threading

from ...concurrency.event_loop import schedule_on_core_loop
from ...events.log import Log
from ...events.payloads import CallUpdate
from ...events.records import ToolCall
from ...events.wire import create_custom_event

_INITIAL_INTERVAL_SECONDS = 0.1
_INTERVAL_INCREMENT_SECONDS = 0.002  # so that a tool that runs for an hour logs under 2,000 events


class ToolProgressThrottle:
    def __init__(self, log: Log, call: ToolCall) -> None:
        self._log = log
        self._call = call
        self._pending_update: CallUpdate | None = None
        self._interval_seconds = _INITIAL_INTERVAL_SECONDS
        self._is_closed = False
        self._lock = threading.RLock()

    def set_progress(self, fraction: float | None, message: str | None) -> None:
        with self._lock:
            if fraction is not None:
                self._ensure_pending_update()["fraction"] = fraction
            if message is not None:
                self._ensure_pending_update()["message"] = message

    def append_output(self, text: str) -> None:
        with self._lock:
            update = self._ensure_pending_update()
            update["printed"] = update.get("printed", "") + text

    def flush(self) -> None:
        with self._log.lock:
            with self._lock:
                update, self._pending_update = self._pending_update, None
            if update and not self._is_closed and self._log.reducer.calls.get(self._call.id) is self._call:
                with self._log.ensure_open_run():
                    self._log.append(create_custom_event("TOOL_UPDATE", update))

    def close(self) -> None:
        self.flush()
        self._is_closed = True

    def _ensure_pending_update(self) -> CallUpdate:
        if self._pending_update is None:
            self._pending_update = {"toolCallId": self._call.id}
            self._interval_seconds += _INTERVAL_INCREMENT_SECONDS
            schedule_on_core_loop(self.flush, delay=self._interval_seconds)
        return self._pending_update
