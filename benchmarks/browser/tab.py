"""A new browser tab that is restricted to loopback and runs probe.js."""

import asyncio
import contextlib
import json
import re
import time
from base64 import b64encode
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Browser, CDPSession, ConsoleMessage, Error, Page

from .feed import SENTINEL

_PROBE = Path(__file__).with_name("probe.js").read_text()
_PANEL_CSS = re.compile(r"https://cdn\.holoviz\.org/panel/[^/]+/(dist/[\w/-]+\.css)")
_POLL_INTERVAL_SECONDS = 0.25


class Tab:
    """The probe pushes updates as console messages, so a frozen page cannot block the benchmark."""

    def __init__(self, page: Page, devtools: CDPSession) -> None:
        self.page = page
        self.devtools = devtools
        self.percent = 0
        """The percentage of a mixed Markdown reply that has been rendered."""
        self.panel_directory: Path | None = None
        self._sentinel_time: asyncio.Future[float] = asyncio.Future()
        page.on("console", self._handle_console_message)
        devtools.on("Fetch.requestPaused", self._intercept_request)

    def expect_sentinel(self) -> asyncio.Future[float]:
        """Return a future for the time at which `SENTINEL` next enters the DOM."""
        self._sentinel_time = asyncio.Future()
        return self._sentinel_time

    async def get_cpu_seconds(self) -> float:
        """Seconds that the main thread has spent on script, style, layout and paint."""
        metrics = (await self.devtools.send("Performance.getMetrics"))["metrics"]
        return float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))

    async def read_probe(self, name: str) -> float:
        return float(await self.page.evaluate(f"probe.{name}"))

    async def wait_until_idle(self) -> None:
        """Wait until the main thread is over 90% idle for two consecutive intervals, for at most 10 s."""
        idle_interval_count, deadline = 0, time.monotonic() + 10
        while idle_interval_count < 2 and time.monotonic() < deadline:
            before = await self.get_cpu_seconds()
            await asyncio.sleep(_POLL_INTERVAL_SECONDS)
            idle_interval_count = (
                idle_interval_count + 1
                if await self.get_cpu_seconds() - before < _POLL_INTERVAL_SECONDS / 10
                else 0
            )

    async def wait_until_visible(self, selector: str, count: int = 1) -> float:
        """Return the time when `count` matches are visible. Polls, as Playwright's backoff is too coarse."""
        last = self.page.locator(selector).nth(count - 1)
        while not await last.is_visible():
            await asyncio.sleep(0.01)
        return time.time()

    def _handle_console_message(self, message: ConsoleMessage) -> None:
        if message.text.startswith("PROBE"):
            update = json.loads(message.text.removeprefix("PROBE"))
            self.percent = update.get("percent", self.percent)
            if "seen" in update and not self._sentinel_time.done():
                self._sentinel_time.set_result(update["seen"])

    async def _intercept_request(self, intercepted: dict[str, Any]) -> None:
        """Block non-loopback requests. Serve Panel's CDN CSS, which it never inlines, from its package."""
        url, request = intercepted["request"]["url"], {"requestId": intercepted["requestId"]}
        with contextlib.suppress(Error):  # the page may have closed
            if urlsplit(url).hostname == "127.0.0.1":
                await self.devtools.send("Fetch.continueRequest", request)
            elif self.panel_directory and (css := _PANEL_CSS.match(url)):
                headers = {"Content-Type": "text/css", "Cache-Control": "max-age=3600"}
                response = {
                    "responseCode": 200,
                    "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
                    "body": b64encode((self.panel_directory / css[1]).read_bytes()).decode(),
                }
                await self.devtools.send("Fetch.fulfillRequest", request | response)
            else:
                await self.devtools.send("Fetch.failRequest", request | {"errorReason": "Aborted"})


@contextlib.asynccontextmanager
async def open_tab(browser: Browser, root_selector: str) -> AsyncIterator[Tab]:
    """Open a tab whose probe detects text only inside `root_selector`, unless that is empty."""
    async with await browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        await context.add_init_script(
            f"({_PROBE})({json.dumps({'sentinel': SENTINEL, 'within': root_selector})})"
        )
        page = await context.new_page()
        tab = Tab(page, await context.new_cdp_session(page))
        # Not Playwright's route(), which turns the cache off.
        await tab.devtools.send("Fetch.enable", {"patterns": [{"urlPattern": "http*"}]})
        await tab.devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        yield tab
