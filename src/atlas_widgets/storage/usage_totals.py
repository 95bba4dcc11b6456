"""All-time usage totals over every conversation on this machine. Only numbers are stored."""

import atexit
import collections
import contextlib
from pathlib import Path

from ..concurrency.fork import register_fork_hooks
from ..errors import StorageError
from ..events.payloads import Totals
from ..events.records import Usage
from .sqlite import get_library_path, open_transaction

_unsaved_rounds: collections.defaultdict[Path, collections.deque[dict[str, float | None]]]
_unsaved_rounds = collections.defaultdict(collections.deque)


def add_round(usage: Usage, cost: float | None) -> None:
    """If this raises `StorageError`, the round is added with the next write that succeeds."""
    _unsaved_rounds[path := get_library_path()].append(vars(usage) | {"cost": cost})
    _save_rounds(path)


def read_all_time_totals() -> Totals:
    _save_rounds(get_library_path())
    with open_transaction(get_library_path(), writes=False) as database:
        *tokens, usd, rounds, unpriced = database.execute("SELECT * FROM spending").fetchone()
    return Totals(usage=vars(Usage(*tokens)), usd=usd, rounds=rounds, unpricedRounds=unpriced)


def _save_rounds(path: Path) -> None:
    unsaved, rounds = _unsaved_rounds[path], []
    with contextlib.suppress(IndexError):  # other threads pop from `unsaved` too
        while True:
            rounds.append(unsaved.popleft())
    if not rounds:
        return
    try:
        with open_transaction(path, writes=True) as database:
            database.executemany(
                """UPDATE spending SET input_tokens = input_tokens + :input_tokens,
                cached_tokens = cached_tokens + :cached_tokens,
                output_tokens = output_tokens + :output_tokens,
                thinking_tokens = thinking_tokens + :thinking_tokens, usd = usd + coalesce(:cost, 0),
                rounds = rounds + 1, unpriced_rounds = unpriced_rounds + (:cost IS NULL)""",
                rounds,
            )
    except StorageError:
        unsaved.extend(rounds)
        raise


@atexit.register
def _save_rounds_at_exit() -> None:
    for path in list(_unsaved_rounds):
        with contextlib.suppress(StorageError):  # it was logged when it first failed
            _save_rounds(path)


register_fork_hooks(after_in_child=_unsaved_rounds.clear)
