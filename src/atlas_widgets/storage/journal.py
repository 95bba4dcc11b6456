"""A named conversation's log, written through to the library."""

import atexit
import collections
import sqlite3
import threading
from collections.abc import Callable
from dataclasses import dataclass

from ..concurrency.event_loop import schedule_on_core_loop
from ..concurrency.threads import run_uninterrupted
from ..errors import StorageError, log_failure
from ..events.log import Log
from ..events.wire import Event
from . import entries
from .library import Library
from .locks import acquire_name_lock
from .sqlite import open_transaction
lazy from ..replay.normalise import normalise

# The log is written after each of these, so that it survives a crash. A tool's start is a CUSTOM event.
_CHECKPOINT_EVENT_TYPES = {
    "STEP_STARTED",
    "STEP_FINISHED",
    "CUSTOM",
    "TOOL_CALL_RESULT",
    "RUN_FINISHED",
    "RUN_ERROR",
}
_FIRST_RETRY_SECONDS = 0.5
_MAX_RETRY_SECONDS = 15


type Revision = tuple[int, float]
"""The id of the named entry, and the time of its last write."""


class NameInUseError(StorageError):
    """Another kernel holds the lock on the name."""


@dataclass(frozen=True)
class _PendingWrite:
    events: list[Event]
    starts_new_entry: bool = False
    replaces_events: bool = False
    is_unnamed: bool = False
    """Whether `events` go in a separate unnamed entry, leaving the named entry unchanged."""


