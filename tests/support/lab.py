"""A real JupyterLab on loopback, and a notebook in it driven through Playwright."""

import contextlib
import json
import os
import secrets
import socket
import subprocess
import sys
import textwrap
import time
import urllib.request
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

IPYKERNEL6_DIRECTORY = Path(sys.prefix) / "ipykernel6"
PANEL = "jupyterapp.shell.currentWidget"

COUNTING_CHAT = """
from atlas_widgets import Agent, AtlasChat, tool
from atlas_widgets.testing import ScriptedModel, call
runs = []

@tool(requires_approval=True)
def book(city: str, nights: int):
    runs.append(nights)
    return f"{nights} nights"

script = [call("book", city="Rome", nights=3), "All set"] * 5
chat = AtlasChat(Agent("Concierge", tools=[book]), model=ScriptedModel(script), height=420)
chat"""


def create_reply_cell(body):
    """Return a cell that displays a chat whose model is an async generator with the source `body`."""
    indented = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    return (
        "import asyncio, threading\nfrom atlas_widgets import Agent, AtlasChat, ui\n"
        "go_on = threading.Event()\n"
        f"async def reply(messages):\n{indented}\n"
        "chat = AtlasChat(Agent('Echo'), model=reply)\nchat"
    )


class Lab:
    command = (sys.executable, "-m", "jupyterlab")

    def __init__(self, directory, settings=None):
        self.directory = directory
        self.token = secrets.token_hex(8)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        home_variables = [
            "JUPYTER_CONFIG_DIR",
            "JUPYTER_DATA_DIR",
            "JUPYTER_RUNTIME_DIR",
            "IPYTHONDIR",
            "ATLAS_HOME",
        ]
        self.env = os.environ | {name: str(directory / ".home" / name) for name in home_variables}
        self._configure(settings or {})

    def _configure(self, settings):
        config, data = Path(self.env["JUPYTER_CONFIG_DIR"]), Path(self.env["JUPYTER_DATA_DIR"])
        offline_settings = {"@jupyterlab/apputils-extension/notification": {"fetchNews": "false"}}
        files = {
            config / "jupyter_server_config.json": {
                "ServerApp": {"ip": "127.0.0.1", "port": self.port, "port_retries": 0, "allow_root": True},
                "IdentityProvider": {"token": self.token},
                "LabApp": {
                    "open_browser": False,
                    "news_url": None,
                    "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
                    "extension_manager": "readonly",
                    "expose_app_in_browser": True,
                },
            },
            data / "kernels/ipykernel6/kernel.json": {
                "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
                "display_name": "ipykernel 6",
                "language": "python",
                "env": {"PYTHONPATH": str(IPYKERNEL6_DIRECTORY)},
            },
        }
        for plugin, values in (offline_settings | settings).items():
            files[config / f"lab/user-settings/{plugin}.jupyterlab-settings"] = values
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(content))

    @contextlib.contextmanager
    def run_server(self, command=None):
        command = command or self.command
        log = self.directory / "server.log"
        with log.open("w") as output:
            server = subprocess.Popen(command, cwd=self.directory, env=self.env, stdout=output, stderr=output)
        try:
            while not self._is_listening():
                assert server.poll() is None, log.read_text()
                time.sleep(0.1)
            yield self
        finally:
            server.terminate()
            server.wait()

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def request_api(self, path, method="GET"):
        request = urllib.request.Request(f"{self.url}/api/{path}?token={self.token}", method=method)
        with urllib.request.urlopen(request) as response:
            return json.loads(response.read() or "null")

    def shut_down_kernels(self):
        for session in self.request_api("sessions"):
            self.request_api(f"sessions/{session['id']}", "DELETE")

    def write_notebook(self, cells, kernel="python3"):
        if kernel == "ipykernel6" and not IPYKERNEL6_DIRECTORY.is_dir():
            pytest.fail("ipykernel 6 is not set up. Run the tests with: python scripts/dev.py test")
        path = self.directory / f"n{secrets.token_hex(4)}.ipynb"
        notebook = nbformat.v4.new_notebook(metadata={"kernelspec": {"name": kernel, "display_name": kernel}})
        notebook.cells = [nbformat.v4.new_code_cell(textwrap.dedent(cell).strip()) for cell in cells]
        nbformat.write(notebook, path)
        return path

    def open(self, page, *cells, kernel="python3"):
        path = self.write_notebook(cells, kernel)
        page.goto(f"{self.url}/lab/workspaces/{path.stem}/tree/{path.name}?token={self.token}")
        return Notebook(page, path)


class ChatPage:
    """A page in any host, and the first chat on it."""

    def __init__(self, page, path):
        self.page = page
        self.path = path
        self.chat = page.locator(".atlas-chat").first
        self.message_input = self.chat.get_by_role("textbox", name="Message")

    def wait_until(self, predicate, describe_failure=lambda: "the condition never held"):
        deadline = time.monotonic() + 30
        while not predicate():
            assert time.monotonic() < deadline, describe_failure()
            self.page.wait_for_timeout(50)

    def send_message(self, text):
        self.message_input.fill(text)
        self.message_input.press("Enter")

    def get_button(self, name):
        return self.chat.get_by_role("button", name=name, exact=True)

    def get_card(self, title):
        return self.chat.get_by_role("article", name=title, exact=True)

    def expect_text(self, text):
        expect(self.chat).to_contain_text(text)


class Notebook(ChatPage):
    def __init__(self, page, path):
        super().__init__(page, path)
        self.wait_until_idle()
        page.evaluate("jupyterapp.shell.collapseLeft()")

    def wait_until_idle(self):
        status = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
        self.page.wait_for_function(f"{status} === 'idle'", timeout=60_000)

    def execute_command(self, name, **arguments):
        self.page.evaluate(
            "([name, args]) => void jupyterapp.commands.execute(name, args)", [name, arguments]
        )

    def run_cell(self, index):
        self.page.evaluate(f"{PANEL}.content.activeCellIndex = {index}")
        self.execute_command("notebook:run-cell")

    def run_all(self):
        self.execute_command("notebook:run-all-cells")

    def get_cell(self, index):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index)

    def get_cell_output(self, index):
        """Return the printed text and errors of cell `index`, even if it is outside the viewport."""
        outputs = self.page.evaluate(f"{PANEL}.content.widgets[{index}].model.outputs.toJSON()")
        return "".join(
            output.get("text") or f"{output.get('ename', '')}{output.get('evalue', '')}" for output in outputs
        )

    def expect_cell_output(self, index, text):
        self.wait_until(
            lambda: text in self.get_cell_output(index),
            lambda: f"cell {index} printed {self.get_cell_output(index)!r}",
        )

    def evaluate(self, expression):
        """Evaluate `expression` in the kernel and return its value, transferred as JSON."""
        script = f"""async (code) => {{
            const {{ kernel }} = {PANEL}.sessionContext.session;
            const request = {{ code: "", silent: true, user_expressions: {{ code }} }};
            for (;;) {{  // the kernel aborts requests for a moment after a cell has failed
                const {{ content }} = await kernel.requestExecute(request).done;
                if (content.status !== "aborted") return content.user_expressions.code;
            }}
        }}"""
        result = self.page.evaluate(script, f"__import__('json').dumps({expression}).encode().hex()")
        assert result["status"] == "ok", result
        return json.loads(bytes.fromhex(result["data"]["text/plain"].strip("'")))

    def save(self):
        self.page.evaluate(f"{PANEL}.context.save()")

    def reload(self):
        self.save()
        self.page.reload()
