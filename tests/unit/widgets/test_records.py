import re

import nbformat
import pytest
from nbclient import NotebookClient
from support.agents import wait_until

from atlas_widgets import Agent, AtlasChat
from atlas_widgets.testing import ScriptedModel
from atlas_widgets.widgets.outputs import cell_record

CHAT = """from atlas_widgets import Agent, AtlasChat, tool
from atlas_widgets.testing import ScriptedModel, Thought, call
look = tool(lambda order: "SECRET" + "-RESULT", name="look_up", requires_approval=True)
fail = tool(lambda: 1 / 0, name="fail")
calls = [Thought("SECRET" + "-THOUGHT"), call("look_up", order=17), call("fail")]
model = ScriptedModel([calls, "First answer", "Second answer"])
chat = AtlasChat(Agent("a", tools=[look, fail]), model=model, on_interrupt=lambda p: p.approve(), {})
chat"""


def execute_cells(*cells):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, timeout=60).execute()
    return notebook, [
        "".join(out.get("data", {}).get("text/html", "") for out in cell.outputs) for cell in notebook.cells
    ]


def test_a_headless_run_saves_the_conversation_and_nothing_hidden():
    notebook, [chat_html, ask_html, hidden_html] = execute_cells(
        CHAT.format(""), 'chat.ask("One");', 'chat.ask("Two", show=False);'
    )
    assert all(
        text in chat_html for text in ("turns 1 to 2", "First answer", "Second answer", "17", "Approved")
    )
    assert ("First answer" in ask_html, "Second answer" in ask_html, hidden_html) == (True, False, "")
    assert not re.search("SECRET-|ZeroDivision", nbformat.writes(notebook))


def test_record_false_leaves_no_record():
    _, html = execute_cells(CHAT.format("record=False"), 'chat.ask("One");')
    assert html == ["", ""]


@pytest.mark.parametrize("turns", [9, 64, 600])
def test_refreshing_does_not_grow_with_the_conversation(monkeypatch, turns):
    outputs, resent_counts = {}, []

    def record_display(data, raw, display_id):
        outputs[display_id] = data.get("text/html", "")
        resent_counts.append(data.get("text/html", "").count("Answer"))

    monkeypatch.setattr(cell_record, "display", record_display)
    monkeypatch.setattr(cell_record, "update_display", record_display)
    chat = AtlasChat(Agent("a"), model=ScriptedModel(f"Answer {n}" for n in range(turns)))
    chat._outputs._cell_record.display_record()
    for _ in range(turns):
        chat.ask("Go")
    assert re.findall(r"Answer (\d+)", "".join(outputs.values())) == [str(n) for n in range(turns)]
    assert sum(resent_counts) < 16 * turns
    chat.load([])
    wait_until(lambda: not any(outputs.values()))