class Journal:
    """Holds the lock on `name`, and writes `log` at each checkpoint. Failed writes are retried.

    Writes run on a thread, since the library may be locked or slow. To wait for them, call `flush`
    without holding `log.lock`.

    Args:
        on_failure: Called when writes start to fail. By default the error is logged.
        on_notice: Called with other messages for the user, such as that writes succeed again.
    """

    def __init__(
        self,
        library: Library,
        name: str,
        log: Log,
        on_failure: Callable[[StorageError], None] = lambda error: log_failure("Saving a thread", error),
        on_notice: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.error: StorageError | None = None
        """The error of the last write, or `None` if it succeeded."""
        self.revision: Revision | None = None
        """The revision of the named entry when this journal last read or wrote it."""
        self._path = library.path
        self._name: str | None = name
        self._log = log
        self._on_failure, self._on_notice = on_failure, on_notice
        self._release_lock: Callable[[], None] | None = None
        self._entry_id: int | None = None
        self._queued_position = 0
        self._backlog: collections.deque[_PendingWrite] = collections.deque()
        self._write_lock = threading.Lock()
        self._has_writer = False
        self._is_subscribed = False
        self._retry_seconds = 0.0
        """The delay of the scheduled retry, or 0 if there is none."""

    def open(self) -> None:
        """Lock the name. Raises if the library cannot be used; each later write then retries the lock."""
        assert self._name is not None
        with open_transaction(self._path, writes=False) as database:
            self._release_lock = acquire_name_lock(self._path, self._name)
            self.revision = self._read_revision(database)
        if self._release_lock is None:
            raise NameInUseError(
                f"The chat named {self._name!r} is open in another kernel. "
                "Close it or shut that kernel down, or choose another name."
            )

    def recover_events(self) -> list[Event]:
        """Return the named entry's events, closing any round that a crash left open."""
        with open_transaction(self._path, writes=False) as database:
            self._entry_id = self._find_entry_id(database)
            stored = [] if self._entry_id is None else entries.read_events(database, self._entry_id)
        if stored and (normalized := normalise(stored)) != stored:
            self._backlog.append(_PendingWrite(normalized, replaces_events=True))
            return normalized
        return stored

    def start_entry(self, events: list[Event]) -> None:
        """Queue a new entry that begins with `events` and takes over the name."""
        self._backlog.append(_PendingWrite(events, starts_new_entry=True))

    def add_unnamed_entry(self, events: list[Event]) -> None:
        self._backlog.append(_PendingWrite(events, is_unnamed=True))

    def subscribe_to_log(self, *, initial_events: list[Event] | None = None) -> None:
        """Store subsequent log events: in a new entry that begins with `initial_events`, if it is passed."""
        with self._log.lock:
            self._queued_position, self._is_subscribed = self._log.position, True
            self._log.listeners.append(self._on_event)
            atexit.register(self._flush_at_exit)
            if initial_events is not None:
                self.start_entry(initial_events)

    def unsubscribe_from_log(self) -> None:
        with self._log.lock:
            if self._is_subscribed:
                self._is_subscribed = False
                self._queue_new_events()
                self._log.listeners.remove(self._on_event)
                atexit.unregister(self._flush_at_exit)

    def close(self) -> None:
        """Flush once more and release the name. `error` is set if any events remain unsaved."""
        self.unsubscribe_from_log()
        self.flush()
        with self._write_lock:
            self._backlog.clear()  # nothing may be written after the lock is released
            self._release_held_lock()

    def reset_after_fork(self) -> None:
        """The parent keeps the name. At the child's next checkpoint, its whole log goes in a new entry."""
        self._name = self._entry_id = self._release_lock = self.error = None
        self._backlog, self._write_lock = collections.deque(), threading.Lock()
        self._queued_position, self._retry_seconds, self._has_writer = 0, 0, False
        if self._is_subscribed:
            self._log.listeners.append(self._on_event)

    def flush(self) -> bool:
        """Write the backlog and return whether that succeeded. Failed writes stay queued for a retry."""
        return run_uninterrupted(self._write_backlog) if self._backlog else self.error is None

    def report_failure(self, error: StorageError) -> None:
        was_failing, self.error = self.error is not None, error
        if not was_failing:
            self._on_failure(error)
        if not self._retry_seconds:
            self._schedule_retry(_FIRST_RETRY_SECONDS)

    def _write_backlog(self) -> bool:
        with self._write_lock:
            try:
                while self._backlog:
                    self._write_parts()
            except StorageError as error:
                self.report_failure(error)
            return self.error is None

    def _write_parts(self) -> None:
        if self._release_lock is None and self._name is not None:
            self._reopen_name()
        with open_transaction(self._path, writes=True) as database:
            if self._entry_id is not None and self._name and self._find_entry_id(database) != self._entry_id:
                self._requeue_whole_log()  # the file has been deleted or replaced
            entry_id, parts = self._entry_id, list(self._backlog)
            for part in parts:
                if part.is_unnamed:
                    entries.append_events(database, entries.create_entry(database), part.events)
                    continue
                entry_id = None if part.starts_new_entry else entry_id
                if entry_id is None:
                    database.execute("UPDATE entries SET name = NULL WHERE name = ?", (self._name,))
                if part.events:
                    entry_id = entry_id or entries.create_entry(database, name=self._name)
                    write = entries.replace_events if part.replaces_events else entries.append_events
                    write(database, entry_id, part.events)
            revision = self._read_revision(database)
        self._entry_id, self.revision = entry_id, revision
        was_failing, self.error = self.error is not None, None
        for _ in parts:
            self._backlog.popleft()
        if was_failing and self._is_subscribed:
            self._on_notice("The library can be written again, and this conversation is saved.")

    def _reopen_name(self) -> None:
        """Retry locking the name. Drop it if another conversation has locked it or written under it."""
        expected_revision = self.revision
        try:
            self.open()
            is_taken = self.revision not in (None, expected_revision)
        except StorageError as error:
            self._release_held_lock()
            self.revision = expected_revision
            if not (is_taken := isinstance(error, NameInUseError)):
                raise
        if is_taken:
            self._release_held_lock()
            name, self._name = self._name, None
            self._on_notice(f"Another conversation has the name {name!r}, so this one is saved without it.")

    def _release_held_lock(self) -> None:
        if self._release_lock:
            self._release_lock()
        self._release_lock = None

    def _find_entry_id(self, database: sqlite3.Connection) -> int | None:
        revision = self._read_revision(database)
        return revision[0] if revision else None

    def _read_revision(self, database: sqlite3.Connection) -> Revision | None:
        query = "SELECT id, saved_at FROM entries WHERE name = ?"
        revision: Revision | None = database.execute(query, (self._name,)).fetchone()
        return revision

    def _requeue_whole_log(self) -> None:
        """Replace the backlog with the whole log, for a new entry."""
        with self._log.lock:
            self._entry_id = None
            self._backlog.clear()
            self.start_entry(self._log.get_events(0, self._queued_position))

    def _queue_new_events(self) -> None:
        if events := self._log.get_events(self._queued_position):
            self._backlog.append(_PendingWrite(events))
        self._queued_position = self._log.position

    def _on_event(self, event: Event) -> None:
        if event["type"] in _CHECKPOINT_EVENT_TYPES:
            self._queue_new_events()
            self._start_writer()

    def _start_writer(self) -> None:
        if not self._has_writer:
            self._has_writer = True
            threading.Thread(target=self._run_writer, name="atlas-journal", daemon=True).start()

    def _run_writer(self) -> None:
        while True:
            succeeded = self.flush()
            with self._log.lock:
                if not (succeeded and self._backlog):
                    self._has_writer = False
                    return

    def _schedule_retry(self, delay: float) -> None:
        self._retry_seconds = delay
        schedule_on_core_loop(self._retry_write, delay=delay)

    def _retry_write(self) -> None:
        with self._log.lock:
            if self.error and self._is_subscribed:
                self._start_writer()
                self._schedule_retry(min(2 * self._retry_seconds, _MAX_RETRY_SECONDS))
            else:
                self._retry_seconds = 0

    def _flush_at_exit(self) -> None:
        """Raise if events remain unsaved: Python prints exceptions from `atexit` handlers."""
        if not self._write_backlog() and self._backlog:
            raise StorageError(f"The last changes to {self._name!r} are not saved. {self.error}")
