"""Hooks that connect a chat to notebook cell execution."""

import threading
from collections.abc import Callable
from typing import Any

from ..runtime.conversation import Conversation
from ..utils.shell import get_ipython_shell
from .hosts.kernel import get_current_cell_id, get_current_execution_id
from .hosts.marimo_cells import watch_marimo_cells

_latest_execution_by_cell: dict[str | None, object] = {}
"""Maps each cell ID to the ID of its latest execution that created a chat."""


class CellHooks:
    """Cancels the turn when the chat's cell is re-run, and publishes state changes after each cell."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._creation_cell_id = get_current_cell_id()
        self._creation_execution_id = _latest_execution_by_cell[self._creation_cell_id] = (
            get_current_execution_id()
        )
        self._display_cell_ids: set[str | None] = set()
        self._shell = get_ipython_shell()
        self._hooks: dict[str, Callable[[Any], None]] = {}
        if self._shell:
            self._hooks = {"pre_run_cell": self._on_pre_run_cell, "post_run_cell": self._on_post_run_cell}
            for name, hook in self._hooks.items():
                self._shell.events.register(name, hook)
        self._unregistered = threading.Event()
        # asyncio holds only a weak reference to a task, so store a strong one.
        self._marimo_task = watch_marimo_cells(conversation, self._unregistered)

    def on_chat_displayed(self) -> None:
        self._display_cell_ids.add(get_current_cell_id())

    def unregister_hooks(self) -> None:
        self._unregistered.set()
        while self._hooks:
            self._shell.events.unregister(*self._hooks.popitem())

    def _on_pre_run_cell(self, info: Any) -> None:
        if (cell_id := getattr(info, "cell_id", None)) is not None:
            self._display_cell_ids.discard(cell_id)
            if cell_id == self._creation_cell_id:
                self._conversation.cancel()

    def _on_post_run_cell(self, _: Any) -> None:
        """Publish state changes. Skip a replaced chat, which stays in `Out` and would slow every cell."""
        is_replaced = (
            self._creation_cell_id is not None
            and _latest_execution_by_cell[self._creation_cell_id] != self._creation_execution_id
        )
        if self._display_cell_ids or not is_replaced:
            self._conversation.session.state.publish_changes()
