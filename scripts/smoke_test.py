"""What a fresh install with no extras must be able to do. scripts/installs.py runs it in each one."""

import subprocess
import sys
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from atlas_widgets import Agent, AtlasChat, AtlasError, Replay, agui, assets, mcp_tools, tool, ui
from atlas_widgets.cli.demo import copy_notebooks
from atlas_widgets.testing import ScriptedModel, call
from atlas_widgets.travel import trip_planner


def approve_and_record() -> None:
    refunds = []

    @tool(requires_approval=True)
    def refund(amount: float) -> str:
        refunds.append(amount)
        return "Refunded"

    chat = AtlasChat(
        Agent("Support", tools=[refund]), model=ScriptedModel([call("refund", amount=5), "Paid"])
    )
    turn = chat.start("Refund me")
    interrupt = turn.next_interrupt(timeout=60)
    assert interrupt and not refunds
    interrupt.approve()
    assert (turn.wait(60).text, refunds) == ("Paid", [5])
    chat.show(ui.StatCard("Refunds", 1))
    for name in ("replay.jsonl", "replay.html"):
        chat.record().save(name)
    assert Replay.load("replay.jsonl").events == chat.record().events
    assert "Paid" in Path("replay.html").read_text()


def run_travel_example() -> None:
    agent = trip_planner()
    chat = AtlasChat(agent, model="demo", on_interrupt=lambda interrupt: interrupt.reject())
    assert chat.ask(agent.sample_prompts[0]).tool_calls


def check_package_files() -> None:
    package = files("atlas_widgets")
    assert Path(str(package)).is_relative_to(sys.prefix)
    assert (package / "py.typed").is_file()
    chunks = (Path(__file__).parents[1] / "js/src/entries/chunks").iterdir()
    for name in ("loader", "widget", "player", *(chunk.stem for chunk in chunks)):
        assert assets.read_script(name)
    licences = (package / "static" / "LICENSES.txt").read_text(encoding="utf-8")
    assert all(f"{library}\n\n" in licences for library in ("preact", "marked", "chart.js", "highlight.js"))
    copy_notebooks(Path("notebooks"))
    assert Path("notebooks/tour.ipynb").is_file()


def get_error_message(function: Callable[[], object]) -> str:
    try:
        function()
    except AtlasError as error:
        return str(error)
    raise AssertionError("It worked without its extra.")


def check_missing_extra_errors() -> None:
    command = Path(sys.executable).with_name("atlas-widgets")
    demo = subprocess.run([command, "demo"], capture_output=True, text=True)
    assert demo.returncode == 1 and "pip install jupyterlab" in demo.stderr, demo.stderr
    assert "pip install mcp" in get_error_message(lambda: mcp_tools("http://127.0.0.1:1/mcp"))
    assert "pip install starlette uvicorn" in get_error_message(lambda: agui.serve)


if __name__ == "__main__":
    approve_and_record()
    run_travel_example()
    check_package_files()
    check_missing_extra_errors()
