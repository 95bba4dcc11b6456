"""The library's SQLite file. docs/library-format.md specifies it."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
lazy import sqlite3

import platformdirs

from ..concurrency.fork import ForkBarrier
from ..errors import StorageError

FORMAT_VERSION = 1
_BUSY_TIMEOUT_SECONDS = 10
_SCHEMA = (
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT UNIQUE,
        title TEXT NOT NULL,
        agent TEXT NOT NULL,
        turns INTEGER NOT NULL,
        saved_at REAL NOT NULL)""",
    """CREATE TABLE parts (
        id INTEGER PRIMARY KEY,
        entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
        words TEXT NOT NULL,
        events BLOB NOT NULL)""",
    "CREATE INDEX parts_of_entry ON parts (entry)",
    """CREATE TABLE spending (
        input_tokens INTEGER, cached_tokens INTEGER, output_tokens INTEGER, thinking_tokens INTEGER,
        usd REAL, rounds INTEGER, unpriced_rounds INTEGER)""",
    "INSERT INTO spending VALUES (0, 0, 0, 0, 0, 0, 0)",
    """CREATE TABLE tools (
        agent TEXT NOT NULL,
        name TEXT NOT NULL,
        definition TEXT NOT NULL,
        PRIMARY KEY (agent, name))""",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


_connection_fork_barrier = ForkBarrier()
"""A forked child would inherit SQLite's in-memory lock state and never release the lock."""


def get_atlas_home(directory: str | Path | None = None) -> Path:
    """Return the data directory: `directory`, else `ATLAS_HOME`, else the platform's user data directory."""
    if directory is None:
        directory = os.environ.get("ATLAS_HOME") or platformdirs.user_data_dir(
            "atlas-widgets", appauthor=False
        )
    return Path(directory).expanduser().absolute()


def get_library_path(directory: str | Path | None = None) -> Path:
    return get_atlas_home(directory) / "library.sqlite"


def is_library_present(path: Path) -> bool:
    """Whether `path` may contain data. Unlike `Path.exists`, it is true if access is denied."""
    try:
        return path.stat().st_size > 0
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)


@contextlib.contextmanager
def wrap_storage_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise StorageError(
            f"The library at {path} cannot be used: {error}. Fix that, or point ATLAS_HOME at another folder."
        ) from error


@contextlib.contextmanager
def open_transaction(path: Path, *, writes: bool) -> Iterator[sqlite3.Connection]:
    """Open a transaction on a new connection, so that any thread of any kernel can call this.

    It uses SQLite's rollback journal, since WAL is unsafe in home directories on network file systems.
    """
    with wrap_storage_errors(path), _connection_fork_barrier.delay_fork():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            path.touch(0o600)
        connection = sqlite3.connect(path, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None)
        with contextlib.closing(connection) as database:
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA secure_delete = ON")
            is_new = _read_format_version(database, path) == 0
            with database:
                database.execute("BEGIN IMMEDIATE" if writes or is_new else "BEGIN")
                # Another kernel may have created the schema.
                if is_new and _read_format_version(database, path) == 0:
                    for statement in _SCHEMA:
                        database.execute(statement)
                yield database


def _read_format_version(database: sqlite3.Connection, path: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise StorageError(
            f"The library at {path} has format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade atlas-widgets."
        )
    return version
