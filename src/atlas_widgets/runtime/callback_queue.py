"""Runs user callbacks in order on a worker thread, where they cannot block the agent or make it fail."""

import asyncio
import collections
import concurrent.futures
import contextvars
import inspect
import threading
from collections.abc import Callable
from typing import Any

from ..concurrency.change_notifier import notify_waiters
from ..errors import log_failure
from ..events.log import Log

_AWAIT_POLL_SECONDS = 0.02
_thread_state = threading.local()


class CallbackQueue:
    """The worker thread exits when the queue is empty, so an idle conversation uses no thread."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._pending: collections.deque[tuple[str, Callable[[], object]]] = collections.deque()
        self._worker: threading.Thread | None = None
        self._lock = threading.Lock()

    @property
    def is_drained(self) -> bool:
        return self._worker in (None, threading.current_thread())

    def reset_after_fork(self) -> None:
        self._pending, self._worker, self._lock = collections.deque(), None, threading.Lock()

    def submit(
        self, label: str, callback: Callable[[], object], context: contextvars.Context | None = None
    ) -> None:
        """Queue `callback`, to run in a copy of `context`. `label` identifies it in error messages."""
        with self._lock:
            self._pending.append(
                (label, lambda: (context or contextvars.Context()).copy().run(_run_to_completion, callback))
            )
            if self._worker is None:
                self._worker = threading.Thread(target=self._run_worker, name="atlas-callbacks", daemon=True)
                self._worker.start()

    def report_error(self, label: str, error: BaseException) -> None:
        """Log `error`, and show it as a notice in the chat."""
        log_failure(label, error)
        self._log.add_notice(f"{label} failed. {type(error).__name__}: {error}")

    def _run_worker(self) -> None:
        _thread_state.worker = self
        while job := self._pop_callback():
            self._run_callback(*job)
        notify_waiters()

    def _run_callback(self, label: str, callback: Callable[[], object]) -> None:
        try:
            callback()
        except BaseException as error:
            self.report_error(label, error)

    def _pop_callback(self) -> tuple[str, Callable[[], object]] | None:
        with self._lock:
            if self._pending:
                return self._pending.popleft()
            self._worker = None
            return None


def _run_to_completion(callback: Callable[[], object]) -> None:
    resolve_awaitable(callback())


def drain_pending_callbacks() -> None:
    """On a worker thread, run the queued callbacks: the current one may wait for a turn that needs them."""
    worker: CallbackQueue | None = getattr(_thread_state, "worker", None)
    while worker is not None and worker._pending:
        worker._run_callback(*worker._pending.popleft())


def resolve_awaitable(value: Any) -> Any:
    """Return `value`, or its result if it is a coroutine."""
    if not inspect.iscoroutine(value):
        return value
    # Use a new thread, since this one may already be running an event loop.
    future = concurrent.futures.ThreadPoolExecutor(1).submit(
        contextvars.copy_context().run, asyncio.run, value
    )
    while not concurrent.futures.wait([future], _AWAIT_POLL_SECONDS).done:
        drain_pending_callbacks()  # the coroutine may be awaiting a turn
    return future.result()
