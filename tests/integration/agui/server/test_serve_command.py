import contextlib
import os
import subprocess
import sys
import types
from pathlib import Path

import pytest
from support.agui_front_end import FrontEnd
from support.agui_verifiers import assert_verified

from atlas_widgets.cli import main

SHOP = """
from atlas_widgets import Agent, tool
from atlas_widgets.testing import ScriptedModel, call

@tool(requires_approval=True, main_thread=True)
def refund(amount: int) -> str:
    with open("refunds", "a") as ledger:
        ledger.write(f"{amount};")
    return "Refunded"

def reply(request):
    return "Done." if len(request.messages) > 1 else call("refund", amount=7)

agent = Agent("shop", tools=[refund], demo_model=ScriptedModel([reply] * 9))
count = 3

def make():
    return agent
"""


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    (tmp_path / "shop.py").write_text(SHOP)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("shop", None)


@contextlib.contextmanager
def run_serve_command(target, **environment):
    command = [Path(sys.executable).with_name("atlas-widgets"), "serve", target, "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            url, printed = (process.stdout.readline().split()[-1] for _ in range(2))
            headers = {"Authorization": f"Bearer {environment.get('ATLAS_SERVER_TOKEN', printed)}"}
            yield types.SimpleNamespace(url=url, headers=headers, printed=printed, process=process)
        finally:
            process.kill()


def test_an_approval_outlives_a_killed_process_and_runs_once():
    with run_serve_command("shop:agent") as server:
        client = FrontEnd(server)
        interrupts = client.run("Refund me").interrupts
    with run_serve_command("shop:make", ATLAS_SERVER_TOKEN="a-chosen-token") as client.server:
        assert client.server.printed == "$ATLAS_SERVER_TOKEN"
        assert client.resume(interrupts, {"approved": True}).text == "Done."
    with run_serve_command("shop:agent") as client.server:
        assert client.resume(interrupts, {"approved": True})[-1]["code"] == "invalid_resume"
        client.server.process.terminate()
        assert client.server.process.wait(20) == 0
    assert Path("refunds").read_text() == "7;"
    assert_verified(client.events)


@pytest.mark.parametrize(
    ("target", "expected_error"),
    [
        ("shop", "module:name"),
        ("shop.py:agent", "without .py"),
        ("absent:agent", "no module absent"),
        ("shop:agnet", "Its agents are: agent"),
        ("shop:count", "not an Agent"),
        ("shop:reply", "no arguments"),
    ],
)
def test_a_wrong_target_is_explained(target, expected_error):
    with pytest.raises(SystemExit, match=expected_error):
        main(["serve", target])


def test_a_missing_extra_names_its_packages():
    code = "import sys; sys.modules['uvicorn'] = None; from atlas_widgets.cli import main; main()"
    process = subprocess.run(
        [sys.executable, "-c", code, "serve", "shop:agent"], capture_output=True, text=True
    )
    assert process.stderr.endswith("python -m pip install starlette uvicorn\n")
    assert "Traceback" not in process.stderr
