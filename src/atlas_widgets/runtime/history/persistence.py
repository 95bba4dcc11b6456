"""Writes a conversation through to a library, and transfers its name between conversations in a kernel."""

import atexit
import contextlib
import functools
from pathlib import Path

from ...concurrency.fork import register_fork_hooks
from ...errors import AtlasError, StorageError, ValidationError
from ...events.log import Log
from ...events.wire import Event
from ...redaction import REDACTED
from ...storage.sqlite import is_library_present
from ..loop.queue import TurnQueue
from ..session import Session
from .recording import extract_events
from .turn_history import TurnHistory
lazy from ...replay.normalise import normalise
lazy from ...storage.journal import Journal, NameInUseError, Revision
lazy from ...storage.library import Library

_MAX_NAME_LENGTH = 200

_LibraryKey = tuple[Path, str]
"""A library path and a conversation name."""
_name_owners: dict[_LibraryKey, ConversationPersistence] = {}
_unsaved_histories: dict[_LibraryKey, tuple[list[Event], Revision | None]] = {}
"""Events and base revision of each conversation that released its name while writes were failing."""


class ConversationPersistence:
    """Owns `session.journal`: no other code opens or closes it."""

    def __init__(self, session: Session, queue: TurnQueue, turn_history: TurnHistory) -> None:
        self.resumed = False
        self._session = session
        self._queue = queue
        self._turn_history = turn_history
        self._library_key: _LibraryKey | None = None

    @property
    def is_stored(self) -> bool:
        journal = self._session.journal
        return journal is not None and journal.error is None

    def acquire_name(self, name: str, *, resume: bool) -> None:
        """Write through to the default library. Raises `StorageError` if stored turns cannot be read."""
        _check_name(name)
        session, library = self._session, Library()
        library_key = library.path, name
        if previous_owner := _name_owners.get(library_key):
            previous_owner._release_name_on_takeover()
        report_failure = functools.partial(session.callbacks.report_error, f"Saving {name!r}")
        add_notice = functools.partial(session.log.add_notice, is_quiet=True)
        journal = Journal(library, name, session.log, report_failure, add_notice)
        open_error = self._open_journal(journal, library_key)
        recovered, base_revision = _unsaved_histories.get(library_key, ([], None))
        if recovered and open_error is None and journal.revision != base_revision:
            journal.add_unnamed_entry(recovered)  # another kernel has since written under `name`
            recovered = []
        if recovered:
            journal.revision = base_revision
            journal.start_entry(recovered)
        elif resume and open_error is None:
            recovered = _recover_events(journal, name)
        _unsaved_histories.pop(library_key, None)
        with session.log.lock:
            _name_owners[library_key], self._library_key = self, library_key
            session.journal = journal
            self.resumed = resume and bool(recovered)
            unfinished = self._turn_history.import_events(recovered) if self.resumed else None
            journal.subscribe_to_log(initial_events=None if resume else [])
        if open_error:
            journal.report_failure(open_error)
        self._turn_history.resume_turn(unfinished)
        if redacted_keys := [key for key, value in session.state.current.items() if REDACTED in repr(value)]:
            session.log.add_notice(
                f"The state's {', '.join(redacted_keys)} held a key, which was not stored. Set it again."
            )
        session.flush_journal_or_raise()

    def attach_library(self, library: Library, name: str) -> None:
        """Load `name` from a host's `library`, and write to a new entry until `detach_journal` is called.

        Raises if the library cannot be used or `name` is in use. Later failures are only logged.
        """
        log = self._session.log
        self._session.raises_storage_errors = False
        journal = Journal(library, name, log)
        journal.open()
        try:
            if stored := journal.recover_events():
                self._turn_history.load_events(stored, is_copy=False)
        except BaseException:
            journal.close()
            raise
        with log.lock:
            self._session.journal = journal
            journal.subscribe_to_log(initial_events=log.get_events())

    def detach_journal(self) -> None:
        """Stop writing and release the name. A pending interrupt stays pending in the library."""
        self._turn_history.wait_for_stop()
        self._close_journal()

    def close(self) -> None:
        """Wait until the cancelled turn is saved, then release the name from `acquire_name`."""
        if self._library_key and (journal := self._session.journal):
            self._release_name(self._queue.close_reason)
            self._session.raise_storage_error(journal.error)

    def _release_name_on_takeover(self) -> None:
        """Release the name to a newer conversation, which inherits any interrupt that is still pending."""
        self._release_name("A newer chat has taken over this one's name. Use that one.")

    def _release_name(self, reason: str) -> None:
        self._turn_history.wait_for_stop()
        log, journal = self._session.log, self._session.journal
        with log.lock:
            if (library_key := self._library_key) is None or journal is None:
                return
            self._library_key = None
            with contextlib.suppress(ValidationError):  # `publish` has reverted the invalid values
                self._session.state.publish_changes()
            journal.unsubscribe_from_log()
            span = log.reducer.history_start, log.position
            self._queue.close(reason)
        self._close_journal()
        if _name_owners.get(library_key) is self:
            del _name_owners[library_key]
            if journal.error and log.reducer.history + list(log.reducer.state or ()):
                _unsaved_histories[library_key] = normalise(extract_events(log, [span])), journal.revision

    def _open_journal(self, journal: Journal, library_key: _LibraryKey) -> StorageError | None:
        """Open `journal`. Return its error instead of raising if a chat can run in memory, losing no turn."""
        try:
            journal.open()
        except StorageError as error:
            is_unread = library_key not in _unsaved_histories and is_library_present(library_key[0])
            if is_unread or isinstance(error, NameInUseError) or self._session.raises_storage_errors:
                raise
            return error
        return None

    def _close_journal(self) -> None:
        if journal := self._session.journal:
            journal.close()
        self._session.journal = None


def _check_name(name: object) -> None:
    if (
        not isinstance(name, str)
        or not name.strip()
        or len(name) > _MAX_NAME_LENGTH
        or not name.isprintable()
    ):
        raise ValidationError(f"name must be 1 to {_MAX_NAME_LENGTH} printable characters; got {name!r:.60}.")


def _recover_events(journal: Journal, name: str) -> list[Event]:
    try:
        return journal.recover_events()
    except AtlasError as error:
        journal.close()
        raise StorageError(f"{name!r} cannot be resumed. {error} resume=False starts afresh.") from error


@atexit.register
def _save_closed_conversations() -> None:
    """Retry saving `_unsaved_histories`. Python prints exceptions from `atexit` handlers."""
    errors = []
    for (path, name), (events, base_revision) in _unsaved_histories.items():
        journal = Journal(Library(path.parent), name, Log())
        journal.revision = base_revision
        journal.start_entry(events)
        journal.close()
        if journal.error:
            errors.append(f"The last changes to {name!r} are not saved. {journal.error}")
    if errors:
        raise StorageError(" ".join(errors))


def _reset_after_fork() -> None:
    _name_owners.clear()
    _unsaved_histories.clear()


register_fork_hooks(after_in_child=_reset_after_fork)
