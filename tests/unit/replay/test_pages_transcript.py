import base64
import re
from typing import get_args
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from support.agents import TIMEOUT_SECONDS, create_conversation, create_counting_tool
from support.replay_samples import (
    create_hostile_log,
    create_injection_payload,
    create_message_events,
    create_run,
    get_logged_events,
    record_demo_trip,
    record_reply,
)

from atlas_widgets import ui
from atlas_widgets.errors import ProviderError
from atlas_widgets.events.payloads import CallStatus
from atlas_widgets.events.records import ToolCall
from atlas_widgets.events.wire import create_custom_event, create_event
from atlas_widgets.models.base import TextWasThought
from atlas_widgets.replay.html.calls import render_call
from atlas_widgets.replay.html.props import compute_final_state
from atlas_widgets.replay.html.transcript import render_record, render_runs
from atlas_widgets.testing import Thought, Usage, call

SVG = "{http://www.w3.org/2000/svg}"


def parse_html(markup):
    return BeautifulSoup(markup, "html.parser")


def render_text(wire):
    return parse_html(render_runs(wire)).get_text()


def render_route_svg(state):
    image = parse_html(render_record("", summary="", is_open=True, state=state)).img
    return image and ElementTree.fromstring(base64.b64decode(image["src"].split(",")[1]))


def test_the_demo_trip_reads_in_order():
    text = render_text(record_demo_trip())
    parts = ["You: Plan a weekend", "origin: Berlin", "Showed a card", "✓ Chose Sample Air", "✓ Approved"]
    indexes = [text.index(part) for part in [*parts, "TripPlanner handed off to ExperienceCurator", "Total"]]
    assert indexes == sorted(indexes)


def test_an_edit_a_note_and_an_open_interrupt():
    book, _ = create_counting_tool()
    chat = create_conversation(*[call("book", city="Rome", nights=3)] * 3, tools=[book])
    turn = chat.start("Go")
    turn.next_interrupt(TIMEOUT_SECONDS).approve(args={"city": "Rome", "nights": 2})
    turn.next_interrupt(TIMEOUT_SECONDS).reject("Too dear")
    turn.next_interrupt(TIMEOUT_SECONDS)
    page = parse_html(render_runs(get_logged_events(chat)))
    chat.close()
    edited, rejected, waiting = page.select(".atlas-record-call")
    assert edited.find("del").text == "3" and "nights: 3 2✓ Approved with edits" in edited.text
    assert "Declined" in rejected.text and "Rejected: Too dear" in rejected.text
    assert "Waiting for a decision" in waiting.text
    assert "ends before this turn did" in page.text


def test_it_holds_no_result_traceback_thinking_or_instruction():
    def look():
        return "PRIVATE result"

    def fail():
        raise RuntimeError("PRIVATE failure")

    chat = create_conversation(
        [Thought("PRIVATE thought", signature="PRIVATE signature"), call("look"), call("fail")],
        ["PRIVATE musing", TextWasThought(), "Public"],
        tools=[look, fail],
    )
    chat.load([{"role": "system", "content": "PRIVATE rule"}, {"role": "user", "content": "Earlier"}])
    chat.ask("Go")
    chat.show(ui.Text("PRIVATE card"))
    markup = render_runs(get_logged_events(chat))
    assert "PRIVATE" not in markup
    assert all(word in markup for word in ("Earlier", "Public", "Failed", "A card was shown"))


def test_a_prompt_from_a_click_shows_its_label():
    start, *rest = create_message_events("m", '{"action": "PRIVATE"}', "user")
    assert (
        render_text(create_run(start | {"metadata": {"atlas": {"shown": "Cheaper"}}}, *rest))
        == "You: Cheaper"
    )


def test_each_run_renders_independently():
    late = create_custom_event(
        "TOOL_LATE_RESULT", {"toolCallId": "c", "content": "x", "outcome": {"status": "done"}}
    )
    patch = create_event("STATE_DELTA", delta=[{"op": "remove", "path": "/a/b"}])
    assert (
        render_runs(
            create_run(late, patch, create_custom_event("SURFACE_ANSWERED", {"messageId": "s"}), turn=False)
        )
        == ""
    )
    first, second = record_reply("One"), record_reply("Two")
    assert render_runs(first + second) == render_runs(first) + render_runs(second)


