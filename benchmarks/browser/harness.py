"""Creates a new kernel and a tab with an empty cache for each trial, and measures resource usage."""

import asyncio
import contextlib
import json
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from playwright.async_api import Browser, async_playwright

from .feed import JOB_FILE_NAME
from .hosts import Host, Lab
from .server import Server
from .tab import open_tab

Metrics = dict[str, float]
"""Values keyed by label. Each label ends in its unit."""

PAGE_TIME = "page CPU, ms"
PYTHON_TIME = "Python CPU, ms"
BYTES = "sent, kB"
FREEZE = "longest freeze, ms"

_FLAGS = [
    *["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"],
    *["--disable-component-update", "--disable-sync", "--no-proxy-server"],
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@dataclass(frozen=True)
class Options:
    only: str
    repeats: int | None
    cap: float
    seed: int
    peers_python: str


class Harness:
    def __init__(self, browser: Browser, directory: Path) -> None:
        self.browser = browser
        self.labs: dict[str, Server] = {}
        """JupyterLab servers keyed by interpreter path."""
        self._directory = directory

    @contextlib.asynccontextmanager
    async def create_host(
        self,
        host_class: type[Host],
        cells: dict[str, str],
        job: Mapping[str, object],
        *,
        root_selector: str,
        python: str = sys.executable,
    ) -> AsyncIterator[Host]:
        server = Server(python, directory := Path(tempfile.mkdtemp(dir=self._directory)))
        if host_class is Lab:
            server = self.labs.setdefault(python, server)
            directory = Path(tempfile.mkdtemp(dir=server.directory))
        (directory / JOB_FILE_NAME).write_text(json.dumps(job))
        async with open_tab(self.browser, root_selector) as tab:
            host = host_class(cells, directory, server, tab)
            try:
                await host.open()
                await asyncio.gather(tab.wait_until_idle(), server.wait_until_idle())
                yield host
            finally:
                await host.close()


@contextlib.asynccontextmanager
async def open_harness() -> AsyncIterator[Harness]:
    executable_path = shutil.which("chromium") or shutil.which("chromium-browser")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        async with (
            async_playwright() as playwright,
            await playwright.chromium.launch(executable_path=executable_path, args=_FLAGS) as browser,
        ):
            harness = Harness(browser, Path(directory))
            try:
                yield harness
            finally:
                for server in harness.labs.values():
                    server.stop()


@contextlib.asynccontextmanager
async def measure_costs(host: Host) -> AsyncIterator[Metrics]:
    """Yield a dict that receives the costs of the block, measured until the page is idle again."""
    tab, metrics = host.tab, Metrics()
    await tab.page.evaluate("probe.freeze = 0")
    initial_bytes, page, python = (
        await tab.read_probe("wire"),
        await tab.get_cpu_seconds(),
        host.server.get_cpu_seconds(),
    )
    yield metrics
    await tab.wait_until_idle()
    metrics[PAGE_TIME] = (await tab.get_cpu_seconds() - page) * 1000
    metrics[PYTHON_TIME] = (host.server.get_cpu_seconds() - python) * 1000
    metrics[BYTES] = (await tab.read_probe("wire") - initial_bytes) / 1000
    metrics[FREEZE] = await tab.read_probe("freeze")


def log_progress(*values: object) -> None:
    """Print progress to stderr, separate from the report on stdout."""
    print(*values, file=sys.stderr, flush=True)
