"""Tool results and displayed output reach the model and the card intact, without kernel side effects."""

import base64
import contextlib
import io
import json
import sqlite3

import nbformat
import numpy as np
import pandas as pd
from nbclient import NotebookClient
from PIL import Image
from support.agents import create_conversation

from atlas_widgets import tool
from atlas_widgets.testing import call


def run_tool_with_result(result):
    return (
        create_conversation(call("give"), "ok", tools=[tool(lambda: result, name="give")])
        .ask("Go")
        .tool_calls[0]
    )


def test_a_join_keeps_columns_of_the_same_name():
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        rows = database.execute("select 1 as id, 2 as id").fetchall()
    assert json.loads(run_tool_with_result(rows).output) == [{"id": 1, "id (entry 2)": 2}]


def test_masked_values_are_missing_and_a_true_false_index_is_kept():
    assert json.loads(run_tool_with_result(np.ma.masked_invalid([1.0, np.nan])).output) == [1.0, None]
    rows = json.loads(run_tool_with_result(pd.DataFrame({"n": [2, 1]}, index=[False, True])).output)["rows"]
    assert [list(row.values()) for row in rows] == [[False, 2], [True, 1]]


def test_a_float_image_is_scaled_to_8_bits():
    [image] = run_tool_with_result(Image.fromarray(np.array([[0, 0.5]], dtype="f4"))).pictures
    assert Image.open(io.BytesIO(base64.b64decode(image["data"]))).convert("L").getextrema() == (0, 255)


def test_a_key_in_the_environment_is_redacted_even_if_no_model_uses_it(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-only-in-the-environment")
    assert run_tool_with_result("It is sk-only-in-the-environment").output == "It is [redacted]"


KERNEL_SOURCE = """
import contextlib, io, time
from atlas_widgets import Agent, Conversation, run_python
from atlas_widgets.testing import ScriptedModel, call

def quiet(wait: float):
    time.sleep(wait)
    with contextlib.redirect_stdout(io.StringIO()):
        time.sleep(0.3)

def chart():
    import matplotlib.pyplot as plt
    plt.plot([1, 2])

rows = iter([1, 2])
code = "display('loading', display_id=True).update('final 42'); {'rows': rows}"
both = [call("quiet", wait=0), call("quiet", wait=0.1)]
script = [both, call("chart"), call("run_python", code=code), "ok"]
agent = Agent("a", tools=[quiet, chart, run_python])
turn = Conversation(agent, model=ScriptedModel(script), on_interrupt=lambda pause: pause.approve()).ask("Go")
"""


def test_tools_leave_the_kernels_output_figures_and_iterators_as_they_were():
    check = "print(len(turn.tool_calls[2].pictures), 'final 42' in turn.tool_calls[3].output, list(rows))"
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(cell) for cell in (KERNEL_SOURCE, check)]
    )
    NotebookClient(notebook, timeout=120).execute()
    assert (notebook.cells[0].outputs, notebook.cells[1].outputs[0].text) == ([], "1 True [1, 2]\n")