@pytest.mark.parametrize(
    ("cost", "expected"),
    [(None, "cost unknown"), (0.01234, "$0.0123"), (2.5, "$2.50"), (1e-6, "under $0.0001")],
)
def test_cost_is_never_a_false_zero(cost, expected):
    wire = record_reply(["Hi", Usage(input_tokens=1200, output_tokens=30)])
    next(one for one in wire if one["type"] == "STEP_FINISHED")["metadata"]["atlas"]["cost"] = cost
    assert render_text(wire).endswith(f"1,200 tokens in, 30 out · {expected}")
    assert "tokens" not in render_text(record_reply("Hi"))


def test_nested_arguments_render_as_text_and_long_ones_are_truncated():
    text = render_text(
        record_reply(call("plan", stops=[{"day": 1, "tags": ["a", "b"]}], essay="x" * 5000), "Done")
    )
    assert f"stops: (day: 1, tags: (a, b)) · essay: {'x' * 400}…" in text


def test_a_call_is_rendered_after_a_messages_snapshot_in_its_run():
    *turn, end = record_reply(call("plan", city="Rome"), "Done")
    assert "city: Rome" in render_text([*turn, create_event("MESSAGES_SNAPSHOT", messages=[]), end])


def test_every_status_has_a_label():
    for status in get_args(CallStatus):
        assert (
            status not in parse_html(render_call(ToolCall("c", "t", status=status), "", has_card=False)).small
        )


def test_an_error_is_shown():
    chat = create_conversation(ProviderError("Out of order"))
    chat.start("Go").wait()
    assert "Error: Out of order" in render_text(get_logged_events(chat))


def test_markdown_keeps_only_absolute_links_and_no_heading():
    links = "[a](https://a.example) [b](/api/kernels) [c](javascript:x) [d](data:text/html,x) <b>e</b>"
    page = parse_html(
        render_runs(record_reply(f"# Plan\n\n{links} ![f](https://a.example/f.png)\n\n```py\n1 < 2\n```"))
    )
    assert [link["href"] for link in page("a")] == ["https://a.example"]
    assert not page(["h1", "img"]) and page.pre.text == "1 < 2\n"
    assert "<b>e</b> [Image: f]" in page.text


def test_hostile_text_stays_text():
    wire, text = create_hostile_log("http://127.0.0.1:1"), create_injection_payload("http://127.0.0.1:1")
    page = parse_html(
        render_record(render_runs(wire), summary=text, is_open=False, state=compute_final_state(wire))
    )
    assert page.summary.text == text
    assert not page(["script", "style", "iframe", "a"]) and len(page("details")) == len(page("img")) == 1
    assert not any("HOSTILE" in str(tag.attrs) for tag in page(True))
    assert {node.tag.removeprefix(SVG) for node in render_route_svg(compute_final_state(wire)).iter()} <= {
        *["svg", "pattern", "rect", "circle", "polyline", "path", "g", "text"]
    }


def test_half_a_surrogate_pair_can_be_saved():
    assert (
        render_runs(
            create_run(*create_message_events("u", "a\ud83d", "user"), *create_message_events("m", "b\ud83d"))
        )
        .encode()
        .count(b"?")
        == 2
    )


@pytest.mark.parametrize(
    "coordinates",
    [
        [(38.7, -9.1)],
        [(38.7, -9.1)] * 3,
        [(-17, 178), (-14, -171)],
        [(90, 0)],
        [(80, -170), (0, 0), (-80, 170)],
    ],
)
def test_every_pin_is_numbered_and_inside_the_image(coordinates):
    stops = [{"name": "A\x00&", "lat": lat, "lng": lng} for lat, lng in coordinates]
    pins = render_route_svg({"itinerary": {"stops": stops}}).find(f"{SVG}g")
    assert [label.text for label in pins.iter(f"{SVG}text")] == [str(n + 1) for n in range(len(coordinates))]
    centres = {(int(pin.get("cx")), int(pin.get("cy"))) for pin in pins.iter(f"{SVG}circle")}
    assert len(centres) == len(coordinates) and all(0 < x < 520 and 0 < y < 300 for x, y in centres)


def test_no_image_without_coordinates():
    assert render_route_svg({"itinerary": {"stops": [{"name": "Nowhere"}]}}) is render_route_svg(None) is None


def test_no_style_needs_a_trusted_notebook():
    wire = record_demo_trip()
    markup = render_record(render_runs(wire), summary="", is_open=True, state=compute_final_state(wire))
    assert not re.search(r"var\(|<style|<svg| data-", markup)
