"""Normalisation of logs written by Atlas: complete, truncated, excerpted and corrupt."""

import copy
import random

import pytest
from ag_ui.core import EventType
from support.agents import TIMEOUT_SECONDS, create_conversation, create_counting_tool

from atlas_widgets import Budget, Usage
from atlas_widgets.errors import ValidationError
from atlas_widgets.events.log import Log
from atlas_widgets.events.reducer import EventReducer
from atlas_widgets.events.wire import create_custom_event, create_event, get_atlas_metadata
from atlas_widgets.normalization.validation import CUSTOM_PAYLOADS
from atlas_widgets.replay.normalise import Normaliser, normalise
from atlas_widgets.replay.replay import Replay
from atlas_widgets.testing import call

START = create_event(
    "RUN_STARTED", {"turn": True, "agent": "helper"}, threadId="t", runId="r", timestamp=1000
)


@pytest.fixture
def wire(version_1):
    return Replay.load(version_1).wire


def get_event_names(events):
    return [item.get("name", item["type"]) for item in events]


def test_a_valid_log_is_emitted_unchanged_without_buffering(wire):
    before, normaliser = copy.deepcopy(wire), Normaliser()
    assert [normaliser.feed(item) for item in wire] == [[item] for item in before]
    assert normaliser.finish() == []
    assert wire == before


def test_every_event_that_the_reducer_handles_is_validated():
    handled = {name.removeprefix("_on_").upper() for name in dir(EventReducer) if name.startswith("_on_")}
    assert handled - {kind.value for kind in EventType} <= set(CUSTOM_PAYLOADS)


def test_a_turn_over_budget_and_trimmed_results_are_kept(wire):
    conversation = create_conversation([call("absent"), Usage(50, 0, 50)], budget=Budget(rounds=1))
    assert conversation.start("Go").wait(TIMEOUT_SECONDS).finish_reason == "BUDGET_EXCEEDED:rounds"
    assert normalise(log := conversation.session.log.get_events()) == log
    trimmed = create_custom_event("CONTEXT_TRIMMED", {"toolCallIds": ["call_1", "elsewhere"], "tokens": 9})
    assert normalise([*wire, START, trimmed])[-1]["value"] == {"toolCallIds": ["call_1"], "tokens": 9}


def test_an_interrupt_stays_open(read_log):
    book, _ = create_counting_tool()
    with create_conversation(call("book", city="Rome"), tools=[book]) as conversation:
        conversation.start("Book").next_interrupt(TIMEOUT_SECONDS)
        interrupted_events = conversation.session.log.get_events()
    assert normalise(interrupted_events) == interrupted_events
    assert [item.status for item in read_log(interrupted_events).reducer.calls.values()] == ["waiting"]


def test_a_log_truncated_anywhere_closes_its_step_but_not_its_run(wire, read_log):
    for length in range(1, len(wire)):
        truncated = normalise(wire[:length])
        assert truncated[:length] == wire[:length]
        added = truncated[length:]
        assert all(kind.endswith("_END") or kind == "STEP_FINISHED" for kind in get_event_names(added))
        assert get_event_names(truncated).count("STEP_STARTED") == get_event_names(truncated).count(
            "STEP_FINISHED"
        )
        assert all(
            get_atlas_metadata(item)["finishReason"] == "ERROR"
            for item in added
            if item["type"] == "STEP_FINISHED"
        )
        read_log(truncated)


def test_a_truncated_run_that_another_follows_ends_in_an_error(wire, read_log):
    interrupted_events = wire[: get_event_names(wire).index("INTERRUPT_REQUESTED") + 1]
    reducer = read_log([*interrupted_events, START]).reducer
    assert [turn.finish_reason for turn in reducer.turns] == ["ERROR", None]
    assert all(item.output and item.status != "waiting" for item in reducer.calls.values())


def test_references_to_turns_that_were_omitted_are_dropped(wire):
    later = wire[get_event_names(wire).index("ACTIVITY_DELTA") - 1 :]
    without_the_stopped_turn = [item for item in later if not item["type"].startswith("TOOL_CALL")]
    dangling_names = {"ACTIVITY_DELTA", "SURFACE_ANSWERED", "TOOL_STATUS", "TOOL_LATE_RESULT"}
    assert dangling_names < set(get_event_names(without_the_stopped_turn))
    assert not dangling_names & set(get_event_names(normalise(without_the_stopped_turn)))


def test_joined_logs_keep_both_calls_with_one_id(wire, read_log):
    turns = [item for item in wire if item["type"] != "MESSAGES_SNAPSHOT"]
    calls = read_log(turns + turns).reducer.calls
    assert calls["call_1"].output == calls["call_1-2"].output
    assert calls["call_1-2"].decision["args"]["nights"] == 2


