"""The inspector's tabs, tested with synthetic event logs."""

import json
import re

import pytest
from playwright.sync_api import expect
from support.inspector import Harness, create_round_events
from support.replay_samples import create_hostile_log, create_message_events, create_run

from atlas_widgets.events.wire import create_custom_event, create_event

MAX_RENDERED_ROW_COUNT = 40


@pytest.fixture
def inspector(page, harness_url):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield Harness(page, harness_url)
    assert errors == []


def create_snapshot_run(value):
    return create_run(create_event("STATE_SNAPSHOT", snapshot=value), turn=False)


def create_patch_run(*operations):
    return create_run(create_event("STATE_DELTA", delta=operations), turn=False)


def test_a_hundred_thousand_events_draw_few_rows_and_can_be_searched(inspector, page):
    inspector.load_events(
        create_run(*[entry for n in range(33_333) for entry in create_message_events(f"m{n}", f"Said {n}.")])[
            :-1
        ]
    )
    inspector.open_inspector("Events")
    expect(inspector.drawer).to_contain_text("100,000 events")
    expect(inspector.rows.last).to_have_attribute("aria-posinset", "100000")
    assert inspector.rows.count() < MAX_RENDERED_ROW_COUNT

    inspector.drawer.get_by_role("listbox").evaluate("list => { list.scrollTop = list.scrollHeight / 2 }")
    expect(inspector.rows.filter(has_text="Said 16667.")).to_be_in_viewport()
    inspector.load_events(create_message_events("late", "Said late."))
    expect(inspector.drawer).to_contain_text("100,003 events")
    expect(inspector.rows.filter(has_text="Said 16667.")).to_be_in_viewport()
    assert inspector.rows.count() < MAX_RENDERED_ROW_COUNT

    inspector.drawer.get_by_label("Filter events").fill("said 31415.")
    expect(inspector.drawer.get_by_role("status")).to_have_text("1 of 100,003 events")
    inspector.rows.click()
    assert json.loads(inspector.details.locator("pre").inner_text())["messageId"] == "m31415"
    inspector.drawer.get_by_label("Filter events").fill("")
    inspector.drawer.get_by_label("Kind of event").select_option("Runs")
    expect(inspector.rows).to_contain_text(["RUN_STARTED"])
    expect(inspector.rows).to_have_count(1)


def test_a_message_that_grows_into_a_match_is_found(inspector):
    *start_events, content = create_run(*create_message_events("m", 'Say "Lis'))[:3]
    inspector.load_events([*start_events, content])
    inspector.open_inspector("Events")
    inspector.drawer.get_by_label("Filter events").fill('"lisbon"')
    expect(inspector.drawer).to_contain_text("No event matches.")
    inspector.load_events([content | {"delta": 'bon"'}])
    expect(inspector.rows).to_contain_text(['Say "Lisbon"'])


def test_only_the_last_change_is_marked_and_the_log_keeps_its_patch(inspector, page):
    inspector.open_inspector("State")
    inspector.load_events(create_snapshot_run({"stops": ["a", "c"], "budget": 8, "draft": True}))
    added = [{"op": "add", "path": "/x", "value": []}, {"op": "add", "path": "/x/-", "value": 1}]
    inspector.load_events(
        create_patch_run(*added)
        + create_patch_run(
            {"op": "add", "path": "/stops/1", "value": "b"},
            {"op": "replace", "path": "/budget", "value": 5},
            {"op": "remove", "path": "/draft"},
        )
    )
    marked = inspector.nodes.filter(has=page.locator(".atlas-chip"))
    expect(marked).to_have_text(['1"b"Added', "budget5Changedwas 8", "drafttrueRemoved"])
    assert page.evaluate("harness.store.log.events[4].delta") == added
    inspector.load_events(create_snapshot_run({"stops": ["a", "b", "c"], "budget": 5, "x": [2]}))
    expect(marked).to_have_text(["02Changedwas 1"])


def test_the_keyboard_reaches_tabs_rows_and_branches(inspector, page):
    inspector.load_events(
        create_snapshot_run({"trip": {"stop": {"name": "Belém"}}})
        + create_run(*create_round_events(), *create_round_events())
    )
    inspector.open_inspector("Waterfall")

    def press_keys(keys):
        for key in keys.split():
            page.keyboard.press(key)

    expect(inspector.rows).to_have_count(2)
    press_keys("Tab Tab ArrowDown ArrowDown")
    expect(inspector.details).to_contain_text("Round 2")
    active = inspector.drawer.get_by_role("listbox").get_attribute("aria-activedescendant")
    expect(inspector.rows.last).to_have_id(active)
    press_keys("Tab Enter")
    expect(inspector.details).to_have_count(0)
    press_keys("Shift+Tab Shift+Tab ArrowRight ArrowRight Tab Home ArrowRight ArrowRight ArrowRight")
    expect(inspector.get_detail_text("Value")).to_have_text("Belém")
    press_keys("ArrowLeft ArrowLeft")
    expect(inspector.nodes).to_have_count(2)


def test_the_graph_is_drawn_from_handoffs_when_the_log_names_no_team(inspector):
    handoff = {"toolCallId": "c", "source": "Guide", "target": "__proto__", "reason": ""}
    inspector.load_events(
        create_run(
            create_custom_event("AGENT_HANDOFF", handoff),
            create_custom_event("THEIR_OWN", None),
            create_event("RAW", event=1),
        )
    )
    inspector.open_inspector("Agents")
    expect(inspector.active_agent).to_contain_text("__proto__")
    expect(inspector.drawer.locator("[data-handoff=latest]")).to_have_count(1)
    inspector.select_tab("Events")
    inspector.drawer.get_by_label("Kind of event").select_option("Other")
    expect(inspector.rows).to_contain_text(["THEIR_OWN", "RAW"])


def test_text_from_the_log_stays_text(inspector, page, request_recorder):
    inspector.load_events(create_hostile_log(request_recorder.url))
    for tab in ("Waterfall", "Events", "State", "Agents"):
        inspector.open_inspector(tab)
        if tab != "Agents":
            listing = inspector.drawer.get_by_role("tree" if tab == "State" else "listbox")
            for key in ["Home", *["ArrowDown"] * 15]:
                listing.press(key)
                assert inspector.root.locator("img, script, style, a").count() == 0
        expect(inspector.drawer).to_contain_text(re.compile("HOSTILE.*</script>"))
    assert (inspector.root.locator("img, script, style, a").count(), request_recorder.paths) == (0, [])


def test_a_scroll_event_on_an_unmounted_list_is_ignored(inspector):
    inspector.load_events(create_snapshot_run({"a": 1}))
    inspector.open_inspector("Events")
    detached_list = inspector.drawer.get_by_role("listbox").element_handle()
    inspector.select_tab("State")
    expect(inspector.nodes).to_have_count(1)
    detached_list.dispatch_event("scroll")
