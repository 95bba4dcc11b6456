"""Estimates an object's memory use, in time that does not grow with its size."""

import collections
import contextlib
import gc
import itertools
import sys
import types
from typing import Any

from .dataframes import is_dataframe

_SAMPLE_SIZE = 50
_MAX_VISIT_COUNT = 2_000
# These reference most of the program's objects, and would not be freed with the measured object.
_SHARED_TYPES = (type, types.ModuleType, types.FunctionType, types.MethodType, types.FrameType)


def estimate_size(value: object) -> int:
    """Return about how many bytes `value` and its contents take. Large containers are sampled."""
    total, visited_ids = 0.0, set()
    unvisited: collections.deque[tuple[object, float]] = collections.deque([(value, 1.0)])
    visited: list[object] = []  # keeps the objects alive, so that `visited_ids` stays unique
    while unvisited and len(visited) < _MAX_VISIT_COUNT:
        item, weight = unvisited.popleft()
        if id(item) in visited_ids or isinstance(item, _SHARED_TYPES):
            continue
        visited_ids.add(id(item))
        visited.append(item)
        with contextlib.suppress(Exception):  # any attribute of a user's object may raise
            own_bytes, sample, child_count = _measure_size(item)
            total += weight * own_bytes
            unvisited += ((child, weight * child_count / len(sample)) for child in sample)
    # Unvisited objects add only their shallow size.
    unvisited_sizes = (
        weight * sys.getsizeof(item) for item, weight in unvisited if type(item) in (str, bytes, list, dict)
    )
    return round(total + sum(unvisited_sizes))


def _measure_size(item: Any) -> tuple[int, list[Any], int]:
    """Return the shallow size of `item` in bytes, a sample of its children, and the child count."""
    if is_dataframe(item):  # the `__sizeof__` of pandas reads every cell
        return (
            (item.estimated_size(), [], 0) if hasattr(type(item), "estimated_size") else _measure_pandas(item)
        )
    if hasattr(type(item), "nbytes"):  # NumPy, Arrow, PyTorch, memoryview
        if getattr(item, "dtype", None) == "object":
            return item.nbytes, list(item.flat[:: item.size // _SAMPLE_SIZE + 1]), item.size
        base = getattr(item, "base", None)  # a view keeps its whole base array alive
        return (item.nbytes, [], 0) if base is None else (0, [base], 1)
    if hasattr(type(item), "getbands"):  # a PIL image
        return item.width * item.height * len(item.getbands()), [], 0
    children = item.values() if type(item) is dict else item
    if type(item) not in (dict, list, tuple, set, frozenset):
        children = gc.get_referents(item)
    step = len(children) // _SAMPLE_SIZE + 1
    sample = (
        children[::step] if isinstance(children, list | tuple) else itertools.islice(children, _SAMPLE_SIZE)
    )
    return sys.getsizeof(item), list(sample), len(children)


def _measure_pandas(frame: Any) -> tuple[int, list[Any], int]:
    rows = frame.iloc[:: len(frame) // _SAMPLE_SIZE + 1]
    cells = rows.iloc[:, :: frame.shape[1] // _SAMPLE_SIZE + 1] if frame.ndim == 2 else rows
    sample = cells.to_numpy(dtype=object).ravel()
    objects = [cell for cell in sample if not isinstance(cell, int | float)]
    return (
        8 * frame.size,
        objects[:: len(objects) // _SAMPLE_SIZE + 1],
        frame.size * len(objects) // len(sample),
    )
