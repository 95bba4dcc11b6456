"""The cost meter and the inspector, in JupyterLab and in a saved replay."""

import re

import pytest
from playwright.sync_api import expect
from support.inspector import InspectorPage, PricedModel
from support.replay_samples import get_logged_events

from atlas_widgets import Agent, Conversation
from atlas_widgets.replay.html.documents import render_notebook_output, render_standalone_page
from atlas_widgets.testing import Usage, call

IMPORTS = """
from atlas_widgets import Agent, AtlasChat, Budget, tool
from atlas_widgets.testing import ScriptedModel, Usage, call
"""

OVER_BUDGET = f"""{IMPORTS}
class Priced(ScriptedModel):
    counts_for_all_time = True
    def price(self, usage):
        return (usage.input_tokens + usage.output_tokens) / 100_000
    def context_window(self):
        return 10_000

def look():
    return "Sunny"

script = [
    [call("look"), Usage(300, 0, 100, 0)],
    [call("look"), Usage(500, 300, 500, 20)],
    ["Pack light", Usage(800, 700, 100, 0)],
]
chat = AtlasChat(Agent("Guide", tools=[look]), model=Priced(script), budget=Budget(tokens=1200), height=360)
chat"""

TEAM = f"""{IMPORTS}
def weather(city: str):
    raise KeyError(city)

@tool(requires_approval=True)
def book(nights: int):
    chat.state["nights"] = nights

script = [call("weather", city="Rome"), call("handoff_to", agent="Desk", reason="To book"),
          call("book", nights=3), "All set"]
agent = Agent("Guide", tools=[weather], handoffs=[Agent("Desk", tools=[book]), Agent("Spa")])
model = ScriptedModel([[step, Usage(90, 0, 10, 0)] for step in script])
chat = AtlasChat(agent, model=model, inspector=True, height=360)
chat.state = {{"city": "Rome", "nights": 1}}
chat"""


def test_a_budget_stops_a_turn_whose_round_is_in_the_waterfall_and_continue_resumes(notebook):
    lab_page = notebook(OVER_BUDGET)
    lab_page.run_cell(0)
    inspector = InspectorPage(lab_page.chat)
    lab_page.send_message("What do I pack?")
    expect(lab_page.chat.get_by_role("alert")).to_contain_text(
        "reached its budget of 1,200 tokens. It used 1,400"
    )
    expect(inspector.meter_button).to_contain_text("$0.0140 1.4k tokens 10%")

    lab_page.get_button("Inspector").click()
    expect(inspector.drawer).to_contain_text("Reached its token budget")
    names = [row["name"] for row in lab_page.evaluate("chat.turns[0].timeline()")]
    expect(inspector.rows.locator("b")).to_have_text(names)
    second = inspector.rows.filter(has_text="Round 2")
    expect(second).to_contain_text(re.compile(r"model.*1k tokens.*\$0\.0100"))
    second.click()
    expect(inspector.details).to_contain_text("500 input, 300 cached, 500 output, 20 thinking")

    lab_page.get_button("Continue").click()
    lab_page.expect_text("Pack light")
    expect(inspector.rows).to_have_count(1)
    inspector.drawer.get_by_label("Turn", exact=True).select_option(label="Turn 1: What do I pack?")
    expect(inspector.rows.locator("b")).to_have_text(names)
    inspector.meter_button.click()
    expect(inspector.get_total_cells("Cost")).to_have_text(["$0.0090", "$0.0230", "$0.0230"])


def test_each_tab_follows_a_turn_as_it_runs(notebook):
    lab_page = notebook(TEAM)
    lab_page.run_cell(0)
    inspector = InspectorPage(lab_page.chat)
    inspector.select_tab("Agents")
    lab_page.send_message("Book Rome")
    expect(inspector.active_agent).to_have_text("DeskWaiting for you")
    expect(inspector.drawer.get_by_role("region", name="Agent graph").get_by_role("listitem")).to_have_count(
        3
    )
    expect(inspector.drawer.locator("[data-handoff=latest]")).to_have_count(1)
    expect(inspector.drawer.get_by_role("region", name="Handoffs")).to_contain_text("To book")
    expect(inspector.meter_button).to_contain_text("Cost unknown 300 tokens")
    expect(inspector.meter_button).not_to_contain_text("$")

    inspector.select_tab("Waterfall")
    expect(inspector.rows.last).to_contain_text("Wait for bookWaiting")
    inspector.rows.filter(has_text="weather").click()
    expect(inspector.get_detail_text("Traceback")).to_contain_text("raise KeyError(city)")
    expect(inspector.get_detail_text("Arguments")).to_contain_text('"city": "Rome"')

    inspector.select_tab("State")
    lab_page.get_button("Approve").click()
    expect(inspector.nodes).to_have_text(['city"Rome"', "nights3Changedwas 1"])
    lab_page.expect_text("All set")
    inspector.select_tab("Events")
    expect(inspector.drawer).to_contain_text(f"{lab_page.evaluate('len(chat.events)')} events")
    expect(inspector.rows.last).to_contain_text("RUN_FINISHED")


@pytest.mark.parametrize("form", [render_standalone_page, render_notebook_output])
def test_a_saved_replay_has_both_and_they_follow_its_position(page, tmp_path, form):
    def count():
        chat.state["count"] = chat.state.get("count", 0) + 1

    step = [call("count"), Usage(1000, 0, 100, 0)]
    chat = Conversation(Agent("Guide", tools=[count]), model=PricedModel([step, step, ["Two", step[1]]]))
    chat.ask("Count")
    path = tmp_path / "replay.html"
    path.write_text(form(get_logged_events(chat), "Counting", {}), encoding="utf-8")
    page.route(path.as_uri(), lambda route: route.continue_())
    page.goto(path.as_uri())
    inspector = InspectorPage(
        (page if form is render_standalone_page else page.frame_locator("iframe")).locator(".atlas-player")
    )

    inspector.meter_button.click()
    expect(inspector.get_total_cells("Cost")).to_have_text(["$0.0060", "$0.0060"])
    inspector.root.get_by_role("button", name="Inspector").click()
    expect(inspector.rows).to_have_count(5)
    inspector.select_tab("State")
    expect(inspector.nodes).to_have_text(["count2Changedwas 1"])
    inspector.root.get_by_role("slider", name="Position").fill("0")
    expect(inspector.drawer).to_contain_text("The shared state is empty.")
    expect(inspector.meter_button).not_to_contain_text("$")
    assert page.blocked == []