def test_replacing_the_history_forgets_calls_and_surfaces(wire, read_log):
    assert normalise(wire + wire) == wire + wire
    answered = wire[get_event_names(wire).index("SURFACE_ANSWERED")]
    assert (
        read_log([*wire, START, create_event("MESSAGES_SNAPSHOT", messages=[]), answered]).reducer.surfaces
        == {}
    )


def test_deltas_merge_as_the_live_log_merges_them():
    deltas = [
        create_event("TEXT_MESSAGE_CONTENT", messageId="m", delta="ab", timestamp=1000 + 50 * n)
        for n in range(9)
    ]
    opening = create_event("TEXT_MESSAGE_START", messageId="m", role="user", timestamp=1000)
    events = [START, opening, *deltas, create_event("TEXT_MESSAGE_END", messageId="m", timestamp=1500)]
    log = Log()
    for item in copy.deepcopy(events):
        log.append(item)
    assert normalise(events) == log.get_events()
    assert get_atlas_metadata(log.get_events()[2]) == {"marks": [[150, 6], [300, 12]]}


def test_a_patch_that_fails_halfway_changes_nothing(read_log):
    def patch(*operations):
        return create_event("STATE_DELTA", delta=list(operations))

    add = {"op": "add", "path": "/list/-", "value": 1}
    events = [
        create_event("STATE_SNAPSHOT", snapshot={"list": []}),
        patch(add),
        patch(add, {"op": "remove", "path": "/absent"}),
        patch({"op": "replace", "path": "", "value": 5}),
        patch({"op": "test", "path": "/list", "value": [1]}, add),
    ]
    assert read_log([START, *events]).reducer.state == {"list": [1, 1]}


def test_patches_cannot_grow_the_state_without_bound():
    doubling = [{"op": "copy", "from": "/a", "path": "/a/-"}] * 40
    snapshot = create_event("STATE_SNAPSHOT", snapshot={"a": ["x" * 100_000]})
    with pytest.raises(ValidationError, match="Event 3: its patches copy more than"):
        normalise([START, snapshot, create_event("STATE_DELTA", delta=doubling)])
    deepening = [{"op": "add", "path": "/b" * depth, "value": {}} for depth in range(1, 300)]
    with pytest.raises(ValidationError, match="levels deep"):
        normalise([START, create_event("STATE_DELTA", delta=deepening)])


@pytest.mark.parametrize(
    "invalid_event",
    [
        create_custom_event("TOOL_STATUS", {"toolCallId": "c", "status": "waiting"}),
        create_custom_event("NOTICE", {"message": ["text"]}),
        create_event("STEP_STARTED", {"agent": "a", "provider": "p"}, stepName="s"),
        create_event(
            "STEP_FINISHED", {"finishReason": "", "latencyMs": 1, "usage": {"x": 1}, "cost": 0}, stepName="s"
        ),
        create_event("STATE_SNAPSHOT", snapshot=[]),
        create_event("RUN_FINISHED", threadId="t", runId="r", result="done"),
        create_event("MESSAGES_SNAPSHOT", messages=[{"id": "m", "role": "assistant"}]),
    ],
)
def test_a_wrong_payload_is_rejected(invalid_event):
    with pytest.raises(ValidationError, match=f"Event 2: {get_event_names([invalid_event])[0]} "):
        normalise([START, invalid_event])


def mutate_value(container, rng):
    key = rng.choice(list(container) if isinstance(container, dict) else range(len(container)))
    if isinstance(container[key], dict | list) and container[key] and rng.random() < 0.8:
        mutate_value(container[key], rng)
    elif rng.random() < 0.3:
        del container[key]
    else:
        container[key] = rng.choice([None, "", "call_1", -1, 0.5, True, [], {}, [{}], {"x": None}])


@pytest.mark.parametrize("foreign", [False, True])
def test_any_mutation_is_rejected_or_repaired(wire, read_log, foreign):
    rng, loaded_count = random.Random(4), 0
    if foreign:
        wire = [{key: value for key, value in item.items() if key != "metadata"} for item in wire]
    for _ in range(100):
        events = [item for item in wire if rng.random() > 0.04]
        for _ in range(rng.randrange(6)):
            events.insert(rng.randrange(len(events)), rng.choice(wire))
        index = rng.randrange(len(events))
        events[index] = copy.deepcopy(events[index])
        mutate_value(events[index], rng)
        try:
            normalise(events)
        except ValidationError:
            continue
        read_log(events)
        loaded_count += 1
    assert loaded_count > 20
