"""Reading and writing one entry's rows, inside a transaction."""

import sqlite3
import time
from collections.abc import Iterator, Sequence

from ..errors import StorageError
from ..events.wire import Event, get_atlas_metadata, is_turn_start
from ..utils.json_codec import encode_json, parse_json

_MAX_TITLE_LENGTH = 120


def create_entry(database: sqlite3.Connection, *, title: str = "", name: str | None = None) -> int:
    row = database.execute(
        "INSERT INTO entries (name, title, agent, turns, saved_at) VALUES (?, ?, '', 0, ?)",
        (name, _to_valid_utf8(title), time.time()),
    )
    assert row.lastrowid is not None
    return row.lastrowid


def append_events(database: sqlite3.Connection, entry_id: int, events: Sequence[Event]) -> None:
    """Append `events`. An empty title is set from the first text, and an empty agent from the first turn."""
    texts = list(_iterate_texts(events))
    turns = [get_atlas_metadata(event) for event in events if is_turn_start(event)]
    title = " ".join(texts[0][: 2 * _MAX_TITLE_LENGTH].split())[:_MAX_TITLE_LENGTH] if texts else ""
    database.execute(
        "INSERT INTO parts (entry, words, events) VALUES (?, ?, ?)",
        (entry_id, to_search_text("\n".join(texts)), encode_json(events)),
    )
    agent = turns[0].get("agent", "") if turns else ""
    database.execute(
        """UPDATE entries SET turns = turns + ?, saved_at = ?,
        title = coalesce(nullif(title, ''), ?), agent = coalesce(nullif(agent, ''), ?) WHERE id = ?""",
        (len(turns), time.time(), _to_valid_utf8(title), _to_valid_utf8(agent), entry_id),
    )


def read_events(database: sqlite3.Connection, entry_id: int) -> list[Event]:
    parts = database.execute("SELECT events FROM parts WHERE entry = ? ORDER BY id", (entry_id,))
    try:
        return [event for (part,) in parts for event in parse_json(part)]
    except (TypeError, ValueError) as error:
        raise StorageError(f"Entry {entry_id} of the library is damaged: {error}") from None


def replace_events(database: sqlite3.Connection, entry_id: int, events: Sequence[Event]) -> None:
    database.execute("DELETE FROM parts WHERE entry = ?", (entry_id,))
    database.execute("UPDATE entries SET turns = 0 WHERE id = ?", (entry_id,))
    append_events(database, entry_id, events)


def to_search_text(text: str) -> str:
    return _to_valid_utf8(text.casefold())


def _to_valid_utf8(text: str) -> str:
    """Replace lone surrogates, which a model can send: SQLite accepts only valid UTF-8."""
    return text.encode(errors="replace").decode()


def _iterate_texts(events: Sequence[Event]) -> Iterator[str]:
    for event in events:
        if event["type"] == "TEXT_MESSAGE_CONTENT":
            yield event["delta"]
        elif event["type"] == "TOOL_CALL_START":
            yield event["toolCallName"]
        elif event["type"] == "MESSAGES_SNAPSHOT":
            yield from (message["content"] for message in event["messages"] if message["role"] != "system")
