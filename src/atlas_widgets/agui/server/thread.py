"""One AG-UI thread: a conversation that is persisted to its own library."""

import os
from collections.abc import Sequence
from pathlib import Path

from ag_ui import core

from ...errors import StorageError, log_failure
from ...runtime.conversation import Conversation
from ...runtime.wait import block_until
from ...storage.library import Library
from ...storage.sqlite import wrap_storage_errors
from .front_end_tools import FrontEndTools
from .interrupts import get_open_interrupts

ENTRY_NAME = "thread"
INTERRUPT_MARKER_FILE = "waiting"
"""A file in the directory of a thread with open interrupts, so that eviction need not load the thread."""
_STOP_TIMEOUT_SECONDS = 5


class Thread:
    """Each thread has its own library, so writes of different threads never block each other."""

    def __init__(self, directory: Path, conversation: Conversation, tools: Sequence[core.Tool]) -> None:
        self.conversation = conversation
        self.front_end = FrontEndTools()
        self.front_end.set_tools(tools)  # before loading, since a stored call may refer to one of them
        self._library = Library(directory)
        self._directory = directory
        conversation.session.tool_sources.append(lambda _: self.front_end.tools_by_name)
        try:
            conversation.persistence.attach_library(self._library, ENTRY_NAME)
            self._delete_unnamed_entries()
        except BaseException:
            self.evict_thread()
            raise

    @property
    def is_idle_or_paused(self) -> bool:
        """Whether no turn is active, or every parallel call has finished or has a pending interrupt."""
        with self.conversation.session.log.lock:
            if (active := self.conversation.queue.active) is None:
                return True
            interrupted_ids = {interrupt.id for interrupt in self.conversation.pending}
            return bool(interrupted_ids) and all(
                call.output is not None or call.id in interrupted_ids
                for call in active.record.replies[-1].calls
            )

    def stop(self) -> None:
        self.conversation.cancel()
        self.wait_for_stop()

    def wait_for_stop(self) -> None:
        block_until(lambda: not self.conversation.queue.is_stopping, _STOP_TIMEOUT_SECONDS)

    def replace_history(self, messages: list[dict[str, str]]) -> None:
        self.conversation.load(messages)
        self._delete_unnamed_entries()

    def save(self) -> None:
        """Persist the thread. Call it before a run ends, so that the events sent survive a crash."""
        self.conversation.session.flush_journal()
        try:
            with wrap_storage_errors(self._directory):
                if get_open_interrupts(self.conversation):
                    (self._directory / INTERRUPT_MARKER_FILE).touch()
                else:
                    (self._directory / INTERRUPT_MARKER_FILE).unlink(missing_ok=True)
                os.utime(self._directory)
        except StorageError as error:
            log_failure("Saving a thread", error)

    def evict_thread(self) -> None:
        """Release the memory and the library lock. Open interrupts remain open in the library."""
        self.conversation.persistence.detach_journal()
        self.conversation.close()

    def _delete_unnamed_entries(self) -> None:
        if self.conversation.session.flush_journal():
            for entry in self._library.list():
                if entry.name is None:
                    self._library.delete(entry)
