"""Waits for a turn while running the main-thread jobs and callbacks that the turn depends on."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Iterator

from ..concurrency.change_notifier import subscribe_to_changes
from ..concurrency.fork import register_fork_hooks
from ..concurrency.main_thread import main_thread
from ..errors import AtlasTimeoutError
from .callback_queue import drain_pending_callbacks

# Polling keeps the kernel's Interrupt button working; an indefinite wait does not.
_POLL_INTERVAL_SECONDS = 0.02

pollers: list[Callable[[], None]] = []
"""Callbacks that run on each poll iteration, for hosts that must poll for comm messages."""

_waiting_threads: dict[object, threading.Thread] = {}
register_fork_hooks(after_in_child=pollers.clear)  # they would consume the parent's messages


def is_main_thread_waiting() -> bool:
    return threading.main_thread() in list(_waiting_threads.values())


class InterruptHost[TurnHandle]:
    """Displays interrupts to the user. This default displays nothing, so only code can decide them."""

    def display_interrupt(self, turn: TurnHandle) -> bool:
        """Ensure that the interrupts of `turn` are displayed. Return whether the user can click on them."""
        return False


def block_until(predicate: Callable[[], bool], timeout: float | None) -> None:
    with _register_waiting_thread(), subscribe_to_changes() as wait_for_change:
        for _ in _poll_until(predicate, timeout):
            wait_for_change(_POLL_INTERVAL_SECONDS)


async def suspend_until(predicate: Callable[[], bool]) -> None:
    with _register_waiting_thread():
        for _ in _poll_until(predicate, None):
            await asyncio.sleep(_POLL_INTERVAL_SECONDS / 4)


@contextlib.contextmanager
def _register_waiting_thread() -> Iterator[None]:
    token = object()
    try:
        _waiting_threads[token] = threading.current_thread()
        yield
    finally:
        _waiting_threads.pop(token, None)


def _poll_until(predicate: Callable[[], bool], timeout: float | None) -> Iterator[None]:
    start_time = time.monotonic()
    while True:
        for poll in pollers:
            poll()
        main_thread.run_pending_jobs()
        drain_pending_callbacks()
        if predicate():
            return
        if timeout is not None and time.monotonic() - start_time >= timeout:
            raise AtlasTimeoutError(
                f"Nothing came within {timeout:g} s. The turn goes on; cancel() stops it."
            )
        yield
