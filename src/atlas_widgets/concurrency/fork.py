"""Fork hooks. A child has none of the parent's threads, so locks that they held are never released."""

import contextlib
import os
import time
import weakref
from collections.abc import Callable, Iterator
from typing import Protocol

_POLL_SECONDS = 0.001
_MAX_FORK_DELAY_SECONDS = 15


class ForkAware(Protocol):
    def reset_after_fork(self) -> None:
        """Replace locks and drop thread references. It runs in every child, so it must do no I/O."""


_instances: weakref.WeakSet[ForkAware] = weakref.WeakSet()


def register_fork_hooks(**hooks: Callable[[], object]) -> None:
    """Call `os.register_at_fork`, except on Windows, which lacks it."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(**hooks)


def register_for_fork(instance: ForkAware) -> None:
    """Call `instance.reset_after_fork` in each child, until `instance` is garbage-collected."""
    _instances.add(instance)


class ForkBarrier:
    """Delays `os.fork()` until no thread is inside `delay_fork`."""

    def __init__(self) -> None:
        self._sections: set[object] = set()
        self._is_forking = False
        register_fork_hooks(
            before=self._close_barrier, after_in_parent=self._open_barrier, after_in_child=self._reset_barrier
        )

    @contextlib.contextmanager
    def delay_fork(self) -> Iterator[None]:
        section = object()
        try:
            self._sections.add(section)
            while self._is_forking:
                self._sections.discard(section)
                time.sleep(_POLL_SECONDS)
                self._sections.add(section)
            yield
        finally:
            self._sections.discard(section)

    def _close_barrier(self) -> None:
        self._is_forking, deadline = True, time.monotonic() + _MAX_FORK_DELAY_SECONDS
        while self._sections and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    def _open_barrier(self) -> None:
        self._is_forking = False

    def _reset_barrier(self) -> None:
        self._sections, self._is_forking = set(), False


def _reset_instances() -> None:
    for instance in list(_instances):
        instance.reset_after_fork()


register_fork_hooks(after_in_child=_reset_instances)
