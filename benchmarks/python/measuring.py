"""Time and memory measurement, and the rows of the report."""

import gc
import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple


class Row(NamedTuple):
    workload: str
    usual: str
    ten_times: str = ""
    target: str = ""


Rows = Iterator[Row]


def measure_time(function: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    started = clock()
    function()
    return clock() - started


def measure_median_time(function: Callable[[], object], run_count: int = 5) -> float:
    return statistics.median(measure_time(function) for _ in range(run_count))


def measure_retained_bytes(function: Callable[[], object]) -> int:
    """Return the bytes allocated by `function` that remain after garbage collection."""
    tracemalloc.start()
    try:
        function()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def measure_at_sizes(
    measure: Callable[[int], Mapping[str, str]], base_size: int, targets: Sequence[str] = ()
) -> Rows:
    """Yield a row for each metric from `measure`. `{}` in a metric's name is replaced by the two sizes."""
    small, large = measure(base_size), measure(10 * base_size)
    for index, name in enumerate(small):
        target = targets[index] if index < len(targets) else ""
        yield Row(name.format(f"{base_size:,} / {10 * base_size:,}"), small[name], large[name], target)


def wait_until(predicate: Callable[[], object], timeout: float = 60) -> None:
    deadline = time.monotonic() + timeout
    while not predicate():
        if time.monotonic() > deadline:
            raise TimeoutError(f"The workload did not finish in {timeout:g} s.")
        time.sleep(0.002)


def format_milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def format_kilobytes(size: int) -> str:
    return f"{size / 1000:,.0f} kB"
