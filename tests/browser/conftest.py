import functools
import re
import shutil
import subprocess
import sys
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support.cards import Cards
from support.http import QuietHandler, run_server
from support.lab import Lab
from support.paths import ROOT

FLAGS = [
    *["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"],
    *["--disable-component-update", "--disable-sync", "--no-proxy-server"],
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
NOT_LOOPBACK = re.compile(r"^(?!http://127\.0\.0\.1[:/]|blob:|data:)")

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    """Module-scoped, because Playwright's event loop prevents other tests from starting their own."""
    with sync_playwright() as playwright:
        executable_path = shutil.which("chromium") or shutil.which("chromium-browser")
        if not executable_path and not Path(playwright.chromium.executable_path).exists():
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
        yield playwright.chromium.launch(executable_path=executable_path, args=FLAGS)


@pytest.fixture
def page(browser):
    """A page that aborts every non-loopback request and records its URL in `blocked`."""
    context = browser.new_context(viewport={"width": 1400, "height": 1000})
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    page = context.new_page()
    page.blocked = []
    context.route(NOT_LOOPBACK, lambda route: (page.blocked.append(route.request.url), route.abort()))
    yield page
    context.close()


@pytest.fixture
def request_recorder():
    """A loopback server that responds with 403 and records the requested paths in `paths`."""

    class RecordingHandler(QuietHandler):
        def do_GET(self):
            self.server.paths.append(self.path)
            self.send_body(403)

    with run_server(RecordingHandler) as server:
        server.paths = []
        yield server


@pytest.fixture(scope="session")
def harness_url(tmp_path_factory):
    """`harness_url("markdown", "math")` builds js/tests/markdown.tsx and `math.js`; returns the page URL."""
    site = tmp_path_factory.mktemp("harness")

    class FileHandler(QuietHandler, SimpleHTTPRequestHandler):
        pass

    with run_server(functools.partial(FileHandler, directory=site)) as server:

        @functools.cache
        def build_page(name, *chunks):
            entry = ROOT / "js" / "tests" / f"{name}.tsx"
            subprocess.run(["node", ROOT / "js" / "build.mjs", site, entry, *chunks], check=True)
            script = f'<script type="module" src="{name}.js"></script>'
            (site / f"{name}.html").write_text(f'<!doctype html><meta charset="utf-8"><body>{script}')
            return f"{server.url}/{name}.html"

        yield build_page


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab")).run_server() as running_lab:
        yield running_lab


@pytest.fixture
def notebook(lab, page):
    """`notebook(cell, ...)` opens a notebook in JupyterLab. Teardown removes its kernel and data."""
    yield functools.partial(lab.open, page)
    lab.shut_down_kernels()
    shutil.rmtree(lab.env["ATLAS_HOME"], ignore_errors=True)


@pytest.fixture
def cards(page, harness_url):
    """Yield a `Cards`, then assert that there was no uncaught error and no non-loopback request."""
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield Cards(page, harness_url("surfaces", "catalog", "charts"))
    assert (errors, page.blocked) == ([], [])
