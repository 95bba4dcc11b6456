"""The definitions of template tools in the library. docs/tool-builder.md specifies them."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from .sqlite import is_library_present, open_transaction

# Created on first use, whichever release created the library. Releases without this table ignore it.
_PROJECT_TOOLS_TABLE = """CREATE TABLE IF NOT EXISTS project_tools (
    project BLOB NOT NULL, agent TEXT NOT NULL, name TEXT NOT NULL, definition TEXT,
    PRIMARY KEY (project, agent, name))"""


class ToolOwner(NamedTuple):
    project: bytes
    """The path of the project's directory."""
    agent: str


class StoredTool(NamedTuple):
    definition: str
    is_shared: bool
    """Whether the tool applies to this agent name in every project."""


def read_tools(path: Path, owner: ToolOwner) -> dict[str, StoredTool]:
    """Return the tools of `owner` by name, without creating a missing library."""
    if not is_library_present(path):
        return {}
    with open_transaction(path, writes=False) as database:
        shared_tools = dict(
            database.execute("SELECT name, definition FROM tools WHERE agent = ?", (owner.agent,))
        )
        project_tools = {}
        if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'project_tools'").fetchone():
            query = "SELECT name, definition FROM project_tools WHERE project = ? AND agent = ?"
            project_tools = dict(database.execute(query, owner))
    return {
        name: StoredTool(text, name not in project_tools)
        for name, text in (shared_tools | project_tools).items()
        if text is not None
    }


def write_tools(path: Path, owner: ToolOwner, changes: Mapping[str, str | None]) -> None:
    """Apply `changes` atomically. `None` deletes a tool; a shared tool remains in other projects."""
    with open_transaction(path, writes=True) as database:
        database.execute(_PROJECT_TOOLS_TABLE)
        rows = [(*owner, name, definition) for name, definition in changes.items()]
        database.executemany("INSERT OR REPLACE INTO project_tools VALUES (?, ?, ?, ?)", rows)
        database.execute(
            """DELETE FROM project_tools
            WHERE definition IS NULL AND (agent, name) NOT IN (SELECT agent, name FROM tools)"""
        )
