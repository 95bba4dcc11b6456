import dataclasses
import json
import threading

import matplotlib
import numpy as np
import pandas as pd
import PIL.Image
import polars as pl
import pytest
from IPython.display import HTML, SVG, Latex, Markdown
from support.agents import assert_valid_log, create_conversation, serialize_events

from atlas_widgets import tool, ui
from atlas_widgets.testing import call
from atlas_widgets.tools.results.reprs import MAX_HTML_LENGTH
from atlas_widgets.tools.results.summary import MAX_RESULT_LENGTH


def run_tool(function, **options):
    """Run `function` as a tool; return the call, its result metadata and the names of its images."""
    chat = create_conversation(call("get"), "ok", tools=[tool(function, name="get", **options)])
    (tool_call,) = chat.ask("go").tool_calls
    assert_valid_log(chat)
    events = serialize_events(chat)
    (outcome,) = [e["metadata"]["atlas"] for e in events if e["type"] == "TOOL_CALL_RESULT"]
    names = [p["name"] for e in events if e.get("name") == "PICTURES" for p in e["value"]["pictures"]]
    return tool_call, outcome, names


@pytest.fixture
def plt():
    matplotlib.use("agg")
    import matplotlib.pyplot as plt

    yield plt
    plt.close("all")


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize(("rows", "columns"), [(1_000_000, 3), (60, 5_000)])
def test_a_large_frame_is_summarized_with_truncation_marked(library, rows, columns):
    frame = library.DataFrame(np.ones((rows, columns)))
    tool_call, outcome, _ = run_tool(lambda: frame)
    summary = json.loads(tool_call.output)
    assert tool_call.result is frame and "html" not in outcome
    assert len(tool_call.output) < 1.2 * MAX_RESULT_LENGTH
    assert (summary["row_count"], summary["column_count"]) == (rows, columns)
    assert summary["columns"][0][1].lower() == "float64"
    assert f"{rows - len(summary['rows']):,} more rows" in summary["note"]
    assert ("4,960 more columns" in summary["note"]) == (columns == 5_000)


@pytest.mark.parametrize("series", [pd.Series([2, 1], name="n"), pl.Series("n", [2, 1])])
def test_a_series_is_a_table(series):
    assert json.loads(run_tool(lambda: series)[0].output)["rows"] == [{"n": 2}, {"n": 1}]


@pytest.mark.parametrize(
    ("inspect_frame", "expected_text"),
    [
        (lambda frame: frame.dtypes, '"int64"'),
        (lambda frame: frame.groupby("n"), '"n": 7'),
        (type, "DataFrame"),
    ],
)
def test_the_usual_ways_to_look_at_a_frame_can_be_shown(inspect_frame, expected_text):
    tool_call = run_tool(lambda: inspect_frame(pd.DataFrame({"n": [7]})))[0]
    assert tool_call.status == "done" and expected_text in tool_call.output


def test_a_lazy_frame_is_not_evaluated():
    lazy = pl.LazyFrame({"a": ["x"]}).select(pl.col("a").cast(int))
    assert run_tool(lambda: lazy)[0].status == "done"


def test_figures_and_images_are_images(plt):
    def plot_axes():
        return pd.Series([1, 2]).plot(title="Sales")

    tool_call, _, names = run_tool(plot_axes)
    assert names == ["Sales"] and "Sales" in tool_call.output and tool_call.result.get_title() == "Sales"
    assert plt.get_fignums() == []
    assert run_tool(lambda: PIL.Image.new("RGB", (4, 4)))[2] == ["Image"]


def test_parallel_calls_and_the_cell_each_keep_their_own_figures(plt):
    cell_figure, barrier = plt.figure(), threading.Barrier(2, timeout=20)

    def draw(title: str):
        plt.title(title)
        barrier.wait()
        return plt.gca().get_title()

    chat = create_conversation([call("draw", title="a"), call("draw", title="b")], "ok", tools=[draw])
    assert [tool_call.result for tool_call in chat.ask("go").tool_calls] == ["a", "b"]
    assert sum(event.get("name") == "PICTURES" for event in serialize_events(chat)) == 2
    assert plt.gcf() is cell_figure and not cell_figure.axes


class Bundled:
    def _repr_mimebundle_(self, include, exclude):
        return {"text/html": "<i>x</i>", "text/plain": "plain x"}, {}


@pytest.mark.parametrize(
    ("value", "markup", "expected_text"),
    [
        (HTML("<b>x</b>"), "<b>x</b>", "<b>x</b>"),
        (Markdown("a < *b*"), "<div data-markdown>a &lt; *b*</div>", "a < *b*"),
        (Latex("x^2"), "$$x^2$$", "x^2"),
        (SVG("<svg/>"), "data:image/svg+xml;base64,", "<svg/>"),
        (Bundled(), "<i>x</i>", "plain x"),
    ],
)
def test_other_objects_use_their_own_repr(value, markup, expected_text):
    tool_call, outcome, _ = run_tool(lambda: value)
    assert markup in outcome["html"] and tool_call.output == expected_text and tool_call.result is value


def test_a_repr_is_bounded_and_a_broken_one_is_no_failure():
    class Broken:
        def _repr_html_(self):
            raise RuntimeError

    tool_call, outcome, _ = run_tool(lambda: HTML("x" * 5_000_000))
    assert (
        len(outcome["html"]) < MAX_HTML_LENGTH + 100
        and "[cut:" in outcome["html"]
        and "[cut:" in tool_call.output
    )
    assert run_tool(lambda: Broken())[0].status == "done"


def test_fields_and_a_card_come_before_a_repr():
    @dataclasses.dataclass
    class Order:
        number: int

        def _repr_html_(self):
            return "<b>no</b>"

    assert run_tool(lambda: Order(1))[1] == {"status": "done", "isJson": True}
    assert "html" not in run_tool(lambda: HTML("<b>x</b>"), card=lambda _: ui.Heading("Mine"))[1]
