import re

import pytest
from bs4 import BeautifulSoup
from support.agents import create_conversation
from support.replay_samples import (
    PRICES,
    create_growing_route,
    create_hostile_log,
    create_injection_payload,
    create_run,
    get_logged_events,
    record_demo_trip,
    record_reply,
)

from atlas_widgets import ui
from atlas_widgets.errors import ValidationError
from atlas_widgets.events.wire import create_event
from atlas_widgets.replay.html import packing
from atlas_widgets.replay.html.documents import render_notebook_output, render_standalone_page
from atlas_widgets.replay.html.packing import extract_logs
from atlas_widgets.replay.html.props import build_player_props
from atlas_widgets.replay.jsonl import dump_log
from atlas_widgets.utils.json_codec import encode_json

both_forms = pytest.mark.parametrize("form", [render_notebook_output, render_standalone_page])


def get_optional_scripts(wire):
    required_scripts = {"log", "props", "player", "inspector"}
    return set(re.findall(r"id=atlas-packed-(\w+)", render_standalone_page(wire, "", {}))) - required_scripts


def test_the_demo_trip_fits_its_budget():
    assert len(render_notebook_output(record_demo_trip(), "Lisbon", {}).encode()) < 200_000


@both_forms
def test_text_cannot_spoof_an_embedded_log(form):
    wire, title = create_hostile_log("http://127.0.0.1:1"), create_injection_payload("http://127.0.0.1:1")
    page = form(wire, title, {})
    rewritten = BeautifulSoup(page, "html.parser").prettify()
    assert extract_logs(page) == extract_logs(rewritten) == [dump_log(wire, title)]


def test_a_page_may_hold_several_logs_or_none():
    wires = [record_reply("One"), record_reply("Two")]
    assert extract_logs("".join(render_notebook_output(w, "T", {}) for w in wires)) == [
        dump_log(w, "T") for w in wires
    ]
    assert extract_logs("<p>A table</p>") == []


@pytest.mark.parametrize(
    "corrupt_text",
    [lambda t: t[:-8], lambda t: "!" + t, lambda t: t[:40] + "AAAA" + t[44:], lambda t: "", lambda t: "é"],
)
def test_a_corrupt_log_is_named(corrupt_text):
    page = render_standalone_page(record_reply("One"), "", {})
    with pytest.raises(ValidationError, match="Recording 1 in this HTML is damaged"):
        extract_logs(re.sub(r"(?<=packed-log>)[^<]+", lambda match: corrupt_text(match[0]), page))


def test_unpacking_is_bounded_over_the_whole_page(monkeypatch):
    monkeypatch.setattr(packing, "MAX_REPLAY_BYTES", 1000)
    one = packing.pack_content("log", bytes(600))
    assert extract_logs(one) == [bytes(600)]
    with pytest.raises(ValidationError, match="more than 1,000 bytes"):
        extract_logs(one * 2)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Hotel $120, dinner $45\n```\nplain\n```\n", set()),
        (PRICES, {"math"}),
        (r"So \(a\)", {"math"}),
        ("```python\nx = 1\n```", {"highlight"}),
    ],
)
def test_text_brings_only_the_scripts_that_it_needs(reply, expected):
    assert get_optional_scripts(record_reply(reply)) == expected


def test_cards_bring_only_the_scripts_that_they_need():
    chat = create_conversation()
    chat.show(ui.Text("Plain"))
    assert get_optional_scripts(get_logged_events(chat)) == {"catalog"}
    chat.show(ui.BarChart([{"a": "x", "b": 1}], x="a", y="b"))
    assert get_optional_scripts(get_logged_events(chat)) == {"catalog", "charts"}


def test_the_transcript_is_outside_the_sandbox():
    root = BeautifulSoup(render_notebook_output(record_reply("Hello"), "T", {}), "html.parser").div
    assert "atlas-record" in root["class"] and "allow-same-origin" not in root.iframe["sandbox"]
    assert "default-src 'none'" in root.iframe["srcdoc"]
    assert root.details.has_attr("open") and "Hello" in root.details.text


def test_a_route_is_drawn_at_each_change_and_grows_with_the_log():
    assert [after for after, _ in build_player_props(create_growing_route(20), "", {})["routes"]] == list(
        range(2, 22)
    )
    small, large = (
        build_player_props(create_growing_route(count), "", {})["routes"] for count in (500, 2000)
    )
    assert len(encode_json(large)) < 4 * len(encode_json(small))
    assert large[-1][0] == 2001 and ">2000</text>" in large[-1][1]


def test_a_patch_of_unrecorded_state_is_skipped():
    patch = create_event("STATE_DELTA", delta=[{"op": "remove", "path": "/itinerary/stops/3"}])
    assert build_player_props(create_run(patch), "", {})["routes"] == []
