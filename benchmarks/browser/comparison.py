"""The same workloads through Atlas and through other chats, interleaved, from a generator to the DOM."""

import asyncio
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from . import inputs
from .harness import (
    BYTES,
    FREEZE,
    PAGE_TIME,
    Harness,
    Metrics,
    Options,
    log_progress,
    measure_costs,
    open_harness,
)
from .hosts import Host
from .peers import PEERS, Peer
from .tables import compute_medians, format_metric, format_number, format_ratio, format_table

TOTAL = "to the DOM, ms"
LAG = "delay of the last token, ms"
COLD = "run the cell to the input box, cold, ms"
_PERCENT_AT_TIMEOUT = "percent drawn"
_SETUP_SECONDS = 120
_LOCATE_SCRIPT = """
import importlib.metadata, sys
found = importlib.metadata.distribution(sys.argv[1])
print(found.version, found.locate_file(sys.argv[1]))
"""


@dataclass(frozen=True)
class Workload:
    title: str
    labels: tuple[str, ...]
    tokens: int = 0
    rate: float = 0
    """Tokens per second, or 0 for no rate limit."""
    messages: int = 0


WORKLOADS = {
    "burst2k": Workload("2,000 tokens at once", (TOTAL, FREEZE), tokens=2_000),
    "burst10k": Workload("10,000 tokens at once", (TOTAL, FREEZE), tokens=10_000),
    "paced": Workload("200 tokens a second for 10 s", (PAGE_TIME, BYTES, LAG), tokens=2_000, rate=200),
    "history": Workload("Show 500 messages", (TOTAL, FREEZE), messages=500),
    "cold": Workload("Start", (COLD,)),
}


@dataclass(frozen=True)
class InstalledPeer:
    peer: Peer
    python: str
    version: str
    directory: Path


async def create_report(names: Sequence[str], options: Options) -> str:
    selected_workloads = [name for name in WORKLOADS if options.only in name]
    if not selected_workloads:
        return ""
    peers = {name: installed for name in names if (installed := _locate_peer(PEERS[name], options))}
    runs: defaultdict[tuple[str, str], list[Metrics]] = defaultdict(list)
    repeats = options.repeats or 3
    async with open_harness() as rig:
        # Every trial measures a cold start, so "cold" needs its own trials only when it is run alone.
        for name, workload in _schedule_trials(
            list(peers), [w for w in selected_workloads if w != "cold"] or selected_workloads, repeats
        ):
            previous_runs = runs[name, workload]
            if previous_runs and (PEERS[name].runs_once or _PERCENT_AT_TIMEOUT in previous_runs[0]):
                continue
            try:
                metrics = await _run_trial(rig, peers[name], WORKLOADS[workload], options)
            except Exception as error:  # a failing peer must not discard the other results
                log_progress(name, workload, f"failed: {error!r}")
                continue
            log_progress(name, workload, {label: format_number(value) for label, value in metrics.items()})
            previous_runs.append(metrics)
            if workload != "cold":
                runs[name, "cold"].append({COLD: metrics[COLD]})
        versions = ", ".join(f"{installed.peer.package} {installed.version}" for installed in peers.values())
        description = f"Chromium {rig.browser.version}, {versions}. In brackets: times Atlas's figure."
    description += f" Medians of {repeats} runs"
    single_run_peers = [name for name in peers if PEERS[name].runs_once]
    description += f", but one for {', '.join(single_run_peers)}." if single_run_peers else "."
    if missing := [name for name in names if name not in peers]:
        description += f" Not installed: {', '.join(missing)}."
    rows = [
        [f"{WORKLOADS[workload].title}: {label}"]
        + [
            _format_cell(
                label, compute_medians(runs[name, workload]), compute_medians(runs["atlas", workload])
            )
            for name in peers
        ]
        for workload in selected_workloads
        for label in WORKLOADS[workload].labels
    ]
    return f"{description}\n\n{format_table(['Workload', *peers], rows)}"


def _locate_peer(peer: Peer, options: Options) -> InstalledPeer | None:
    python = options.peers_python if peer.uses_separate_environment else sys.executable
    process = subprocess.run([python, "-c", _LOCATE_SCRIPT, peer.package], capture_output=True, text=True)
    if process.returncode:
        return None
    version, directory = process.stdout.strip().split(" ", 1)
    # Compile the bytecode in advance, so that compilation is excluded from the first start.
    module = peer.package.replace("-", "_")
    subprocess.run(
        [python, "-c", f"import sys; sys.dont_write_bytecode = False; import {module}"], check=True
    )
    return InstalledPeer(peer, python, version, Path(directory))


def _schedule_trials(peers: list[str], workloads: list[str], repeats: int) -> Iterator[tuple[str, str]]:
    """Yield (peer, workload) pairs, rotating the order of `peers` on each repeat."""
    for _ in range(repeats):
        yield from ((name, workload) for workload in workloads for name in peers)
        peers = peers[1:] + peers[:1]


async def _run_trial(rig: Harness, installed: InstalledPeer, workload: Workload, options: Options) -> Metrics:
    peer = installed.peer
    job = {
        "tokens": inputs.generate_reply(Random(options.seed), workload.tokens),
        "rate": workload.rate,
        "history": inputs.generate_history(Random(options.seed), workload.messages),
    }
    timeout = options.cap + (workload.tokens / workload.rate if workload.rate else 0)
    async with (
        asyncio.timeout(timeout + _SETUP_SECONDS),
        rig.create_host(
            peer.host, peer.cells, job, root_selector=peer.root_selector, python=installed.python
        ) as host,
    ):
        host.tab.panel_directory = installed.directory if peer.package == "panel" else None
        await host.tab.page.locator(peer.input_selector).count()  # Playwright's first query is slow
        started = time.time()
        await host.run("chat")
        cold = {COLD: (await host.tab.wait_until_visible(peer.input_selector) - started) * 1000}
        if not (workload.tokens or workload.messages):
            return cold
        try:
            return cold | await _measure_workload(host, peer, workload, timeout)
        except TimeoutError:
            return cold | {TOTAL: timeout * 1000, _PERCENT_AT_TIMEOUT: host.tab.percent}


async def _measure_workload(host: Host, peer: Peer, workload: Workload, timeout: float) -> Metrics:
    tab = host.tab
    if workload.tokens:
        await tab.page.locator(peer.input_selector).first.press_sequentially("Hi")
    await tab.wait_until_idle()
    async with measure_costs(host) as metrics, asyncio.timeout(timeout):
        sentinel = tab.expect_sentinel()
        await (tab.page.keyboard.press("Enter") if workload.tokens else host.run("history"))
        sentinel_time = await sentinel
    metrics[TOTAL] = (sentinel_time - host.read_mark("first")) * 1000
    if workload.rate:
        metrics[LAG] = (sentinel_time - host.read_mark("last")) * 1000
    return metrics


def _format_cell(label: str, metrics: Metrics, atlas: Metrics) -> str:
    if not metrics:
        return "failed"
    if _PERCENT_AT_TIMEOUT in metrics:
        progress_text = f", {metrics[_PERCENT_AT_TIMEOUT]:.0f}% drawn" if metrics[_PERCENT_AT_TIMEOUT] else ""
        return f"unfinished after {metrics[TOTAL] / 1000:.0f} s{progress_text}"
    ratio_text = "" if metrics == atlas else format_ratio(metrics[label], atlas.get(label))
    return format_metric(label, metrics[label]) + (f" ({ratio_text})" if ratio_text else "")
