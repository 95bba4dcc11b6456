"""Browser-side drivers of the widget workloads. Each starts after the notebook's first cell has run."""

import asyncio
import statistics
import time
from random import Random

from .harness import FREEZE, Metrics, measure_costs
from .hosts import Host

TOTAL = "to the DOM, ms"
_TURN_COUNT = 5
_SEEK_COUNT = 20
_IDLE_SECONDS = 3
_SEEK_SCRIPT = """async (fraction) => {
    const slider = document.querySelector(".atlas-controls input");
    const started = performance.now();
    slider.value = fraction * slider.max;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise(requestAnimationFrame);
    await new Promise((painted) => setTimeout(painted));
    return performance.now() - started;
}"""


async def _measure_until_sentinel(host: Host, cell: str, label: str, start_mark: str) -> Metrics:
    async with measure_costs(host) as costs:
        sentinel = host.tab.expect_sentinel()
        await host.run(cell)
        end_time = await sentinel
    return {label: (end_time - host.read_mark(start_mark)) * 1000, **costs}


async def _measure_until_visible(host: Host, cell: str, selector: str, count: int) -> Metrics:
    async with measure_costs(host) as costs:
        await host.run(cell)
        end_time = await host.tab.wait_until_visible(selector, count)
    return {TOTAL: (end_time - host.read_mark("first")) * 1000, **costs}


def _prefix_labels(step: str, metrics: Metrics) -> Metrics:
    return {f"{step}: {label}": value for label, value in metrics.items()}


async def measure_stream(host: Host, size: int) -> Metrics:
    return await _measure_until_sentinel(host, "start", "delay of the last token, ms", "last")


async def measure_calls(host: Host, size: int) -> Metrics:
    return await _measure_until_sentinel(host, "start", TOTAL, "first")


async def measure_approvals(host: Host, size: int) -> Metrics:
    await host.run("start")
    delays = []
    for _ in range(size):
        await host.tab.page.get_by_role("button", name="Approve", exact=True).click()
        await host.tab.wait_until_idle()
        delays.append((host.read_mark("started") - await host.tab.read_probe("clickedAt")) * 1000)
    if min(delays) < 0:
        raise RuntimeError("A click did not start the tool.")
    return {"median, ms": statistics.median(delays), "slowest, ms": max(delays)}


async def measure_turns(host: Host, size: int) -> Metrics:
    message_input, times = host.tab.page.locator(".atlas-chat textarea"), []
    async with measure_costs(host) as costs:
        for _ in range(_TURN_COUNT):
            await message_input.fill("Go on")
            sentinel, started = host.tab.expect_sentinel(), time.time()
            await host.tab.page.keyboard.press("Enter")
            times.append((await sentinel - started) * 1000)
            await host.tab.wait_until_idle()
    costs_per_turn = {
        label: value if label == FREEZE else value / _TURN_COUNT for label, value in costs.items()
    }
    return {"Enter to the whole reply, ms": statistics.median(times), **costs_per_turn}


async def measure_itinerary(host: Host, size: int) -> Metrics:
    initial_metrics = await _measure_until_visible(host, "add", ".atlas-pin", size)
    return initial_metrics | _prefix_labels(
        "one more", await _measure_until_visible(host, "more", ".atlas-pin", size + 1)
    )


async def measure_surface(host: Host, size: int) -> Metrics:
    first = await _measure_until_sentinel(host, "add", TOTAL, "first")
    return first | _prefix_labels(
        "updates", await _measure_until_sentinel(host, "update", "delay of the last, ms", "last")
    )


async def measure_replay(host: Host, size: int) -> Metrics:
    tab, rng, started = host.tab, Random(size), time.time()
    await tab.page.goto((host.directory / "replay.html").as_uri(), wait_until="commit")
    open_seconds = await tab.wait_until_visible(".atlas-controls input") - started
    await tab.wait_until_idle()
    freeze = await tab.read_probe("freeze")
    seek_times = [await tab.page.evaluate(_SEEK_SCRIPT, rng.random()) for _ in range(_SEEK_COUNT)]
    drag_times = [await tab.page.evaluate(_SEEK_SCRIPT, 1 - step / 200) for step in range(_SEEK_COUNT)]
    return {
        "open, ms": open_seconds * 1000,
        f"open: {FREEZE}": freeze,
        "jump anywhere, ms": statistics.median(seek_times),
        "a step of dragging back from the end, ms": statistics.median(drag_times),
    }


async def measure_chats(host: Host, size: int) -> Metrics:
    before = await _measure_idle(host)
    for number in range(1, size):
        await _scroll_to_cell(host, number)
        sentinel = host.tab.expect_sentinel()
        await host.run(f"chat{number}")
        await sentinel
    await _scroll_to_cell(host, size)
    await host.tab.wait_until_idle()
    last = _prefix_labels(
        "the last, with a turn", await _measure_until_sentinel(host, f"chat{size}", TOTAL, "first")
    )
    return (
        last
        | _prefix_labels("idle", await _measure_idle(host))
        | _prefix_labels("idle before any chat", before)
    )


async def _scroll_to_cell(host: Host, cell: int) -> None:
    await host.tab.page.evaluate("(cell) => jupyterapp.shell.currentWidget.content.scrollToItem(cell)", cell)


async def _measure_idle(host: Host) -> Metrics:
    await asyncio.sleep(20)  # JupyterLab polls for 1,000 frames after an output changes out of view
    page, python = await host.tab.get_cpu_seconds(), host.server.get_cpu_seconds()
    await asyncio.sleep(_IDLE_SECONDS)
    return {
        "page CPU, ms a second": (await host.tab.get_cpu_seconds() - page) * 1000 / _IDLE_SECONDS,
        "Python CPU, ms a second": (host.server.get_cpu_seconds() - python) * 1000 / _IDLE_SECONDS,
    }
