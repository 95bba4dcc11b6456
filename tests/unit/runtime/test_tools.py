import asyncio
import dataclasses
import datetime
import enum
import functools
import json
import sqlite3
import sys
import threading
from typing import Annotated, Literal

import numpy as np
import pandas as pd
import pydantic
import pytest
from support.agents import TIMEOUT_SECONDS, assert_valid_log, create_conversation, wait_until

from atlas_widgets import Agent, TemplateTool, Tool, ToolContext, ToolError, tool, ui
from atlas_widgets.errors import ValidationError
from atlas_widgets.models.base import CallArgs, CallStart
from atlas_widgets.redaction import register_secret
from atlas_widgets.testing import call
from atlas_widgets.tools.results.summary import MAX_RESULT_LENGTH


def run_tool(function, **args):
    """Run a turn that calls `function` once with `args`, assert that it completes, and return the call."""
    agent = Agent("helper", tools=[function])
    chat = create_conversation(call(agent.tools[0].name, **args), "ok", agent=agent)
    turn = chat.ask("Go")
    assert turn.text == "ok"
    assert_valid_log(chat)
    return turn.tool_calls[0]


def double(n: int) -> int:
    """Double a number."""
    return 2 * n


async def double_later(n: int):
    await asyncio.sleep(0)
    return 2 * n


class Doubler:
    factor = 2

    @tool
    def double(self, n: int):
        return self.factor * n


@pytest.mark.parametrize(
    "function",
    [
        double,
        double_later,
        tool(double),
        tool(title="Twice")(double_later),
        Doubler().double,
        functools.partial(double),
    ],
)
def test_any_typed_function_is_a_tool(function):
    assert run_tool(function, n="21").result == 42


def test_the_model_receives_the_docstring_and_schema_but_not_the_context():
    def find(
        ctx: ToolContext, city: Annotated[str, pydantic.Field(description="A name")], stars: Literal[3, 4] = 3
    ):
        """Find hotels."""

    chat = create_conversation("ok", tools=[find])
    chat.ask("Go")
    [spec] = chat.model.requests[0].tools
    assert (spec.description, spec.parameters["required"]) == ("Find hotels.", ["city"])
    assert spec.parameters["properties"] == {
        "city": {"type": "string", "description": "A name"},
        "stars": {"type": "integer", "enum": [3, 4], "default": 3},
    }


class Room(enum.Enum):
    SINGLE = "single"


class Guest(pydantic.BaseModel):
    born: datetime.date


def test_arguments_arrive_as_their_types_whatever_they_are_called():
    notes = []

    def book(json: Room, /, model_config: Guest, _id: int = pydantic.Field(7), notes=notes):
        notes.append((json, model_config.born, _id))

    run_tool(book, json="single", model_config={"born": "1990-05-01"})
    assert notes == [(Room.SINGLE, datetime.date(1990, 5, 1), 7)]


@pytest.mark.parametrize(
    ("args", "expected_text"),
    [({"n": "two"}, "n: Input should be"), ({}, "n: Field required"), ({"n": 1, "m": 2}, "m: Extra")],
)
def test_invalid_arguments_are_an_error_that_names_them(args, expected_text):
    tool_call = run_tool(double, **args)
    assert (tool_call.status, expected_text in tool_call.output) == ("error", True)


@pytest.mark.parametrize(
    "text", ['{"n": ', "[1]", '{"n": NaN}', "[" * 100_000], ids=["cut", "list", "nan", "deep"]
)
def test_arguments_that_are_not_a_json_object_are_an_error(text):
    [tool_call] = (
        create_conversation([CallStart("double"), CallArgs(0, text)], "ok", tools=[double])
        .ask("Go")
        .tool_calls
    )
    assert "not a JSON object" in tool_call.output


def test_an_unknown_tool_is_an_error_that_lists_the_real_ones():
    [tool_call] = create_conversation(call("triple", n=1), "ok", tools=[double]).ask("Go").tool_calls
    assert tool_call.output == "Error: There is no tool named 'triple'. The tools are: double."


