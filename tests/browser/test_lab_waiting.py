"""A click must reach a cell that is waiting for it, on every kernel."""

import pytest
from playwright.sync_api import expect
from support.lab import COUNTING_CHAT, Lab

KERNELS = pytest.mark.parametrize(("kernel", "major"), [("python3", "7"), ("ipykernel6", "6.31")])
VERSION = "import ipykernel; print('version', ipykernel.__version__)"
ASK = 'print(chat.ask("Book it").finish_reason, runs)'
AWAIT = 'print((await chat.start("Book it")).finish_reason, runs)'


def approve_under_run_all(lab_page):
    lab_page.run_all()
    lab_page.get_button("Approve").click()
    lab_page.expect_cell_output(1, "STOP [3]")
    lab_page.get_button("Approve").click()
    lab_page.expect_cell_output(2, "STOP [3, 3]")


@KERNELS
def test_ask_and_await_return_on_a_click_under_run_all(notebook, kernel, major):
    lab_page = notebook(COUNTING_CHAT, ASK, AWAIT, VERSION, kernel=kernel)
    approve_under_run_all(lab_page)
    lab_page.expect_cell_output(3, f"version {major}")
    assert lab_page.evaluate("runs") == [3, 3]  # the kernel has by now delivered each click a second time


def test_the_same_with_comms_over_subshells(tmp_path, page):
    settings = {"@jupyterlab/apputils-extension/kernels-settings": {"commsOverSubshells": "perCommTarget"}}
    with Lab(tmp_path, settings).run_server() as lab:
        lab_page = lab.open(page, COUNTING_CHAT, ASK, AWAIT)
        approve_under_run_all(lab_page)
        assert lab_page.evaluate(
            "[runs, len(get_ipython().kernel.shell_channel_thread.manager.list_subshell()) > 0]"
        ) == [
            [3, 3],
            True,
        ]


@KERNELS
def test_one_cell_can_show_the_chat_and_wait(notebook, kernel, major):
    lab_page = notebook(f"{COUNTING_CHAT}\ndisplay(chat)\n{ASK}", kernel=kernel)
    lab_page.run_cell(0)
    lab_page.get_button("Approve").click()
    lab_page.expect_cell_output(0, "STOP [3]")


@KERNELS
@pytest.mark.parametrize("wait", [ASK, AWAIT], ids=["ask", "await"])
def test_a_kernel_interrupt_unblocks_the_cell_and_cancels_the_turn(notebook, kernel, major, wait):
    lab_page = notebook(COUNTING_CHAT, wait, kernel=kernel)
    lab_page.run_all()
    expect(lab_page.get_button("Approve")).to_be_visible()
    lab_page.execute_command("notebook:interrupt-kernel")
    lab_page.expect_text("Stopped.")
    assert lab_page.evaluate("[chat.turns[0].finish_reason, runs]") == ["CANCELLED", []]


@KERNELS
def test_a_reload_while_a_cell_is_blocked_restores_the_interrupt(notebook, kernel, major):
    lab_page = notebook(COUNTING_CHAT, ASK, kernel=kernel)
    lab_page.run_all()
    expect(lab_page.get_button("Approve")).to_be_visible()
    lab_page.reload()
    lab_page.get_button("Approve").click()
    lab_page.expect_text("All set")
    assert lab_page.evaluate("runs") == [3]


def test_rerunning_the_cell_that_made_a_chat_cancels_its_turn(notebook):
    lab_page = notebook(COUNTING_CHAT, 'turn = chat.start("Book it")')
    lab_page.run_all()
    expect(lab_page.get_button("Approve")).to_be_visible()
    lab_page.run_cell(0)
    lab_page.expect_text("Send a message to begin")
    assert lab_page.evaluate("turn.wait(10).finish_reason") == "CANCELLED"


def test_a_main_thread_tool_runs_when_the_kernel_is_idle(notebook):
    lab_page = notebook(
        """
        import sqlite3, pathlib, time
        from atlas_widgets import Agent, AtlasChat, tool
        from atlas_widgets.testing import ScriptedModel, call
        database = sqlite3.connect(":memory:")
        count = tool(lambda: database.execute("select 6 * 7").fetchone()[0], name="count", main_thread=True)
        chat = AtlasChat(Agent("a", tools=[count]), model=ScriptedModel([call("count"), "Counted"]))
        chat
        """,
        """
        chat.start("Count")
        while not pathlib.Path("go-on").exists():
            time.sleep(0.02)
        """,
    )
    lab_page.run_all()
    expect(lab_page.get_card("Count")).to_contain_text("Waiting for the kernel")
    (lab_page.path.parent / "go-on").touch()
    expect(lab_page.get_card("Count")).to_contain_text("42")
