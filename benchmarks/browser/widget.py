"""Each feature through the widget in JupyterLab, at a usual size and a far larger one."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from random import Random

from . import drivers, inputs
from .harness import Harness, Metrics, Options, log_progress, open_harness
from .hosts import Host, Lab
from .tables import compute_medians, format_metric, format_number, format_ratio, format_table

_TRIAL_TIMEOUT_SECONDS = 240
_STREAM_SECONDS = 4
_FIRST_CELL = """from benchmarks.browser import feed, scenarios
scenario = scenarios.Scenario({size}, {seed})
{call}
feed.write_mark("ready")"""


@dataclass(frozen=True)
class Workload:
    title: str
    sizes: tuple[int, ...]
    driver: Callable[[Host, int], Awaitable[Metrics]]
    prepare: str
    """A method call on the `Scenario`, or empty. Each value of `cells` is also such a call."""
    cells: dict[str, str]
    block: str = ""
    """The kind of long block that is streamed."""


def _create_stream_workload(title: str, block: str, line_count: int) -> Workload:
    sizes = (line_count // 10, line_count)
    return Workload(title, sizes, drivers.measure_stream, "show_streaming()", {"start": "start()"}, block)


def _create_approval_workload(kernel: str, start: str) -> Workload:
    title = f"Approve to the tool starting, {kernel}, clicks"
    return Workload(title, (5,), drivers.measure_approvals, "show_approvals()", {"start": start})


def _create_surface_workload(title: str, source: str) -> Workload:
    cells = {"add": f"add_surface({source!r})", "update": f"update_surface({source!r})"}
    return Workload(
        f"{title}, components", (200, 2_000), drivers.measure_surface, "show_for_surface()", cells
    )


def _create_turn_workload(title: str, *, record: bool) -> Workload:
    return Workload(f"{title}, after turns", (10, 1_000), drivers.measure_turns, f"show_turns({record=})", {})


_STOPS = {"add": "add_stops()", "more": "add_one_stop()"}
_CHATS = {f"chat{number}": "show_another()" for number in range(1, 21)}
WORKLOADS = {
    "code": _create_stream_workload("Streamed code, lines", "code", 5_000),
    "table": _create_stream_workload("Streamed table, rows", "table", 2_000),
    "list": _create_stream_workload("Streamed nested list, lines", "list", 2_000),
    "quote": _create_stream_workload("Streamed quote, lines", "quote", 2_000),
    "approve-idle": _create_approval_workload("idle kernel", "start()"),
    "approve-blocked": _create_approval_workload("blocked cell", "ask()"),
    "turns": _create_turn_workload("A turn with a tool call", record=True),
    "turns-unrecorded": _create_turn_workload("The same with record=False", record=False),
    "calls": Workload(
        "Parallel tool calls", (20, 200), drivers.measure_calls, "show_calls()", {"start": "start()"}
    ),
    "itinerary": Workload("Itinerary, stops", (50, 500), drivers.measure_itinerary, "show_empty()", _STOPS),
    "surface-data": _create_surface_workload("Surface with 30 data updates a second for 3 s", ""),
    "surface-state": _create_surface_workload("Surface with 30 state updates a second for 3 s", "/state"),
    "replay": Workload(
        "Saved replay, events", (10_000, 100_000), drivers.measure_replay, "save_replay()", {}
    ),
    "chats": Workload("Chats in one notebook", (2, 20), drivers.measure_chats, "", _CHATS),
}


async def create_report(options: Options) -> str:
    selected_workloads = {name: workload for name, workload in WORKLOADS.items() if options.only in name}
    if not selected_workloads:
        return ""
    rows: list[list[str]] = []
    async with open_harness() as rig:
        for name, workload in selected_workloads.items():
            runs: dict[int, list[Metrics]] = {size: [] for size in workload.sizes}
            for size in workload.sizes * (options.repeats or 1):
                try:
                    runs[size].append(metrics := await _run_trial(rig, workload, size, options.seed))
                    log_progress(
                        name, size, {label: format_number(value) for label, value in metrics.items()}
                    )
                except Exception as error:  # a failing workload must not discard the other results
                    log_progress(name, size, f"failed: {error!r}")
            rows += _format_rows(workload, [compute_medians(size_results) for size_results in runs.values()])
    return format_table(["Workload", "Usual", "Large", "Growth"], rows)


async def _run_trial(rig: Harness, workload: Workload, size: int, seed: int) -> Metrics:
    cells = {
        "prepare": _FIRST_CELL.format(
            size=size, seed=seed, call=workload.prepare and f"scenario.{workload.prepare}"
        )
    }
    cells |= {name: f"scenario.{call}" for name, call in workload.cells.items()}
    async with (
        asyncio.timeout(_TRIAL_TIMEOUT_SECONDS),
        rig.create_host(Lab, cells, _create_job(workload, size, seed), root_selector=".atlas-chat") as host,
    ):
        await host.run("prepare")
        while not (host.directory / "ready").exists():
            await asyncio.sleep(0.05)
        if workload.prepare.startswith("show"):
            await host.tab.wait_until_visible(".atlas-chat textarea")
        await host.tab.wait_until_idle()
        return await workload.driver(host, size)


def _create_job(workload: Workload, size: int, seed: int) -> dict[str, object]:
    """Return the job. The line rate is the same at both sizes, so a linear cost grows tenfold."""
    if not workload.block:
        return {}
    tokens = inputs.split_into_tokens(inputs.LONG_BLOCKS[workload.block](Random(seed), size) + "\n\n")
    return {"tokens": tokens, "rate": len(tokens) / (_STREAM_SECONDS * size / workload.sizes[-1])}


def _format_rows(workload: Workload, by_size: list[Metrics]) -> Iterator[list[str]]:
    padding = [""] * (2 - len(by_size))
    growth = format_ratio(workload.sizes[-1], workload.sizes[0]) if not padding else ""
    yield [f"**{workload.title}**", *(f"**{size:,}**" for size in workload.sizes), *padding, growth]
    for label in compute_medians(by_size) or ["result"]:
        values = [
            format_metric(label, size_results[label]) if size_results else "failed"
            for size_results in by_size
        ]
        growth = "" if padding else format_ratio(by_size[-1].get(label, 0), by_size[0].get(label))
        yield [label, *values, *padding, growth]
