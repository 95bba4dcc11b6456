"""The append-only log of one conversation."""

import bisect
import contextlib
import io
import itertools
import secrets
import threading
import time
from collections.abc import Callable, Iterator

from ..concurrency.threads import run_uninterrupted
from ..redaction import redact_json
from .delta_redaction import DeltaRedactor
from .payloads import Notice, RunInfo
from .reducer import EventReducer
from .unredacted_calls import UnredactedCalls
from .wire import DELTA_ID_FIELDS, Event, create_custom_event, create_event

MARK_INTERVAL_MS = 120


class Log:
    """A thread-safe, ordered list of events.

    Consecutive deltas of one message merge into one event, so memory is proportional to the text length.
    A *position* therefore counts 1 per streamed character and 1 per other event, and stays valid as deltas
    merge. Registered secrets are redacted on append; `unredacted_calls` has the original tool arguments.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.thread_id = secrets.token_hex(8)
        self.position = 0
        self.listeners: list[Callable[[Event], None]] = []
        """Called under the lock, on the appending thread, so they must not block."""
        self.unredacted_calls = UnredactedCalls()
        self._delta_redactor = DeltaRedactor()
        self._last_delta_time = 0
        self._events: list[Event] = []
        self._start_positions: list[int] = []
        self._delta_buffer: io.StringIO | None = None
        self._timing_marks: list[list[int]] = []
        self._reducer = EventReducer()
        self._reduced_position = 0
        self._id_counter = itertools.count(1)

    def reset_after_fork(self) -> None:
        self.lock = threading.RLock()
        self.listeners = []

    def generate_id(self, prefix: str) -> str:
        return f"{prefix}{self.thread_id[:6]}{next(self._id_counter)}"

    @property
    def length(self) -> int:
        """The number of events, once deltas are merged."""
        return len(self._events)

    @property
    def reducer(self) -> EventReducer:
        """The reducer, updated to `position`. Deltas are applied on access, not once per token."""
        with self.lock:
            if self._reduced_position == self.position:
                return self._reducer
        return self.run_atomically(self._update_reducer)

    def run_atomically[Result](self, operation: Callable[[], Result]) -> Result:
        """Call `operation` under the lock, on a thread that `KeyboardInterrupt` cannot interrupt."""

        def run_locked() -> Result:
            with self.lock:
                return operation()

        # If this thread owns the lock, running `operation` on another thread would deadlock.
        is_lock_owned = self.lock._is_owned()  # type: ignore[attr-defined]
        return operation() if is_lock_owned else run_uninterrupted(run_locked)

    def append(self, event: Event) -> None:
        now = event.get("timestamp", time.time_ns() // 1_000_000)
        with self.lock:
            if owner_field := DELTA_ID_FIELDS.get(event["type"]):
                self._last_delta_time = now
                self._append_delta(self._delta_redactor.redact_delta(event, owner_field), owner_field, now)
                if owner_field == "toolCallId":
                    self.unredacted_calls.record_event(event, self._reducer.calls)
                return
            if buffered_delta := self._delta_redactor.flush(event):
                self._append_delta(
                    buffered_delta, DELTA_ID_FIELDS[buffered_delta["type"]], self._last_delta_time
                )
            redacted = redact_json(event)
            self._store_event(redacted, now)
            reducer = self._update_reducer()
            self.position = self._reduced_position = self.position + 1
            reducer.apply_event(redacted, self.position - 1)
            self.unredacted_calls.record_event(event, reducer.calls)
            for listener in self.listeners:
                listener(redacted)

    def _update_reducer(self) -> EventReducer:
        for start, event in self._iter_events(self._reduced_position, self.position):
            self._reducer.apply_event(event, start)
        self._reduced_position = self.position
        return self._reducer

    def get_events(self, start: int = 0, end: int | None = None) -> list[Event]:
        """Return the events from position `start` to `end`. Callers must not mutate them."""
        with self.lock:
            return [event for _, event in self._iter_events(start, self.position if end is None else end)]

    def start_run(self, info: RunInfo) -> None:
        self.append(create_event("RUN_STARTED", info, threadId=self.thread_id, runId=self.generate_id("r")))

    def finish_run(self, **fields: object) -> None:
        self.append(
            create_event("RUN_FINISHED", threadId=self.thread_id, runId=self.reducer.open_run_id, **fields)
        )

    def add_notice(self, message: str, *, is_quiet: bool = False) -> None:
        """Log a NOTICE event: a message for the user that belongs to no call or round."""
        with self.ensure_open_run():
            notice = Notice(message=message, isQuiet=True) if is_quiet else Notice(message=message)
            self.append(create_custom_event("NOTICE", notice))

    @contextlib.contextmanager
    def ensure_open_run(self) -> Iterator[None]:
        """Start and finish a run around the block if none is open: AG-UI allows no event outside a run."""
        with self.lock:
            if self.reducer.open_run_id:
                yield
                return
            self.start_run({"turn": False})
            try:
                yield
            finally:
                self.finish_run()

    def _append_delta(self, event: Event, owner_field: str, now: int) -> None:
        if not event["delta"]:
            return
        last_event = self._events[-1]
        if (
            self._delta_buffer is None
            or last_event["type"] != event["type"]
            or last_event[owner_field] != event[owner_field]
        ):
            self._store_event(event, now)
            self._delta_buffer, last_event = io.StringIO(newline=""), event
        elapsed = now - last_event["timestamp"]
        if elapsed - (self._timing_marks[-1][0] if self._timing_marks else 0) >= MARK_INTERVAL_MS:
            self._timing_marks.append([elapsed, self.position - self._start_positions[-1]])
        self.position += self._delta_buffer.write(event["delta"])
        for listener in self.listeners:
            listener(event)

    def _store_event(self, event: Event, now: int) -> None:
        if self._delta_buffer is not None:
            self._events[-1]["delta"] = self._delta_buffer.getvalue()
            if self._timing_marks:
                # Pairs of elapsed milliseconds and character count, for replay at the original speed.
                self._events[-1]["metadata"] = {"atlas": {"marks": self._timing_marks}}
            self._delta_buffer, self._timing_marks = None, []
        event.setdefault("timestamp", now)
        self._events.append(event)
        self._start_positions.append(self.position)

    def _iter_events(self, start: int, end: int) -> Iterator[tuple[int, Event]]:
        if start >= end:
            return
        first_index = bisect.bisect_right(self._start_positions, start) - 1
        for index in range(first_index, bisect.bisect_left(self._start_positions, end)):
            event, event_start = self._events[index], self._start_positions[index]
            if owner_field := DELTA_ID_FIELDS.get(event["type"]):
                text = self._get_delta_text(index, max(start - event_start, 0), end - event_start)
                if event_start < start:
                    event = {"type": event["type"], owner_field: event[owner_field]}
                event = event | {"delta": text}
            yield event_start, event

    def _get_delta_text(self, index: int, start: int, end: int) -> str:
        if self._delta_buffer is None or index < len(self._events) - 1:
            return str(self._events[index]["delta"][start:end])
        self._delta_buffer.seek(start)
        text = self._delta_buffer.read(end - start)
        self._delta_buffer.seek(0, io.SEEK_END)
        return text
