"""Numbers, dates and tables round-trip without loss of precision."""

import collections
import datetime as dt
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pydantic
import pytest
from support import remote
from support.agents import TIMEOUT_SECONDS, create_conversation

from atlas_widgets import Conversation, Replay, ToolContext, tool, ui
from atlas_widgets.agui import RemoteAgent
from atlas_widgets.errors import ValidationError
from atlas_widgets.models import CallArgs, CallStart
from atlas_widgets.testing import call

LONG_DECIMAL = "12345678901234567.891234567890"


def get_components(surface):
    chat = create_conversation()
    chat.show(surface)
    [card] = [item for item in chat.record().wire if item["type"] == "ACTIVITY_SNAPSHOT"]
    return card["content"]["a2ui_operations"][1]["updateComponents"]["components"]


@pytest.mark.parametrize(
    "literal", [LONG_DECIMAL, "19.90", "0.00001000", "48.858370000000001", "0.1", "1234567890123456789012"]
)
def test_a_decimal_argument_has_the_digits_that_the_model_wrote(literal):
    def pay(amount: Decimal, rate: float) -> str:
        return f"{amount} {rate} {type(rate).__name__}"

    round_ = [CallStart("pay"), CallArgs(0, f'{{"amount": {literal}, "rate": 1.50}}')]
    turn = create_conversation(round_, "Done", tools=[tool(pay, requires_approval=True)]).start("Go")
    interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    assert str(interrupt.args["amount"]) == literal
    interrupt.approve()
    assert turn.wait(TIMEOUT_SECONDS).tool_calls[0].result == f"{literal} 1.5 float"


def test_an_untyped_argument_gets_a_float_for_any_way_of_writing_a_double():
    round_ = [CallStart("locate"), CallArgs(0, '{"point": {"lat": 48.858370000000001}}')]
    turn = create_conversation(
        round_, "Done", tools=[tool(lambda point: json.dumps(point), name="locate")]
    ).ask("Go")
    assert turn.tool_calls[0].result == '{"lat": 48.85837}'


def test_a_long_number_from_a_remote_agent_survives_the_log_a_file_and_the_next_run(tmp_path):
    snapshot = f'{{"type": "STATE_SNAPSHOT", "snapshot": {{"total": {LONG_DECIMAL}}}}}'
    bodies = []

    def record_body(handler):
        bodies.append(handler.server.inputs[-1])
        frames = "".join(f"data: {json.dumps(item)}\n\n" for item in remote.create_run())
        handler.send_body(200, frames.encode(), "text/event-stream")

    with remote.run_remote_server(remote.create_run(snapshot), record_body) as server:
        chat = Conversation(RemoteAgent(server.url))
        chat.ask("Go")
        chat.state["other"] = 1
        chat.ask("Again")
    chat.record().save(path := tmp_path / "chat.jsonl")
    (loaded := create_conversation()).load(Replay.load(path))
    assert chat.state["total"] == loaded.state["total"] == Decimal(LONG_DECIMAL)
    assert (f'"total":{LONG_DECIMAL}' in path.read_text(), bodies[0]["state"]["total"]) == (
        True,
        float(LONG_DECIMAL),
    )


class Order(pydantic.BaseModel):
    number: int


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (2**70 + 1, 2**70 + 1),
        (Decimal("19.90"), "19.90"),
        (dt.date(2027, 3, 5), "2027-03-05"),
        (pd.Timestamp("2027-03-05 01:02:03.123456789"), "2027-03-05T01:02:03.123456789"),
        (np.array(["2027-03-05"], dtype="datetime64[ns]"), ["2027-03-05T00:00:00.000000000"]),
        (np.float32(0.1), 0.1),
        (np.uint64(2**64 - 1), 2**64 - 1),
        (pd.Series({"alice": 40}), {"alice": 40}),
        (pd.Series([1, 2])[1:], [2]),
        (pd.Timedelta(1500), "P0DT0H0M0.0000015S"),
        (np.timedelta64(90, "m"), "PT1H30M"),
        (np.timedelta64(20, "ns"), "PT0.000000020S"),
        ({17}, [17]),
        ((1, (2,)), [1, [2]]),
        (collections.Counter("aa"), {"a": 2}),
        (Order(number=17), {"number": 17}),
    ],
    ids=repr,
)
def test_state_is_the_same_before_and_after_a_resume(value, expected):
    def store(ctx: ToolContext) -> None:
        ctx.state["nested"] = {"value": value}

    with create_conversation(call("store"), "Done", tools=[store], name="shop") as chat:
        chat.ask("Go")
        before = repr(chat.state)
    with create_conversation(name="shop") as resumed:
        assert before == repr(resumed.state) == repr({"nested": {"value": expected}})


@pytest.mark.parametrize(
    ("value", "cause"),
    [({17: 40}, r"\['paid'\]\[17\], the key is of type int"), ([1, float("nan")], r"\['paid'\]\[1\], nan")],
)
def test_state_that_cannot_be_resumed_is_rejected_with_its_path(value, cause):
    chat = create_conversation("Hello")
    chat.state = {"paid": {}, "other": 1}
    chat.state.update(paid=value, other=2)
    with pytest.raises(ValidationError, match=cause):
        chat.ask("Hi")
    assert chat.state == {"paid": {}, "other": 2}


def test_a_tool_keeps_its_set_while_another_tool_returns():
    def collect(ctx: ToolContext) -> None:
        ctx.state["counts"] = collections.defaultdict(int)
        seen = ctx.state["seen"] = {1}
        while chat.turns[0].tool_calls[1].status != "done" or "seen" not in (
            chat.session.log.reducer.state or ()
        ):
            chat.session.state.publish_changes()
        seen.add(2)

    chat = create_conversation(
        [call("collect"), call("idle")], "Done", tools=[collect, tool(lambda: None, name="idle")]
    )
    chat.ask("Go")
    assert repr(chat.state) == repr({"counts": {}, "seen": [1, 2]})


PANDAS = pd.DataFrame(
    [[2**63 - 1, 0.1, Decimal("19.90"), 7]],
    columns=["id", "pH", "price", "id"],
    index=pd.Index(["a"], name="lot"),
).astype({"pH": "float32"})
POLARS = pl.DataFrame(
    {
        "id": [2**63 - 1],
        "pH": pl.Series([0.1], dtype=pl.Float32),
        "at": pl.Series([1_000_000_001]).cast(pl.Datetime("ns")),
    }
)


@pytest.mark.parametrize(
    ("frame", "row"),
    [
        (PANDAS, {"lot": "a", "id": 2**63 - 1, "pH": 0.1, "price": "19.90", "id (entry 5)": 7}),
        (POLARS, {"id": 2**63 - 1, "pH": 0.1, "at": "1970-01-01T00:00:01.000000001"}),
        (pd.Series([3], index=["a"], name="count"), {"index": "a", "count": 3}),
    ],
    ids=["pandas", "polars", "Series"],
)
def test_a_data_table_and_a_tool_result_have_the_same_whole_rows(frame, row):
    turn = create_conversation(call("query"), "Done", tools=[tool(lambda: frame, name="query")]).ask("Go")
    assert (
        get_components(ui.DataTable(frame))[0]["rows"]
        == json.loads(turn.tool_calls[0].output)["rows"]
        == [row]
    )


def test_a_numeric_property_keeps_a_large_integer():
    [text] = get_components(ui.Text(ui.format_number(2**70 + 1)))
    [card] = get_components(ui.StatCard("Id", 2**70 + 1))
    assert (text["text"]["args"]["value"], int(card["value"])) == (2**70 + 1, 2**70 + 1)
