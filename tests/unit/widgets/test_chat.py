import json
import threading

import nbformat
import pytest
from nbclient import NotebookClient
from support.agents import TIMEOUT_SECONDS, create_counting_tool, wait_until

from atlas_widgets import Agent, ApprovalRequired, AtlasChat
from atlas_widgets.testing import ScriptedModel, Usage, call


class Page:
    """A fake front end for the chat's comm transport."""

    def __init__(self, chat):
        self.chat, self.serial, self.responses, self.batches = chat, 0, [], []
        chat.send = lambda response, buffers=None: self.responses.append((response, buffers))
        chat.send_state = lambda name: self.batches.append(getattr(chat, name))

    def send_action(self, copy_count=1, **action):
        self.serial += 1
        for _ in range(copy_count):
            self.chat._receive_message(
                {"client": "c", "serial": self.serial, "action": json.dumps(action), "repeatable": False}
            )
        response, buffers = self.responses[-1]
        return json.loads(buffers[0]) if buffers else response["error"]


def create_booking_chat(*script):
    book, runs = create_counting_tool()
    chat = AtlasChat(
        Agent("a", tools=[book]), model=ScriptedModel(script or [call("book", city="Rome"), "ok"])
    )
    return chat, Page(chat), runs


def test_comm_traffic_scales_with_new_text_not_history():
    chat, page, _ = create_booking_chat("word " * 5000)
    chat.load([{"role": role, "content": "old " * 100} for role in ["user", "assistant"] * 100])
    assert len(page.send_action(type="sync", position=0)["events"][1]["messages"]) == 200
    chat.ask("Go")
    wait_until(lambda: page.batches and b"RUN_FINISHED" in page.batches[-1])
    batches = [json.loads(batch) for batch in page.batches]
    assert [batch["number"] for batch in batches] == list(range(2, len(batches) + 2))
    assert "".join(e.get("delta", "") for batch in batches for e in batch["events"]) == "Go" + "word " * 5000
    assert sum(map(len, page.batches)) < 25_000 + 1_500 + 200 * len(batches)


def test_an_action_that_is_delivered_twice_happens_once():
    chat, page, _ = create_booking_chat("Hello", "Again")
    page.send_action(copies=2, type="say", text="Hi")
    assert [turn.wait(TIMEOUT_SECONDS).text for turn in chat.turns] == ["Hello"]


def test_a_message_typed_during_an_interrupt_rejects_it_as_its_note():
    chat, page, runs = create_booking_chat()
    turn = chat.start("Go")
    turn.next_interrupt(TIMEOUT_SECONDS)
    page.send_action(type="say", text="yes, but in Oslo")
    [tool_call] = turn.wait(TIMEOUT_SECONDS).tool_calls
    assert (tool_call.status, "yes, but in Oslo" in tool_call.output, runs, chat.turns) == (
        "rejected",
        True,
        [],
        [turn],
    )


def test_an_invalid_edit_is_rejected_to_the_page():
    chat, page, runs = create_booking_chat()
    interrupt = chat.start("Go").next_interrupt(TIMEOUT_SECONDS)
    assert "nights" in page.send_action(type="approve", toolCallId=interrupt.id, edits={"nights": "two"})
    assert (chat.pending, runs) == ([interrupt], [])


def test_status_usage_and_state_can_be_observed_off_the_loop():
    chat, _, _ = create_booking_chat([call("book", city="Rome"), Usage(5, 0, 2, 0)], "ok")
    observed_values, threads = [], set()
    chat.observe(lambda change: observed_values.append(change.new), ["status", "usage", "state"])
    chat.observe(lambda _: threads.add(threading.current_thread().name), "status")
    chat.on_interrupt = lambda interrupt: interrupt.approve()
    chat.state["n"] = 1
    chat.ask("Go")
    wait_until(lambda: observed_values[-1:] == ["idle"])
    assert observed_values == [{"n": 1}, "running", Usage(5, 0, 2, 0), "waiting", "running", "idle"]
    assert (threads, {"status", "usage", "state"} & set(chat.keys)) == ({"atlas-callbacks"}, set())


def test_in_a_script_ask_raises_and_close_cancels():
    chat, _, runs = create_booking_chat()
    with pytest.raises(ApprovalRequired):
        chat.ask("Go")
    chat.close()
    assert (chat.turns[0].wait(TIMEOUT_SECONDS).finish_reason, runs) == ("CANCELLED", [])


@pytest.mark.parametrize("wait", ['chat.ask("Go")', 'await chat.start("Go")', 'chat.start("Go").wait()'])
def test_a_headless_run_neither_hangs_nor_approves(wait):
    cells = [
        """from atlas_widgets import Agent, AtlasChat, tool
from atlas_widgets.testing import ScriptedModel, call
runs = []
pay = tool(lambda: runs.append(1), name="pay", requires_approval=True)
chat = AtlasChat(Agent("a", tools=[pay]), model=ScriptedModel([call("pay")]))
chat""",
        wait,
        "print(runs, len(chat.pending))",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, allow_errors=True, timeout=60).execute()
    assert (notebook.cells[1].outputs[-1].ename, notebook.cells[2].outputs[0].text) == (
        "ApprovalRequired",
        "[] 1\n",
    )
