"""Calls that must run on the main thread, such as a tool that uses a sqlite3 connection."""

import asyncio
import contextlib
import queue
import signal
from collections.abc import Callable
from typing import Any

from .change_notifier import notify_waiters
from .fork import register_for_fork
from .threads import Job, is_on_main_thread


class MainThreadExecutor:
    """Runs calls one at a time on the main thread: in a blocking wait, or else when its loop is idle."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._host_loop: asyncio.AbstractEventLoop | None = None
        register_for_fork(self)

    def reset_after_fork(self) -> None:
        self._jobs, self._host_loop = queue.SimpleQueue(), None

    def detect_host_loop(self) -> None:
        if is_on_main_thread():
            with contextlib.suppress(RuntimeError):  # a plain script has no running loop
                self._host_loop = asyncio.get_running_loop()

    async def call(self, function: Callable[[], Any], *, wait_on_cancel: bool = False) -> Any:
        job = Job(function)
        self._jobs.put(job)
        notify_waiters()
        if self._host_loop is not None and not self._host_loop.is_closed():
            self._host_loop.call_soon_threadsafe(self._run_jobs_when_idle)
        return await job.get_result(wait_on_cancel=wait_on_cancel)

    def run_pending_jobs(self) -> None:
        while is_on_main_thread() and not self._jobs.empty():
            self._jobs.get().run()

    def _run_jobs_when_idle(self) -> None:
        """An idle kernel ignores SIGINT, and would shut down if `KeyboardInterrupt` reached its loop."""
        was_ignored = signal.getsignal(signal.SIGINT) is signal.SIG_IGN
        try:
            if was_ignored:
                signal.signal(signal.SIGINT, signal.default_int_handler)
            while not self._jobs.empty():
                with contextlib.suppress(KeyboardInterrupt):  # the job has stored it as its outcome
                    self.run_pending_jobs()
        finally:
            if was_ignored:
                signal.signal(signal.SIGINT, signal.SIG_IGN)


main_thread = MainThreadExecutor()
