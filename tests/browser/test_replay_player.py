"""The player, in a saved page."""

import re

import pytest
from playwright.sync_api import expect
from support.agents import TIMEOUT_SECONDS, create_conversation, create_counting_tool
from support.replay_samples import (
    PRICES,
    create_growing_route,
    create_hostile_log,
    create_injection_payload,
    create_message_events,
    create_run,
    get_logged_events,
    record_demo_trip,
    record_reply,
)

from atlas_widgets import ui
from atlas_widgets.events.wire import create_event
from atlas_widgets.replay.html.documents import render_notebook_output, render_standalone_page
from atlas_widgets.testing import call
from atlas_widgets.ui.compiler import compile_surface


class SavedReplayPage:
    def __init__(self, page, path, events, title="A trip", modules=None, form=render_standalone_page):
        path.write_text(form(events, title, modules or {}), encoding="utf-8")
        page.route(path.as_uri(), lambda route: route.continue_())
        page.goto(path.as_uri())
        self.root = (page if form is render_standalone_page else page.frame_locator("iframe")).locator(
            ".atlas-player"
        )
        self.log = self.root.get_by_role("log")
        self.position = self.root.get_by_role("slider", name="Position")

    def get_button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def seek(self, milliseconds):
        self.position.fill(str(milliseconds))


@pytest.fixture
def open_replay(page, tmp_path):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield lambda *args, **options: SavedReplayPage(page, tmp_path / "replay.html", *args, **options)
    assert (errors, page.blocked) == ([], [])


both_forms = pytest.mark.parametrize("form", [render_standalone_page, render_notebook_output])


def test_the_trip_opens_at_its_end_and_plays_from_the_start(open_replay, page):
    player = open_replay(record_demo_trip())
    plan = player.root.get_by_role("complementary", name="Itinerary")
    expect(player.log).to_contain_text("Nothing was booked")
    expect(plan.get_by_role("img", name="Map of the route")).to_be_visible()
    expect(plan.get_by_role("listitem")).to_have_count(7)
    expect(plan.get_by_role("button")).to_have_count(0)
    expect(page.locator(".atlas-record-transcript")).not_to_have_attribute("open", "")

    player.root.get_by_label("Speed").select_option("0.5")
    player.get_button("Play").press("Enter")
    expect(player.get_button("Approve")).to_be_disabled()
    expect(plan).to_contain_text("No stops on the map yet")
    player.root.get_by_label("Speed").select_option("4")
    expect(player.log).to_contain_text("Nothing was booked")
    expect(player.get_button("Play")).to_be_visible()


def test_text_keeps_its_timing_and_a_long_gap_is_shortened(open_replay):
    start, content, end = create_message_events("m", "One 🙂 two three")
    marks = {"metadata": {"atlas": {"marks": [[500, 5], [1500, 9]]}}}
    player = open_replay(
        create_run(start, content | marks, end | {"timestamp": 1500}) + create_run(timestamp=3_600_000)
    )
    expect(player.position).to_have_attribute("max", "3650")
    for time, text in [(1000, "One 🙂 two"), (200, "One 🙂"), (1700, "One 🙂 two three")]:
        player.seek(time)
        expect(player.log.locator(".atlas-markdown")).to_have_text(text)


@pytest.mark.parametrize("speed", [0.5, 4])
def test_speed_and_pause(open_replay, page, speed):
    page.clock.install(time=0)
    player = open_replay(
        [
            entry
            for n in range(10)
            for entry in create_run(*create_message_events(f"m{n}", "Hi"), timestamp=n * 2000)
        ]
    )
    player.root.get_by_label("Speed").select_option(str(speed))
    page.clock.pause_at(3600)
    player.get_button("Play").click()
    page.clock.run_for(2000)
    expect(player.position).to_have_attribute("aria-valuetext", f"0:0{2 * speed:g} of 0:20")
    player.get_button("Pause").click()
    page.clock.run_for(2000)
    expect(player.position).to_have_attribute("aria-valuetext", f"0:0{2 * speed:g} of 0:20")


def test_a_decision_is_shown_as_it_was_made(open_replay):
    book, runs = create_counting_tool()
    chat = create_conversation(call("book", city="Rome", nights=3), call("book", city="Oslo"), tools=[book])
    turn = chat.start("Go")
    turn.next_interrupt(TIMEOUT_SECONDS).approve(args={"city": "Rome", "nights": 2})
    turn.next_interrupt(TIMEOUT_SECONDS)
    player = open_replay(get_logged_events(chat))
    expect(player.log).to_contain_text("Approved with edits")
    expect(player.log.locator("del")).to_have_text("3")
    expect(player.get_button("Approve")).to_be_disabled()
    assert runs == [("Rome", 2)]
    chat.close()


