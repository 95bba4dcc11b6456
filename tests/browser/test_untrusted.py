"""Text from a model, a tool, a server or a file is never interpreted as markup or code in any view."""

import pytest
from playwright.sync_api import expect
from support.paths import ROOT
from support.untrusted.fields import create_markup
from support.untrusted.injection_monitor import InjectionMonitor

SCENARIO_CELL = """
import sys; sys.path.insert(0, {tests!r})
from support.untrusted import sources
scenario = sources.Scenario(sources.create_{source}_chat, {text!r}, {tiles!r})
scenario.chat"""


@pytest.mark.timeout(240)
@pytest.mark.parametrize("name", ["markup", "__proto__", "constructor"])
@pytest.mark.parametrize("source", ["local", "remote", "replay"])
def test_untrusted_text_stays_text(notebook, page, request_recorder, tmp_path, source, name):
    text = create_markup(request_recorder.url) if name == "markup" else name
    monitor = InjectionMonitor(page, request_recorder)
    scenario_cell = SCENARIO_CELL.format(
        tests=str(ROOT / "tests"), source=source, text=text, tiles=f"{request_recorder.url}/tiles"
    )
    lab_page = notebook(scenario_cell, "scenario.chat.record()")
    lab_page.run_cell(0)
    expect(lab_page.message_input).to_be_visible()
    while interrupt_count := lab_page.evaluate("scenario.advance()"):
        expect(lab_page.chat.locator(".atlas-call.atlas-waiting").nth(interrupt_count - 1)).to_be_attached()
        monitor.open_cards(lab_page.chat)
    expect(lab_page.get_button("Stop")).to_have_count(0)
    monitor.open_cards(lab_page.chat)
    expect(lab_page.chat.get_by_role("log")).to_contain_text(text)

    for stop_count in (70, 2, 1):  # large pin counts use a different rendering path
        lab_page.evaluate(f"scenario.set_stop_count({stop_count})")
        expect(lab_page.chat.locator(".atlas-pin")).to_have_count(stop_count)
        expect(lab_page.chat.locator(".atlas-pin-card").last).to_contain_text(text[:100])
    monitor.visit_inspector(lab_page.chat)

    lab_page.evaluate(f"bool(scenario.chat.save(title={text!r}))")
    lab_page.get_button("Library").click()
    saved = lab_page.chat.get_by_role("region", name="Library").get_by_role("listitem").first
    expect(saved).to_contain_text(text[:40])
    saved.get_by_role("button", name="Replay").click()
    expect(lab_page.chat.get_by_role("region", name="Replay").first).to_contain_text(text)
    monitor.expect_rendered(lab_page.chat)
    if source != "replay":  # loaded turns produce no cell record
        expect(lab_page.get_cell(0).locator(".atlas-record")).to_contain_text(text)

    if name == "markup":  # only the page around this player differs from the exported one
        lab_page.run_cell(1)
        expect(lab_page.get_cell(1).locator(".atlas-record")).to_contain_text(text)
        monitor.open_cards(lab_page.get_cell(1).frame_locator("iframe").locator(".atlas-player"))

    exported = tmp_path / "replay.html"
    lab_page.evaluate(f"scenario.chat.record().save({str(exported)!r})")
    page.route(exported.as_uri(), lambda route: route.continue_())
    page.goto(exported.as_uri())
    player = page.locator(".atlas-player")
    monitor.open_cards(player)
    expect(player.get_by_role("log")).to_contain_text(text)
    expect(player.get_by_role("img", name="Map of the route")).to_be_visible()
    player.get_by_role("button", name="Inspector").click()
    monitor.visit_inspector(player)
