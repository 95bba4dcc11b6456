"""Runs blocking calls on dedicated threads."""

import _thread
import asyncio
import concurrent.futures
import contextvars
import queue
import threading
from collections.abc import Callable
from typing import Any

type Outcome = tuple[Any, BaseException | None]
"""A call's return value and its error. As a value, even `SystemExit` can be passed to an event loop."""


def is_on_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


def unwrap_outcome(outcome: Outcome) -> Any:
    value, error = outcome
    if error is not None:
        raise error
    return value


class Job:
    """A blocking call, which runs in a copy of its creator's context."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self._function = function
        self._context = contextvars.copy_context()
        self.future: concurrent.futures.Future[Outcome] = concurrent.futures.Future()

    def run(self) -> None:
        """Call the function, unless the job has been cancelled."""
        try:
            if self.future.running() or self.future.set_running_or_notify_cancel():
                self.future.set_result((self._context.run(self._function), None))
        except BaseException as error:
            if not self.future.done():
                self.future.set_result((None, error))
            if isinstance(error, KeyboardInterrupt) and is_on_main_thread():
                raise

    async def get_result(self, *, wait_on_cancel: bool) -> Any:
        pending = asyncio.wrap_future(self.future)
        try:
            outcome = await asyncio.shield(pending)
        except asyncio.CancelledError:
            if self.future.cancel() or not wait_on_cancel:
                raise
            outcome = await pending
        return unwrap_outcome(outcome)


async def run_in_thread(function: Callable[[], Any], *, wait_on_cancel: bool = False) -> Any:
    """Call `function` on a new thread; in a pool, a few slow tools could block the others.

    A thread cannot be killed. With `wait_on_cancel`, a cancelled caller still waits for the result.
    """
    job = Job(function)
    job.future.set_running_or_notify_cancel()
    threading.Thread(target=job.run, name="atlas-call", daemon=True).start()
    return await job.get_result(wait_on_cancel=wait_on_cancel)


def run_uninterrupted[Result](function: Callable[[], Result]) -> Result:
    """Call `function` to completion or not at all, even if the caller gets `KeyboardInterrupt`.

    Only the main thread gets that exception, so a call made there runs on a new thread instead.
    """
    if not is_on_main_thread():
        return function()
    outcomes: queue.SimpleQueue[Outcome] = queue.SimpleQueue()

    def run_function() -> None:
        try:
            outcomes.put((function(), None))
        except BaseException as error:
            outcomes.put((None, error))

    # `threading.Thread.start` acquires locks in Python code, where `KeyboardInterrupt` can leave them held.
    _thread.start_new_thread(contextvars.copy_context().run, (run_function,))
    result: Result = unwrap_outcome(outcomes.get())
    return result
