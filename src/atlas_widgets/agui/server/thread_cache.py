"""Tracks the threads of one server: running, idle in memory, or stored on disk."""

import contextlib
import hashlib
import re
import shutil
import threading
from collections.abc import Callable
from pathlib import Path

from ag_ui.core import RunAgentInput
from starlette.exceptions import HTTPException

from ...runtime.conversation import Conversation
from ...storage.journal import NameInUseError
from ...storage.locks import acquire_name_lock
from ...storage.sqlite import get_atlas_home, get_library_path, wrap_storage_errors
from ...utils.json_codec import encode_json
from .thread import ENTRY_NAME, INTERRUPT_MARKER_FILE, Thread

MAX_IDLE_THREAD_COUNT = 64
"""Each idle thread has an open file. Evicted threads are reloaded when a run requests them."""
# After Stop, a client's next run can arrive before the server detects the previous disconnect.
_ACQUIRE_TIMEOUT_SECONDS = 1
_SHUTDOWN_TIMEOUT_SECONDS = 5


def get_server_directory(name: str) -> Path:
    slug = re.sub(r"[^\w-]+", "-", name, flags=re.ASCII)[:40]
    return get_atlas_home() / "served" / f"{slug}-{_hash_text(name)[:8]}"


class ThreadCache:
    """Its methods block, so call them off the event loop."""

    def __init__(
        self,
        directory: Path,
        create_conversation: Callable[[], Conversation],
        max_runs: int,
        max_threads: int,
    ) -> None:
        self.directory = directory
        self.is_closed = False
        self._create_conversation = create_conversation
        self._max_runs, self._max_threads = max_runs, max_threads
        self._running: dict[Path, Thread | None] = {}
        self._idle: dict[Path, Thread] = {}
        self._condition = threading.Condition()
        with wrap_storage_errors(directory):
            directory.mkdir(parents=True, exist_ok=True, mode=0o700)

    def acquire(self, run_input: RunAgentInput) -> Thread:
        """Return the thread of `run_input`, reserved for this run until `release`."""
        thread_directory = self.directory / _hash_text(run_input.thread_id)
        thread = self._reserve_thread(thread_directory)
        try:
            if thread is None:
                thread = self._running[thread_directory] = Thread(
                    thread_directory, self._create_conversation(), run_input.tools or ()
                )
            else:
                thread.front_end.set_tools(run_input.tools or ())
                thread.wait_for_stop()
        except BaseException as error:
            self.release(run_input)
            if isinstance(error, NameInUseError):
                raise HTTPException(409, "This thread is open in another server of the same name.") from None
            raise
        return thread

    def release(self, run_input: RunAgentInput) -> None:
        thread_directory = self.directory / _hash_text(run_input.thread_id)
        with self._condition:
            thread = self._running.pop(thread_directory)
            self._condition.notify_all()
            if thread is None:
                with contextlib.suppress(OSError):  # `rmdir` fails unless the directory is empty
                    thread_directory.rmdir()
                return
            self._idle[thread_directory] = thread
            if not thread.conversation.session.log.reducer.history:
                self._delete_thread(thread_directory)
            while len(self._idle) > (0 if self.is_closed else MAX_IDLE_THREAD_COUNT):
                self._idle.pop(next(iter(self._idle))).evict_thread()

    def close(self) -> None:
        """Cancel the active runs. Open interrupts remain on disk for the next server of this name."""
        with self._condition:
            self.is_closed = True
            for thread in filter(None, self._running.values()):
                if not thread.is_idle_or_paused:
                    thread.conversation.cancel()
            self._condition.wait_for(lambda: not self._running, _SHUTDOWN_TIMEOUT_SECONDS)
            while self._idle:
                self._idle.popitem()[1].evict_thread()

    def _reserve_thread(self, thread_directory: Path) -> Thread | None:
        with self._condition:
            if not self._condition.wait_for(
                lambda: thread_directory not in self._running, _ACQUIRE_TIMEOUT_SECONDS
            ):
                raise HTTPException(409, "This thread has a run under way. Wait for it, or disconnect it.")
            if self.is_closed:
                raise HTTPException(503, "The server is closing.")
            if len(self._running) >= self._max_runs:
                message = f"The server is at its limit of {self._max_runs} runs at once (max_runs)."
                raise HTTPException(429, message, {"Retry-After": "1"})
            with wrap_storage_errors(thread_directory):
                if not thread_directory.exists():
                    self.directory.mkdir(parents=True, exist_ok=True, mode=0o700)
                    self._evict_oldest()
                    thread_directory.mkdir(exist_ok=True, mode=0o700)
            thread = self._running[thread_directory] = self._idle.pop(thread_directory, None)
            return thread

    def _evict_oldest(self) -> None:
        thread_directories = list(self.directory.glob("[0-9a-f]" * 32))
        if (excess_count := len(thread_directories) + 1 - self._max_threads) <= 0:
            return
        for thread_directory in sorted(
            thread_directories, key=lambda thread_directory: thread_directory.stat().st_mtime_ns
        ):
            if (
                thread_directory not in self._running
                and not (thread_directory / INTERRUPT_MARKER_FILE).exists()
            ):
                excess_count -= self._delete_thread(thread_directory)
                if not excess_count:
                    return
        raise HTTPException(
            503,
            f"The server keeps {self._max_threads} threads (max_threads), "
            "and each is running or waiting for a decision.",
        )

    def _delete_thread(self, thread_directory: Path) -> bool:
        """Delete the thread's directory. Return false if another server has the thread open."""
        if thread := self._idle.pop(thread_directory, None):
            thread.evict_thread()
        if (release_lock := acquire_name_lock(get_library_path(thread_directory), ENTRY_NAME)) is None:
            return False
        get_library_path(thread_directory).unlink(missing_ok=True)
        release_lock()
        shutil.rmtree(thread_directory)
        return True


def _hash_text(text: str) -> str:
    return hashlib.sha256(encode_json(text)).hexdigest()[:32]
