"""The cost meter, tested with synthetic event logs."""

import pytest
from playwright.sync_api import expect
from support.inspector import Harness, create_round_events
from support.replay_samples import create_message_events, create_run

from atlas_widgets.events.wire import create_custom_event, create_event
from atlas_widgets.testing import Usage

USAGE = Usage(1200, 1000, 300, 50)
INTERRUPT_EVENTS = [
    create_event("TOOL_CALL_START", {"title": "Book", "icon": None}, toolCallId="c", toolCallName="book"),
    create_custom_event("INTERRUPT_REQUESTED", {"toolCallId": "c", "options": []}),
]


@pytest.fixture
def meter(page, harness_url):
    return Harness(page, harness_url)


def test_the_conversation_adds_up_its_turns_until_the_history_is_replaced(meter):
    priced = create_round_events(USAGE, 0.0125, contextWindow=10_000)
    meter.load_events(create_run(*priced) + create_run(*priced, *priced))
    expect(meter.meter_button).to_have_text("Cost meter: $0.0250 3k tokens 15% of the context window 0 ms")
    meter.meter_button.click()
    for label, totals in {
        "Input": ["2,400", "3,600"],
        "Cached": ["2,000", "3,000"],
        "Output": ["600", "900"],
        "Thinking": ["100", "150"],
        "Cost": ["$0.0250", "$0.0375"],
    }.items():
        expect(meter.get_total_cells(label)).to_have_text([*totals, "–"])
    meter.load_events(create_run(create_event("MESSAGES_SNAPSHOT", messages=[]), turn=False))
    expect(meter.get_total_cells("Cost")).to_have_text(["–"] * 3)
    meter.meter_button.press("Escape")
    expect(meter.cost_panel).to_have_count(0)


def test_what_is_unknown_or_tiny_never_reads_as_zero(meter, page):
    meter.load_events(create_run(*create_round_events({"input_tokens": 3}, 0.000003)))
    expect(meter.meter_button).to_contain_text("<$0.0001 3 tokens")
    meter.load_events(create_run(*create_round_events(USAGE, 0.5), *create_round_events()))
    expect(meter.meter_button).to_contain_text("At least $0.5000")
    totals = {"usage": vars(USAGE), "usd": 2.5, "rounds": 9, "unpricedRounds": 2}
    page.evaluate("totals => { harness.allTime = totals }", totals)
    meter.meter_button.click()
    expect(meter.get_total_cells("Input")).to_have_text(["At least 1,200", "At least 1,203", "1,200"])
    expect(meter.get_total_cells("Cost")).to_have_text(
        ["At least $0.5000", "At least $0.5000", "At least $2.50"]
    )
    expect(meter.cost_panel).to_contain_text("This conversation: 1 of 3 rounds reported no usage.")
    expect(meter.cost_panel).to_contain_text("All time: 2 of 9 rounds had no price.")


def test_it_says_why_the_all_time_total_is_missing(meter, page):
    page.evaluate("harness.allTime = 'The library is locked.'")
    meter.meter_button.click()
    expect(meter.cost_panel).to_contain_text("The all-time total is unavailable. The library is locked.")


def test_the_clock_runs_only_while_the_turn_works(page, harness_url):
    page.clock.install(time=0)
    meter = Harness(page, harness_url)
    page.clock.pause_at(3600)
    started, *_, finished = create_run()

    def count_renders_per_minute():
        page.clock.run_for(1000)
        before = page.evaluate("harness.draws")
        page.clock.run_for(60_000)
        return page.evaluate("harness.draws") - before

    meter.load_events([started])
    expect(meter.meter_button).to_have_text("Cost meter: 0 s")
    page.clock.run_for(3400)
    expect(meter.meter_button).to_have_text("Cost meter: 3 s")
    meter.load_events([entry | {"timestamp": 3400} for entry in INTERRUPT_EVENTS])
    assert count_renders_per_minute() == 0
    resumed = create_custom_event("INTERRUPT_RESUMED", {"toolCallId": "c", "action": "approved"})
    meter.load_events([resumed | {"timestamp": 60_000}, finished | {"timestamp": 61_000}])
    expect(meter.meter_button).to_have_text("Cost meter: 4.4 s")
    assert count_renders_per_minute() == 0


def test_streamed_text_draws_nothing_and_is_kept_as_one_event(meter, page):
    *start_events, content = create_run(*create_message_events("m", "word "))[:3]
    meter.load_events([*start_events, content])
    render_count = page.evaluate(
        """async (json) => {
            const before = harness.draws;
            for (let count = 0; count < 999; count++) await harness.read(json);
            return harness.draws - before;
        }""",
        '[{"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": "word "}]',
    )
    assert render_count == 0
    assert page.evaluate("harness.store.log.events") == [*start_events, content | {"delta": "word " * 1000}]


@pytest.mark.parametrize("cost", [0.0125, None])
def test_it_fits_a_narrow_header_beside_five_buttons(meter, page, cost):
    page.set_viewport_size({"width": 420, "height": 600})
    meter.load_events(
        create_run(*create_round_events(USAGE, cost, contextWindow=10_000), *INTERRUPT_EVENTS)[:-1]
    )
    expect(meter.meter_button).to_contain_text("tokens")
    parts = meter.root.locator("header").locator(".atlas-model, button")
    boxes = [part.bounding_box() for part in parts.all()]
    edges = [edge for box in boxes for edge in (box["x"], box["x"] + box["width"])]
    assert (len(boxes), edges) == (7, sorted(edges))
    assert edges[-1] <= 420
    assert boxes[0]["width"] > 80
