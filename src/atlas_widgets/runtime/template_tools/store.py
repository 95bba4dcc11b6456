"""Stores one agent's template tools, in the library or in memory."""

import contextlib
import functools
import json
import threading
from collections.abc import Mapping
from pathlib import Path

from ...concurrency.event_loop import is_on_core_loop
from ...concurrency.fork import register_for_fork
from ...errors import StorageError
from ...storage import stored_tools
from ...storage.stored_tools import ToolOwner
from ...tools.templates import TemplateTool


class ToolStore:
    """If `library` is `None`, the tools are stored only in this object."""

    def __init__(self, owner: ToolOwner, library: Path | None) -> None:
        self.lock = threading.RLock()
        self.unsaved: dict[str, TemplateTool | None] = {}
        """Changes that are not saved in the library. `None` marks a deletion."""
        self.unreadable: dict[str, str] = {}
        """The parse error of each stored tool that was skipped, by name."""
        self.shared: set[str] = set()
        """The names of the stored tools that apply to every project."""
        self.read_error = ""
        self._owner = owner
        self._library = library
        self._stored: dict[str, TemplateTool] | None = None
        register_for_fork(self)

    def reset_after_fork(self) -> None:
        self.lock = threading.RLock()

    def get_tools(self) -> dict[str, TemplateTool]:
        """Return the tools by name. The core loop gets cached tools: it must not block on the library."""
        if self._library is not None and (self._stored is None or not is_on_core_loop()):
            if self.unsaved and not is_on_core_loop():
                with contextlib.suppress(StorageError):  # it was reported when the change was made
                    self.apply_changes({})
            self._load_tools(self._library)
        unsaved = self.unsaved  # read first, since saving moves a tool from `unsaved` to `_stored`
        merged = {**(self._stored or {}), **unsaved}
        return {name: tool for name, tool in sorted(merged.items()) if tool is not None}

    def apply_changes(self, changes: Mapping[str, TemplateTool | None]) -> None:
        """Apply and save `changes`. If saving fails this raises, and they still apply in memory."""
        with self.lock:
            self.unsaved = {**self.unsaved, **changes}
            if self._library is not None:
                texts = {name: _serialize_tool(tool) for name, tool in self.unsaved.items()}
                stored_tools.write_tools(self._library, self._owner, texts)
                self._load_tools(self._library)
                self.unsaved = {}

    def _load_tools(self, library: Path) -> None:
        with self.lock:
            try:
                rows = stored_tools.read_tools(library, self._owner)
            except StorageError as error:
                self._stored, self.read_error = self._stored or {}, str(error)
                return
            tools, unreadable = {}, {}
            self.shared = {name for name, row in rows.items() if row.is_shared}
            for name, (text, _) in rows.items():
                try:
                    tools[name] = _parse_stored_tool(name, text)
                except (ValueError, TypeError) as error:
                    unreadable[name] = str(error)
            self._stored, self.unreadable, self.read_error = tools, unreadable, ""


@functools.cache
def get_shared_store(owner: ToolOwner, library: Path) -> ToolStore:
    """Return the process-wide store, so that unsaved changes survive rerunning a chat's cell."""
    return ToolStore(owner, library)


def _serialize_tool(tool: TemplateTool | None) -> str | None:
    return None if tool is None else json.dumps(tool.definition)


@functools.lru_cache(maxsize=1_000)
def _parse_stored_tool(name: str, text: str) -> TemplateTool:
    return TemplateTool(**json.loads(text) | {"name": name})
