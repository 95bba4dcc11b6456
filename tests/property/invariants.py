"""Assertions that must hold for every conversation."""

import json
import re
import time

import pytest
from support.agents import assert_valid_log

from atlas_widgets import Replay
from atlas_widgets.events.records import TextPart, Usage
from atlas_widgets.events.wire import DELTA_ID_FIELDS

TIMEOUT_SECONDS = 60
# Matches the error message that the chat generates for an unexpected exception.
_UNEXPECTED_ERROR_PATTERN = re.compile(r"^(The turn failed\. )?\w+(Error|Exception|Group): ")


def wait_until_quiescent(conversation):
    """Wait until `conversation` is idle or is blocked only on user input."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not _is_quiescent(conversation):
        assert time.monotonic() < deadline, f"The conversation is stuck: {conversation.record().wire[-5:]}"
        time.sleep(0.002)


def _is_quiescent(conversation):
    log = conversation.session.log
    with log.lock:
        if any(call.status == "still_running" for call in log.reducer.calls.values()):
            return False
        if (run := conversation.queue.active) is None:
            return True
        remote_run = run.record.remote_run
        open_calls = remote_run.awaited_calls if remote_run else run.record.open_calls
        unanswered_calls = [
            call for call in open_calls if call.output is None and not (call.interrupt and call.decision)
        ]
        return bool(run.gate.pending) and {call.id for call in unanswered_calls} == {
            interrupt.id for interrupt in run.gate.pending
        }


def assert_no_unexpected_error(conversation, action_errors=()):
    errors = [str(turn.error) for turn in conversation.turns if turn.error]
    assert [
        message for message in (*errors, *action_errors) if _UNEXPECTED_ERROR_PATTERN.match(message)
    ] == []


def assert_view_matches(view, conversation):
    assert _strip_timing(_to_javascript_value(view["events"])) == _strip_timing(
        _to_javascript_value(conversation.session.log.get_events())
    )
    assert_totals_match(view, conversation)


def assert_totals_match(view, conversation):
    turns = [turn for turn in conversation.turns if turn.record.has_started]
    parts = [part for turn in turns for reply in turn.record.replies for part in reply.parts]
    assert view["calls"] == [[call.id, call.status] for turn in turns for call in turn.tool_calls]
    assert view["said"] == [part.text for part in parts if isinstance(part, TextPart)]
    assert sorted(view["waiting"]) == sorted(interrupt.id for interrupt in conversation.pending)
    assert _to_javascript_value(view["state"]) == _to_javascript_value(conversation.state)
    assert view["isRunning"] == (conversation.status != "idle")
    # The page omits a count that no round reported, and reads it as 0, as `Usage` does.
    assert [
        (reason, None if usage is None else Usage(**usage), cost) for reason, usage, cost in view["turns"]
    ] == [(turn.finish_reason, turn.usage, turn.cost and pytest.approx(turn.cost)) for turn in turns]
    assert (Usage(**view["usage"]) if view["usage"] else None) == conversation.usage


def assert_valid_and_round_trips(conversation, path, *, allow=()):
    """Assert that an idle `conversation` has a valid log, no open call, and round-trips through `path`."""
    assert_valid_log(conversation, allow=allow)
    record = conversation.record()
    record.save(path)
    assert Replay.load(path).wire == record.wire


def _to_javascript_value(value):
    """Convert `value` to JavaScript's number model: all numbers are floats, and overflow becomes null."""
    return json.loads(json.dumps(value), parse_int=lambda text: float(text) if len(text) < 310 else None)


def _strip_timing(events):
    """Strip timing data from delta events; the page does not need it for messages that it received live."""
    return [
        {key: item[key] for key in ("type", "delta", DELTA_ID_FIELDS[item["type"]])}
        if item["type"] in DELTA_ID_FIELDS
        else item
        for item in events
    ]
