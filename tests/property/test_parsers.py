"""Corrupt input either raises an `AtlasError` or is usable by all downstream code.

Property tests for think tags and templates are in `test_think_tags.py` and `test_templates.py`.
"""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.paths import ROOT

from atlas_widgets import Agent, AtlasError, Conversation, Replay, TemplateTool, ui
from atlas_widgets.errors import StorageError, ValidationError
from atlas_widgets.replay.html.transcript import render_runs

from . import invariants
from .mutation import mutate_json
from .page import reduce_events_in_store
from .seeding import create_settings
from .streams import create_surface, draw_run

pytestmark = pytest.mark.timeout(900)
RECORDED = (ROOT / "tests/unit/replay/fixtures/version-1.jsonl").read_bytes()
DEFINITION = {
    "name": "weather",
    "description": "The weather.",
    "parameters": [
        {"name": "city"},
        {"name": "days", "type": "number", "required": False, "description": "N"},
    ],
    "template": {"in {{city}}": ["{{days}}", "{{days}} days", 1.5, None]},
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("replays") / "trip.jsonl"


def to_jsonl(events):
    return "\n".join(map(json.dumps, events)).encode()


def assert_rejected_or_usable(path, data):
    path.write_bytes(data)
    try:
        replay = Replay.load(path)
    except StorageError as error:
        assert f"{path} cannot be read: line " in str(error)
        return
    replay.save(path)
    assert Replay.load(path).wire == replay.wire
    assert "<script" not in render_runs(replay.wire)
    reduce_events_in_store(replay.wire)
    with Conversation(Agent("reader")) as conversation:
        conversation.load(replay)
        conversation.cancel()
        invariants.wait_until_quiescent(conversation)
        invariants.assert_no_unexpected_error(conversation)
        invariants.assert_totals_match(reduce_events_in_store(conversation.record().wire), conversation)
        assert len(conversation.events) >= len(replay.wire)
        assert all(isinstance(turn.timeline(), list) for turn in conversation.turns)


@create_settings(150, shrinks=False)
@given(mutate_json([json.loads(line) for line in RECORDED.splitlines()], max_mutation_count=4))
def test_a_replay_with_corrupt_events(path, events):
    assert_rejected_or_usable(path, to_jsonl(events))


def test_a_history_snapshot_inside_a_turn_gets_its_own_run(path):
    assert_rejected_or_usable(path, RECORDED.replace(b'"turn":false', b'"turn":true', 1))
    events = Replay.load(path).wire
    index = [event["type"] for event in events].index("MESSAGES_SNAPSHOT")
    assert events[index - 1]["metadata"]["atlas"]["turn"] is False


def test_a_missing_token_count_is_zero(path):
    assert_rejected_or_usable(path, RECORDED.replace(b'"output_tokens":30,', b""))
    with Conversation(Agent("reader")) as conversation:
        conversation.load(Replay.load(path))
        assert (100, 0) in [
            (t.usage.input_tokens, t.usage.output_tokens) for t in conversation.turns if t.usage
        ]


def test_rounds_in_a_run_that_is_marked_as_no_turn_are_counted(path):
    assert_rejected_or_usable(path, RECORDED.replace(b'"turn":true', b'"turn":false'))
    assert any(item["metadata"]["atlas"].get("turn") for item in Replay.load(path).wire if "metadata" in item)


@create_settings(60)
@given(st.integers(0, len(RECORDED)), st.integers(0, len(RECORDED)), st.binary(max_size=3))
def test_a_replay_with_corrupt_bytes(path, start, length, inserted):
    assert_rejected_or_usable(path, RECORDED[:start] + inserted + RECORDED[start + length :])


@create_settings(100, shrinks=False)
@given(st.lists(draw_run(), min_size=1, max_size=3))
def test_a_log_from_another_agent(path, script):
    assert_rejected_or_usable(path, to_jsonl(item for run in script for item in run))


@create_settings(300)
@given(mutate_json(DEFINITION))
def test_a_corrupt_template_tool(definition):
    if definition.keys() != DEFINITION.keys():
        return  # a missing keyword argument would raise TypeError before validation
    try:
        tool = TemplateTool(**definition)
    except ValidationError as error:
        assert str(error)
        return
    assert TemplateTool(**json.loads(json.dumps(tool.definition))).definition == tool.definition
    values = {"string": "Rome", "number": 2, "boolean": True}
    result = tool(**{item["name"]: values[item["type"]] for item in tool.definition["parameters"]})
    assert "{{" not in json.dumps(result, allow_nan=False)


@create_settings(200)
@given(st.just(create_surface()) | mutate_json(create_surface()), mutate_json(create_surface()[1:]))
def test_a_corrupt_surface_and_a_corrupt_update(path, first, update):
    conversation = Conversation(Agent("shower"))
    for messages in (first, update):
        try:
            conversation.show(messages)
        except AtlasError as error:
            assert str(error)
    conversation.show(ui.Text("It goes on"))
    invariants.assert_valid_and_round_trips(conversation, path)
