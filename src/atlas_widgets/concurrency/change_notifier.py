"""Wakes blocking waits on each change, so that they recheck their predicates immediately."""

import contextlib
import queue
from collections.abc import Callable, Iterator

# Not a `threading.Condition`, whose lock a `KeyboardInterrupt` or a fork can leave held.
_subscribers: set[queue.SimpleQueue[None]] = set()


def notify_waiters() -> None:
    for subscriber in tuple(_subscribers):
        if subscriber.empty():
            subscriber.put(None)


@contextlib.contextmanager
def subscribe_to_changes() -> Iterator[Callable[[float], None]]:
    """Yield a function that blocks until the next notification since its last return, or its timeout."""
    subscriber: queue.SimpleQueue[None] = queue.SimpleQueue()

    def wait_for_change(timeout: float) -> None:
        with contextlib.suppress(queue.Empty):
            subscriber.get(timeout=timeout)

    try:
        _subscribers.add(subscriber)
        yield wait_for_change
    finally:
        _subscribers.discard(subscriber)