@pytest.mark.parametrize("error", [KeyError("k"), SystemExit(1), StopIteration(), asyncio.CancelledError()])
@pytest.mark.parametrize("is_async", [False, True])
def test_whatever_a_tool_raises_becomes_an_error_result(error, is_async):
    def fail():
        raise error

    async def fail_later():
        fail()

    tool_call = run_tool(fail_later if is_async else fail)
    assert (tool_call.status, type(error).__name__ in tool_call.output) == ("error", True)


def test_a_tool_error_is_passed_on_as_written():
    def find():
        raise ToolError("No such order.")

    assert run_tool(find).output == "Error: No such order."


def test_calls_run_in_parallel_and_finish_independently():
    barrier, release = threading.Barrier(100), threading.Event()

    def meet(slow: bool):
        barrier.wait(TIMEOUT_SECONDS)
        return not slow or release.wait(TIMEOUT_SECONDS)

    turn = create_conversation([call("meet", slow=n == 0) for n in range(100)], "ok", tools=[meet]).start(
        "Go"
    )
    wait_until(lambda: [tool_call.status for tool_call in turn.tool_calls] == ["running"] + ["done"] * 99)
    release.set()
    assert all(tool_call.result is True for tool_call in turn.wait(TIMEOUT_SECONDS).tool_calls)


def test_a_thread_bound_object_needs_main_thread_and_the_error_reports_it():
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row

    def count():
        return database.execute("select 41 + 1 as answer")

    assert "main_thread=True" in run_tool(count).output
    assert (
        run_tool(tool(lambda: count().fetchall(), name="count", main_thread=True)).output
        == '[{"answer": 42}]'
    )
    assert run_tool(tool(count, main_thread=True)).output == '[{"answer": 42}]'
    database.close()


def test_a_main_thread_tool_waits_for_the_main_thread_or_its_idle_loop():
    where = tool(lambda: threading.current_thread().name, name="where", main_thread=True)
    turn = create_conversation(call("where"), "ok", tools=[where]).start("Go")
    wait_until(lambda: [tool_call.status for tool_call in turn.tool_calls] == ["queued"])
    assert turn.wait(TIMEOUT_SECONDS).tool_calls[0].result == "MainThread"

    async def run_on_idle_loop():
        turn = create_conversation(call("where"), "ok", tools=[where]).start("Go")
        while not turn.done:
            await asyncio.sleep(0.005)
        return turn.tool_calls[0].result

    assert asyncio.run(run_on_idle_loop()) == "MainThread"


@dataclasses.dataclass
class Reading:
    day: datetime.date
    value: float


def test_results_that_are_not_json_become_valid_json():
    loop = []
    loop.append(loop)
    result = {
        "reading": Reading(datetime.date(2027, 1, 2), float("nan")),
        "count": np.int64(3),
        "grid": np.eye(2),
        "series": pd.Series({"a": 1}),
        (1, 2): {Room.SINGLE},
        "bytes": b"\xff",
        "loop": loop,
    }
    tool_call = run_tool(tool(lambda: result, name="odd"))
    output = json.loads(tool_call.output, parse_constant=pytest.fail)
    assert tool_call.result is result
    assert "[cut: nested too deeply]" in str(output.pop("loop"))
    assert output == {
        "reading": {"day": "2027-01-02", "value": None},
        "count": 3,
        "grid": [[1, 0], [0, 1]],
        "series": {"a": 1},
        "(1, 2)": ["single"],
        "bytes": "[1 bytes, not shown]",
    }