def test_the_route_follows_the_scrubber_both_ways(open_replay):
    player = open_replay(create_growing_route(4))
    for count in (2, 3, 1, 4):
        player.seek(count * 1000)
        expect(player.root.get_by_role("listitem")).to_have_count(count)
        assert player.root.get_by_alt_text("Map of the route").get_attribute("src").count("circle") == count


def test_a_narrow_player_swaps_the_transcript_for_the_route(open_replay, page):
    page.set_viewport_size({"width": 420, "height": 700})
    player = open_replay(record_demo_trip())
    player.get_button("Route").click()
    expect(player.root.get_by_alt_text("Map of the route")).to_be_visible()
    expect(player.log).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") == 420


def test_a_long_log_renders_only_rows_near_the_position(open_replay):
    events = create_run(create_event("STATE_SNAPSHOT", snapshot={"seen": []}), turn=False)
    for n in range(11_200):
        change = create_event("STATE_DELTA", delta=[{"op": "add", "path": "/seen/-", "value": n}])
        events += create_run(
            *create_message_events(f"u{n}", f"Ask {n}", "user"),
            *create_message_events(f"m{n}", f"Reply {n}"),
            change,
        )
    player = open_replay(events)
    expect(player.log).to_contain_text("Reply 11199")
    player.seek(300 * 5000)
    expect(player.log.locator(".atlas-row").last).to_have_text("GuideReply 4999")
    assert len(events) > 100_000 and player.log.locator(".atlas-row").count() < 100


@both_forms
def test_every_lazy_script_and_a_users_module_run_under_the_policy(open_replay, form):
    chat = create_conversation(f"{PRICES}\n\n```python\nimport os\n```")
    chat.ask("Go")
    chat.show(ui.BarChart([{"a": "x", "b": 1}], x="a", y="b"))
    root = {"id": "root", "component": "Dial"}
    operations = compile_surface(ui.Text("x"), "dial").operations
    operations[-1]["updateComponents"]["components"] = [root]
    card = create_event(
        "ACTIVITY_SNAPSHOT",
        {"toolCallId": None, "reusable": False},
        messageId="dial",
        activityType="a2ui-surface",
        content={"a2ui_operations": operations},
    )
    module_source = """export default (element) => {
        const worker = new Worker(URL.createObjectURL(new Blob(["postMessage('From a worker')"])));
        worker.onmessage = ({ data }) => element.append(data);
    }"""
    player = open_replay(
        get_logged_events(chat) + create_run(card, turn=False), modules={"Dial": module_source}, form=form
    )
    expect(player.log).to_contain_text("Hotel $120, dinner $45, and")
    expect(player.log.locator("math")).to_have_count(1)
    expect(player.log.locator("code span span").first).to_have_text("import")
    expect(player.log).to_contain_text("From a worker")
    expect(player.log.locator("canvas")).to_have_attribute("width", re.compile(r"\d+"))


@both_forms
def test_hostile_text_stays_text(open_replay, page, request_recorder, form):
    text = create_injection_payload(request_recorder.url)
    player = open_replay(create_hostile_log(request_recorder.url), text, form=form)
    expect(player.root.locator(".atlas-title")).to_have_text(text)
    player.root.get_by_label("Speed").select_option("4")
    player.get_button("Play").click()
    expect(player.get_button("Pause")).to_be_visible()
    expect(player.get_button("Play")).to_be_visible()
    page.locator(".atlas-record-transcript > summary").click()
    expect(page.locator(".atlas-record-transcript")).to_contain_text(f"You: {text}")
    expect(player.root.locator("script, style, iframe, [onerror], [href^=javascript]")).to_have_count(0)
    assert request_recorder.paths == []
    player.log.locator(".atlas-ui-gate").click()
    expect(player.log).to_contain_text("The image is not available")
    assert request_recorder.paths == ["/card"]


def test_a_link_opens_from_the_sandbox(open_replay, page, request_recorder):
    player = open_replay(
        record_reply(f"[Timetable]({request_recorder.url}/times)"), form=render_notebook_output
    )
    with page.context.expect_page():
        player.log.get_by_role("link", name="Timetable").click()
    assert "/times" in request_recorder.paths


def test_the_policy_stops_other_scripts_and_connections(open_replay, page, request_recorder):
    expect(open_replay(record_reply("Hi")).log).to_contain_text("Hi")
    page.evaluate(
        """(url) => {
            document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = 1" }));
            return fetch(url).catch(() => {});
        }""",
        request_recorder.url,
    )
    assert (page.evaluate("window.ran"), request_recorder.paths) == (None, [])


def test_the_page_is_readable_without_scripts(browser):
    with browser.new_context(java_script_enabled=False, offline=True) as context:
        page = context.new_page()
        page.set_content(render_standalone_page(record_demo_trip(), "Lisbon", {}))
        expect(page.get_by_text("Plan a weekend in Lisbon")).to_be_in_viewport()
        expect(page.get_by_alt_text("Map of the route")).to_be_visible()
