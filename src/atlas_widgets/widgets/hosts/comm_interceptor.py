"""Delivers comm messages to widgets while a cell is running.

The kernel handles comm messages only between cells, so a cell that waits for a click would deadlock. This
module reads those messages early without consuming them: the kernel still dispatches each one later, in
order, and receivers drop the duplicate. It depends on ipykernel's internals.
"""

import functools
import logging
import weakref
from collections.abc import Callable, Sequence
from typing import Any

lazy import zmq

from ...concurrency.threads import is_on_main_thread
from ...runtime import wait
from .kernel import get_current_kernel
from .widget_state import handle_state_request

logger = logging.getLogger("atlas_widgets")

Receiver = Callable[[Any, Sequence[memoryview]], None]
_receivers: dict[str, weakref.WeakMethod[Receiver]] = {}


def register_receiver(comm_id: str, receive: Receiver) -> None:
    _receivers[comm_id] = weakref.WeakMethod(receive)
    is_available()  # the first call installs the interceptor


def unregister_receiver(comm_id: str) -> None:
    _receivers.pop(comm_id, None)


def is_available() -> bool:
    kernel = get_current_kernel()
    return kernel is not None and _install_interceptor(kernel)


@functools.cache
def _install_interceptor(kernel: Any) -> bool:
    thread = getattr(kernel, "shell_channel_thread", None)
    if thread is not None and hasattr(kernel, "shell_channel_thread_main"):
        _intercept_shell_thread(kernel, thread)
    elif hasattr(getattr(kernel, "msg_queue", None), "_queue"):
        wait.pollers.append(_QueueReader(kernel).poll)
    else:
        return False
    return True


def _intercept_shell_thread(kernel: Any, thread: Any) -> None:
    """Wrap the receive callback of ipykernel 7, whose shell thread is not blocked by a running cell."""

    def intercept_message(frames: list[Any]) -> Any:
        _inspect_message(kernel, frames)
        return kernel.shell_channel_thread_main(frames)

    thread.io_loop.add_callback(kernel.shell_stream.on_recv, intercept_message, copy=False)


class _QueueReader:
    """Polls for messages from the waiting cell, since ipykernel 6 receives them on the main thread."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel
        self._last_sequence_number = -1

    def poll(self) -> None:
        if not is_on_main_thread():
            return
        self._kernel.shell_stream.flush(zmq.POLLIN)
        for sequence_number, _, arguments in list(self._kernel.msg_queue._queue):
            if sequence_number > self._last_sequence_number and arguments:
                self._last_sequence_number = sequence_number
                _inspect_message(self._kernel, arguments[0])


def _inspect_message(kernel: Any, frames: list[Any]) -> None:
    try:
        _, parts = kernel.session.feed_identities(frames, copy=False)
        # With content=False the signature is checked but not recorded, so the real dispatch still passes.
        message = kernel.session.deserialize(parts, content=False, copy=False)
        if message["msg_type"] != "comm_msg":
            return
        content = message["content"] = kernel.session.unpack(message["content"])
        method, receiver = content["data"].get("method"), _receivers.get(content["comm_id"])
        if method == "custom" and receiver and (receive := receiver()):
            receive(content["data"]["content"], message["buffers"])
        elif method == "request_states" and wait.is_main_thread_waiting():
            handle_state_request(message)
    except Exception:
        logger.debug("Could not read a kernel message early", exc_info=True)