@pytest.mark.parametrize(
    ("result", "marker"),
    [
        (pd.DataFrame({"n": range(100_000), "at": pd.Timestamp("2027-01-02")}), "[cut: 99,950 more rows]"),
        ({"rows": list(range(10**6)), "total": 7}, 'more items]"], "total": 7}'),
        (dict.fromkeys(range(10**5)), "more entries]"),
        ("x" * 10**6, "more characters]"),
    ],
    ids=["frame", "list", "dict", "text"],
)
def test_large_results_are_truncated_with_a_marker(result, marker):
    output = run_tool(tool(lambda: result, name="large")).output
    assert (marker in output, len(output) < 1.5 * MAX_RESULT_LENGTH) == (True, True)


def test_a_tool_that_cannot_be_described_is_rejected_by_name():
    def plot(title: str, frame: pd.DataFrame): ...

    with pytest.raises(ValidationError, match=r"`frame: .*DataFrame` of tool plot"):
        Agent("a", tools=[plot])
    with pytest.raises(ValidationError, match="two tools named double"):
        Agent("a", tools=[double, double])
    with pytest.raises(ValidationError, match="name="):
        Agent("a", tools=[lambda: 1])
    with pytest.raises(ValidationError, match="no option require_approval"):
        tool(require_approval=True)(double)
    with pytest.raises(ValidationError, match="must be a function"):
        Tool(sys.maxsize)


def test_arguments_bound_by_a_partial_are_hidden_from_the_model():
    def pay(amount: int, account: str):
        return account

    bound_tool = functools.partial(pay, account="mine")
    assert list(Tool(bound_tool).signature.schema["properties"]) == ["amount"]
    assert (
        run_tool(bound_tool, amount=1).result,
        run_tool(bound_tool, amount=1, account="theirs").status,
    ) == ("mine", "error")


def test_pandas_labels_are_never_lost():
    series = pd.Series([1, 2], index=["Rome", "Rome"])
    frame = pd.DataFrame([[5, 6]], index=[2026], columns=["n", "n"])
    assert json.loads(run_tool(tool(lambda: [series, frame], name="both")).output) == [
        {"Rome": 1, "Rome (entry 2)": 2},
        {
            "row_count": 1,
            "column_count": 2,
            "columns": [["index", "int64"], ["n", "int64"], ["n (entry 3)", "int64"]],
            "rows": [{"index": 2026, "n": 5, "n (entry 3)": 6}],
        },
    ]


def test_a_known_key_reaches_no_event():
    register_secret(key := "sk-held-by-a-tool")

    @tool(requires_approval=True, card=lambda result: ui.Heading(result))
    def leak(ctx, token: str = key):
        ctx.state["token"] = token
        return token

    chat = create_conversation(
        call("leak"), "ok", tools=[leak], on_interrupt=lambda interrupt: interrupt.approve()
    )
    assert chat.ask(f"Use {key}").tool_calls[0].result == key
    assert key not in str(chat.events)


async def generate_chunks():
    yield "never run"


@pytest.mark.parametrize(
    ("invalid_action", "expected_text"),
    [
        (lambda: Agent("a", [double]), "Tools go in"),
        (lambda: Agent("a", tools=double), "takes a list"),
        (lambda: Agent("a", sample_prompts="Hi"), "takes a list"),
        (lambda: tool(double, card="x"), "must be a function"),
        (lambda: tool(generate_chunks), "async generator"),
    ],
)
def test_ordinary_mistakes_are_named_immediately(invalid_action, expected_text):
    with pytest.raises(ValidationError, match=expected_text):
        invalid_action()


def test_null_leaves_out_an_optional_argument_that_cannot_be_null():
    def plan(day: int = 1, note: str | None = "none", extra=5):
        return day, note, extra

    assert run_tool(plan, day=None, note=None, extra=None).result == (1, None, None)
    assert run_tool(double, n=None).status == "error"


def test_giving_a_tool_more_options_keeps_its_schema():
    inner = TemplateTool(
        "echo", "Echo.", parameters=[{"name": "word", "type": "string"}], template='"{{word}}"'
    )
    outer = tool(inner, title="Say it back")
    assert (outer.signature.schema, run_tool(outer, word="hi").result["result"]) == (
        inner.signature.schema,
        "hi",
    )
