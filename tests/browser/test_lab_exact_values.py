"""Values survive the round trip from Python through JupyterLab without loss."""

import json
import pickle
from decimal import Decimal

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from atlas_widgets.utils.json_codec import dump_json, parse_json

ID = 1234567890123456789
CHAT = """
import datetime, decimal, json, pickle, queue
import pandas as pd
from atlas_widgets import *
from atlas_widgets.testing import ScriptedModel, call
"""
ROUND_TRIP = """
chat, received = AtlasChat(Agent("a")), queue.SimpleQueue()

def show(number, pickled):
    value = pickle.loads(bytes.fromhex(pickled))
    chat.load([])
    chat.state = {"whole": value, "patched": []}
    chat.patch_state([{"op": "add", "path": "/patched/-", "value": value}])
    context = {"literal": value, "whole": ui.state("/whole"), "patched": ui.state("/patched/0")}
    button = ui.Button(f"Send {number}", context=context, on_click=lambda action: received.put(action))
    chat.show(ui.Surface(button, data={"kept": [value]}))

def receive():
    action = received.get(timeout=20)
    return pickle.dumps([*action.context.values(), *action.data["kept"]]).hex()

chat
"""

# The bounds keep each value below 1e308: a larger one is infinite, which state rejects.
LONG_FRACTIONS = st.builds(
    "{}.{}e{}".format, st.integers(-(10**100), 10**100), st.integers(0, 10**40), st.integers(-350, 200)
)
SCALARS = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.integers(-(10**400), 10**400)
    | st.integers(2**53 - 2, 2**53 + 3)
    | st.floats(allow_nan=False, allow_infinity=False)
    | LONG_FRACTIONS.map(parse_json)
    | st.text(st.characters(), max_size=8)
)
# In an action's context, A2UI reads an object with only the key "path" as a binding.
KEYS = st.text(max_size=4).filter(lambda key: key != "path") | st.sampled_from(["__proto__", "17", "a/b"])
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12)


def test_any_json_value_comes_back_from_the_browser_unchanged(notebook):
    lab_page = notebook(CHAT + ROUND_TRIP)
    lab_page.run_cell(0)
    expect(lab_page.message_input).to_be_visible()
    numbers = iter(range(10_000))

    @settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(VALUES, min_size=5, max_size=10))
    @example([ID, -ID, 1e16, 1.2345678901234567e19, 5e-324, 1e-7, "\ud800", {"__proto__": {"a": None}}])
    def check_round_trip(value):
        lab_page.evaluate(f"show({(number := next(numbers))}, {pickle.dumps(value).hex()!r})")
        lab_page.chat.get_by_role("button", name=f"Send {number}").click()
        for received_value in pickle.loads(bytes.fromhex(lab_page.evaluate("receive()"))):
            assert received_value == value
            assert json.loads(dump_json(received_value), parse_float=Decimal) == json.loads(
                dump_json(value), parse_float=Decimal
            )

    check_round_trip()


def test_cards_tables_and_the_inspector_show_values_as_written(notebook):
    lab_page = notebook(
        CHAT
        + f"""
columns = {{"id": [{ID}, {ID - 1}], "pH": [7.123456, 0.000012345], "2027": [1, 2]}}
frame = pd.DataFrame(columns, index=["a", "b"])
frame["price"] = [decimal.Decimal("19.90"), decimal.Decimal("9.05")]

@tool(requires_approval=Approval(preview=lambda order: ui.StatCard("Order", order)))
def look_up(order: int, ctx: ToolContext):
    ctx.state["order"] = order
    return [{{"order": order, "mW": 1}}]

script = [call("look_up", order={ID}), "| pH | mW |\\n|---|---|\\n| 7 | 5 |"]
chat = AtlasChat(Agent("a", tools=[look_up]), model=ScriptedModel(script), height=900)
chat.show(ui.DataTable(frame))
chat"""
    )
    lab_page.run_cell(0)
    table = lab_page.chat.locator(".atlas-ui-table")
    expect(table.locator("th")).to_have_text(["index", "id", "pH", "2027", "price"])
    expect(table.locator("tbody tr").first.locator("td")).to_have_text(
        ["a", str(ID), "7.123456", "1", "19.90"]
    )
    for column in ("id", "price"):
        table.get_by_role("button", name=column, exact=True).click()
        expect(table.locator("tbody tr").first).to_contain_text("0.000012345")

    lab_page.send_message("Look it up")
    assert lab_page.chat.locator(".atlas-ui-figure").inner_text().replace(",", "") == str(ID)
    lab_page.get_button("Approve").click()
    expect(lab_page.chat.locator(".atlas-records td").first).to_have_text(str(ID))
    headings = lab_page.chat.locator(".atlas-table th")
    expect(headings).to_have_text(["order", "mW", "pH", "mW"], use_inner_text=True)
    first_letters = "cells => cells.map(cell => getComputedStyle(cell, '::first-letter').textTransform)"
    assert set(headings.evaluate_all(first_letters)) == {"none"}

    lab_page.get_button("Inspector").click()
    lab_page.chat.get_by_role("tab", name="State").click()
    expect(lab_page.chat.get_by_role("treeitem")).to_contain_text(str(ID))


def test_a_line_chart_draws_dates_to_scale(notebook):
    rows = [{"label": day, "value": 1} for day in ("2027-01-01", "2027-01-02", "2027-12-31")]
    rows[1]["value"] = 9
    lab_page = notebook(f"{CHAT}chat = AtlasChat(Agent('a'))\nchat.show(ui.LineChart({rows}))\nchat")
    lab_page.run_cell(0)
    plot = lab_page.chat.locator(".atlas-ui-plot")
    expect(plot).to_have_attribute("aria-busy", "false")
    find_peak = """canvas => {
        const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const index = data.findIndex((red, i) => i % 4 === 0 && Math.abs(data[i + 2] - red) > 80);
        return index < 0 ? 1 : (index / 4 % width) / width;
    }"""
    lab_page.wait_until(lambda: plot.locator("canvas").evaluate(find_peak) < 0.15)


def test_a_copied_interrupt_is_labelled_and_regenerating_keeps_the_cost(notebook):
    lab_page = notebook(
        CHAT
        + """
@tool(requires_approval=True)
def refund(order: int) -> str:
    return "Refunded"

class Priced(ScriptedModel):
    def price(self, usage):
        return 0.004

agent = Agent("a", tools=[refund])
original = Conversation(agent, model=ScriptedModel([call("refund", order=17)]))
original.start("Refund order 17").next_interrupt()
chat = AtlasChat(agent, model=Priced([["Done", Usage(10, 0, 5)]] * 2))
chat.load(original.record())
chat"""
    )
    lab_page.run_cell(0)
    expect(lab_page.get_card("Refund").get_by_role("note")).to_contain_text("copy from another conversation")
    lab_page.get_button("Approve").click()
    lab_page.wait_until(lambda: lab_page.evaluate("chat.status") == "idle")
    lab_page.chat.get_by_text("Refund order 17").hover()
    lab_page.get_button("Ask again").click()
    expect(lab_page.get_card("Refund")).to_have_count(0)
    lab_page.chat.get_by_title("Cost meter").click()
    expect(lab_page.chat.locator("[data-row=Cost] td")).to_have_text(["$0.0040", "At least $0.0080", "–"])
