"""Saved conversations."""

import contextlib
import datetime
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import StorageError, ValidationError
from ..replay.replay import Replay
from . import entries
from .locks import acquire_name_lock
from .sqlite import get_library_path, open_transaction
lazy from ..replay.normalise import normalise

_SELECT_ENTRIES = "SELECT id, title, name, agent, turns, saved_at FROM entries"
_CONTAINS_WORD = """(instr(casefolded(title || ' ' || agent || ' ' || coalesce(name, '')), :{0})
    OR EXISTS (SELECT 1 FROM parts WHERE entry = entries.id AND instr(words, :{0})))"""
_MAX_SEARCH_WORD_COUNT = 50


@dataclass(frozen=True)
class Entry:
    id: int
    title: str
    name: str | None
    """The name of the chat that resumes from this entry, if any."""
    agent: str
    turns: int
    saved_at: datetime.datetime


class Library:
    """Conversations stored in SQLite under `ATLAS_HOME`. Several kernels can use it concurrently.

    Entries never expire. An `entry` argument is an `Entry`, an entry id or an entry name.
    """

    def __init__(self, folder: str | Path | None = None) -> None:
        self.path = get_library_path(folder)

    def save(self, replay: Replay, title: str = "") -> Entry:
        with open_transaction(self.path, writes=True) as database:
            entry_id = entries.create_entry(database, title=title or replay.title)
            entries.append_events(database, entry_id, replay.wire)
            return _find_entry(database, entry_id)

    def list(self, search: str = "", *, limit: int | None = None, offset: int = 0) -> list[Entry]:
        """List entries, newest first. Every word of `search` must occur in a title, message or tool name."""
        words = {f"w{n}": word for n, word in enumerate(entries.to_search_text(search).split())}
        if len(words) > _MAX_SEARCH_WORD_COUNT:
            raise ValidationError(f"A search takes up to {_MAX_SEARCH_WORD_COUNT} words.")
        where = " AND ".join(["1", *map(_CONTAINS_WORD.format, words)])
        query = f"{_SELECT_ENTRIES} WHERE {where} ORDER BY saved_at DESC, id DESC LIMIT :limit OFFSET :offset"
        with open_transaction(self.path, writes=False) as database:
            database.create_function("casefolded", 1, str.casefold, deterministic=True)
            page = {"limit": -1 if limit is None else limit, "offset": offset}
            return [_create_entry_from_row(*row) for row in database.execute(query, words | page)]

    def open(self, entry: Entry | int | str) -> Replay:
        with open_transaction(self.path, writes=False) as database:
            stored_entry = _find_entry(database, entry)
            events = entries.read_events(database, stored_entry.id)
        return Replay(normalise(events), title=stored_entry.title)

    def require_closed(self, entry: Entry | int | str) -> None:
        """For hosts: raise `StorageError` if an open chat is writing to `entry`."""
        with open_transaction(self.path, writes=False) as database:
            name = _find_entry(database, entry).name
        if name is not None:
            if (release := acquire_name_lock(self.path, name)) is None:
                raise StorageError(f"The chat named {name!r} is open. Go on there, or close it first.")
            release()

    def delete(self, entry: Entry | int | str) -> None:
        with open_transaction(self.path, writes=True) as database:
            self._delete_entries(database, [_find_entry(database, entry)])

    def delete_all(self) -> None:
        """Delete every entry, or none if an open chat is writing to one."""
        with open_transaction(self.path, writes=True) as database:
            self._delete_entries(
                database, [_create_entry_from_row(*row) for row in database.execute(_SELECT_ENTRIES)]
            )

    def _delete_entries(self, database: sqlite3.Connection, entries_to_delete: Sequence[Entry]) -> None:
        with contextlib.ExitStack() as name_locks:
            for name in filter(None, (entry.name for entry in entries_to_delete)):
                if (release := acquire_name_lock(self.path, name)) is None:
                    raise StorageError(
                        f"Nothing was deleted: the chat named {name!r} is open. Close it first."
                    )
                name_locks.callback(release)
            database.executemany(
                "DELETE FROM entries WHERE id = ?", [(entry.id,) for entry in entries_to_delete]
            )

    def __repr__(self) -> str:
        return "<Library>"


def _find_entry(database: sqlite3.Connection, entry: Entry | int | str) -> Entry:
    key = entry.id if isinstance(entry, Entry) else entry
    column = "name" if isinstance(key, str) else "id"
    row = database.execute(f"{_SELECT_ENTRIES} WHERE {column} = ?", (key,)).fetchone()
    if row is None:
        raise ValidationError(f"The library has no entry {key!r}. It may have been deleted.")
    return _create_entry_from_row(*row)


def _create_entry_from_row(*row: Any) -> Entry:
    entry_id, title, name, agent, turns, saved_at = row
    return Entry(entry_id, title, name, agent, turns, datetime.datetime.fromtimestamp(saved_at).astimezone())
