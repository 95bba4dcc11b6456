"""The core event loop. It runs every conversation, independently of the host's loop, and no user code."""

import asyncio
import contextlib
import contextvars
import threading
from collections.abc import Callable

from .fork import register_fork_hooks

_CORE_THREAD_NAME = "atlas-loop"
_core_loop: asyncio.AbstractEventLoop | None = None
_start_lock = threading.Lock()


def start_event_loop(thread_name: str) -> asyncio.AbstractEventLoop:
    """Run a new loop on a daemon thread. Stopping the loop closes it."""
    loop = asyncio.new_event_loop()

    def run_loop() -> None:
        while not loop.is_closed():
            with contextlib.suppress(SystemExit, KeyboardInterrupt):  # the task stores its own exception
                loop.run_forever()
                loop.close()

    threading.Thread(target=run_loop, name=thread_name, daemon=True, context=contextvars.Context()).start()
    return loop


def get_core_loop() -> asyncio.AbstractEventLoop:
    global _core_loop
    with _start_lock:
        _core_loop = _core_loop or start_event_loop(_CORE_THREAD_NAME)
        return _core_loop


def is_on_core_loop() -> bool:
    return threading.current_thread().name == _CORE_THREAD_NAME


def schedule_on_core_loop(
    callback: Callable[[], object], *, delay: float | None = None, context: contextvars.Context | None = None
) -> None:
    """Call `callback` in `context`, by default an empty one: the caller's would route output to its cell."""
    loop, context = get_core_loop(), contextvars.Context() if context is None else context
    if delay is None:
        loop.call_soon_threadsafe(callback, context=context)
    else:
        loop.call_soon_threadsafe(loop.call_later, delay, callback, context=context)


def _reset_after_fork() -> None:
    global _core_loop, _start_lock
    if _core_loop:
        _core_loop.set_exception_handler(lambda *_: None)  # its tasks stay pending in the child, as expected
    _core_loop, _start_lock = None, threading.Lock()


register_fork_hooks(after_in_child=_reset_after_fork)
