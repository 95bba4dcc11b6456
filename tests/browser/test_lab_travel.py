"""The trip planner and the trip architect, end to end in JupyterLab."""

import nbformat
from playwright.sync_api import expect
from support.paths import ROOT

IMPORTS = "from atlas_widgets import AtlasChat\nfrom atlas_widgets.travel import *\n"


def test_a_weekend_is_planned_and_booked_while_a_cell_waits(notebook):
    lab_page = notebook(
        IMPORTS + "chat = AtlasChat(trip_planner(delay=1.5))\nchat",
        'turn = chat.ask("Plan a weekend in Lisbon, flying from Berlin")\nprint(turn.finish_reason)',
    )
    lab_page.run_all()
    lab_page.expect_text("Demo model")
    expect(lab_page.chat.locator(".atlas-running")).to_have_count(2)
    expect(lab_page.chat.locator(".atlas-done").nth(1)).to_contain_text("Sample data")

    lab_page.chat.get_by_role("button", name="Choose").nth(1).click()
    expect(lab_page.get_button("Approve")).to_be_visible()
    assert lab_page.get_cell_output(1) == ""
    lab_page.get_button("Approve").click()
    lab_page.expect_cell_output(1, "STOP")

    lab_page.expect_text("TripPlanner handed off to ExperienceCurator")
    assert "nothing was booked" in lab_page.chat.text_content().lower()
    expect(lab_page.chat.locator(".atlas-pin")).to_have_count(7)
    expect(lab_page.chat.locator(".atlas-pin-origin")).to_be_in_viewport()
    stops = lab_page.evaluate("[(stop.kind, round(stop.lat), round(stop.lng)) for stop in chat.map.stops]")
    assert stops[:2] == [["origin", 52, 14], ["destination", 39, -9]]
    selected_id, booking_args = lab_page.evaluate(
        "[turn.tool_calls[2].result['id'], turn.tool_calls[3].args]"
    )
    assert selected_id in booking_args.values()


def test_the_tour_runs_to_its_end(notebook, page):
    tour = nbformat.read(ROOT / "notebooks/tour.ipynb", as_version=4)
    lab_page = notebook(*(cell.source for cell in tour.cells if cell.cell_type == "code"))
    lab_page.run_all()
    waiting_turn = page.locator(".atlas-turn")
    waiting_turn.get_by_role("button", name="Choose").first.click()
    waiting_turn.get_by_role("button", name="Approve", exact=True).click()
    finish_reasons = lab_page.evaluate("[each.turns[0].finish_reason for each in (second, scripted)]")
    assert (finish_reasons, [lab_page.get_cell_output(index) for index in range(5)]) == (
        ["STOP", "STOP"],
        [""] * 5,
    )
    assert lab_page.evaluate("len(scripted.map.stops)") == 7


def test_three_days_in_lisbon_with_a_skip_a_steer_and_a_restart(notebook):
    lab_page = notebook(IMPORTS + "chat = AtlasChat(trip_architect(delay=0))\nchat")
    lab_page.run_cell(0)
    lab_page.send_message("Plan three days in Lisbon")
    proposal, pins = lab_page.chat.locator(".atlas-waiting"), lab_page.chat.locator(".atlas-pin")
    expect(proposal).to_contain_text("São Jorge Castle")
    lab_page.get_button("Skip").click()
    expect(proposal).to_contain_text("Lisbon Cathedral")
    lab_page.send_message("more local food")
    expect(proposal).to_contain_text("food", ignore_case=True)
    for stop_count in range(1, 10):
        lab_page.get_button("Add to trip").dblclick()
        expect(pins).to_have_count(stop_count)
    plan = lab_page.chat.locator(".atlas-plan")
    expect(plan.locator(".atlas-day")).to_have_text(["Day 1", "Day 2", "Day 3"])
    expect(plan).to_contain_text("approximate")
    expect(plan).not_to_contain_text("São Jorge Castle")
    plan.get_by_role("button", name="Remove").first.click()
    expect(pins).to_have_count(8)
    assert lab_page.evaluate("len(to_dataframe(chat))") == 8

    lab_page.chat.get_by_role("button", name="Start over").click()
    expect(plan).to_have_count(0)
    expect(proposal).to_have_count(0)
    lab_page.send_message("Plan a day in Lisbon")
    lab_page.get_button("Add to trip").click()
    expect(pins).to_have_count(1)
