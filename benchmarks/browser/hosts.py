"""Chat hosts: JupyterLab, marimo, or a script with its own server."""

import json
import textwrap
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from .server import Server
from .tab import Tab

_KERNEL_STATUS = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
_RUN_CELL = """(index) => {
    jupyterapp.shell.currentWidget.content.activeCellIndex = index;
    jupyterapp.commands.execute("notebook:run-cell");
}"""


@dataclass
class Host(ABC):
    cells: dict[str, str]
    directory: Path
    server: Server
    tab: Tab

    @abstractmethod
    async def open(self) -> None:
        """Prepare the host to run cells."""

    @abstractmethod
    async def run(self, cell: str) -> None:
        """Start the cell, without waiting for it."""

    async def close(self) -> None:
        self.server.stop()

    def read_mark(self, name: str) -> float:
        """Return the time at which the code under test called `feed.write_mark(name)`."""
        return float((self.directory / name).read_text())


class Lab(Host):
    """The server starts slowly, so trials reuse it, each in a subdirectory of its root directory."""

    async def open(self) -> None:
        self._write_notebook()
        server, name = self.server, self.directory.name
        if not server.is_running:
            self._configure()
            await server.start("-m", "jupyterlab", "--no-browser")
        await self.tab.page.goto(
            f"{server.url}/lab/workspaces/{name}/tree/{name}/bench.ipynb?token={server.token}"
        )
        await self.tab.page.wait_for_function(f"{_KERNEL_STATUS} === 'idle'", timeout=0)
        await self.tab.page.evaluate("jupyterapp.allPluginsActivated")

    async def run(self, cell: str) -> None:
        await self.tab.page.evaluate(_RUN_CELL, list(self.cells).index(cell))

    async def close(self) -> None:
        api, address, token = self.tab.page.request, f"{self.server.url}/api/sessions", self.server.token
        for session in await (await api.get(address, params={"token": token})).json():
            await api.delete(f"{address}/{session['id']}", params={"token": token})

    def _write_notebook(self) -> None:
        cell_defaults: dict[str, object] = {"cell_type": "code", "outputs": [], "execution_count": None}
        hidden = {"metadata": {"jupyter": {"source_hidden": True}}}
        notebook = {
            "cells": [
                {**cell_defaults, **hidden, "id": name, "source": code} for name, code in self.cells.items()
            ],
            "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
            "nbformat": 4,
            "nbformat_minor": 5,
        }
        (self.directory / "bench.ipynb").write_text(json.dumps(notebook))

    def _configure(self) -> None:
        config = {
            "ServerApp": {"ip": "127.0.0.1", "port": self.server.port, "port_retries": 0, "allow_root": True},
            "IdentityProvider": {"token": self.server.token},
            "LabApp": {
                "news_url": None,
                "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
                "extension_manager": "readonly",
                "expose_app_in_browser": True,
            },
        }
        config_directory = Path(self.server.env["JUPYTER_CONFIG_DIR"])
        notification_settings = (
            config_directory
            / "lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"
        )
        notification_settings.parent.mkdir(parents=True, exist_ok=True)
        notification_settings.write_text(json.dumps({"fetchNews": "false", "checkForUpdates": False}))
        (config_directory / "jupyter_server_config.json").write_text(json.dumps(config))


class Marimo(Host):
    async def open(self) -> None:
        bodies = (textwrap.indent(code, "    ") for code in self.cells.values())
        cells = [f"@app.cell\ndef _():\n{body}\n    return\n" for body in bodies]
        (self.directory / "bench.py").write_text("\n".join(["import marimo\napp = marimo.App()\n", *cells]))
        (self.directory / ".marimo.toml").write_text("[runtime]\nauto_instantiate = false\n")
        flags = ["--headless", "--skip-update-check", "--no-sandbox", "--token-password", self.server.token]
        await self.server.start("-m", "marimo", "edit", "bench.py", "--port", str(self.server.port), *flags)
        await self.tab.page.goto(f"{self.server.url}/?access_token={self.server.token}")
        await self.tab.wait_until_visible(".marimo-cell [data-testid=run-button]:enabled")

    async def run(self, cell: str) -> None:
        cell_element = self.tab.page.locator(".marimo-cell").nth(list(self.cells).index(cell))
        await cell_element.get_by_test_id("run-button").first.dispatch_event("click")


class Script(Host):
    """The cell named "chat" is the whole app. It has a button named History."""

    async def open(self) -> None:
        (self.directory / "app.py").write_text(self.cells["chat"])

    async def run(self, cell: str) -> None:
        if cell == "history":
            await self.tab.page.get_by_role("button", name="History", exact=True).dispatch_event("click")
        else:
            await self.server.start("app.py", str(self.server.port))
            await self.tab.page.goto(self.server.url, wait_until="commit")
