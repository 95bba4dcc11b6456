"""Loads a recording into a conversation, and closes the calls that it left unfinished."""

import itertools
from collections.abc import Iterable

from ...events.log import Log
from ...events.records import ToolCall, TurnRecord
from ...events.wire import Event, create_event, get_atlas_metadata
from ...utils.json_codec import parse_json
from ..session import Session
from . import results
from .call_run import log_result
lazy from ...replay.normalise import normalise


def append_recording(session: Session, recorded: Iterable[Event]) -> None:
    """Make the recording the conversation's history and state. The caller holds the log's lock."""
    log = session.log
    if session.state.current or log.reducer.state:
        session.state.replace({})
    if log.position:
        with log.ensure_open_run():
            log.append(create_event("MESSAGES_SNAPSHOT", messages=[]))
    for recorded_event in recorded:
        log.append(
            recorded_event | {"threadId": log.thread_id}
            if "threadId" in recorded_event
            else dict(recorded_event)
        )
        if recorded_event["type"] == "TOOL_CALL_RESULT":
            log.reducer.calls[recorded_event["toolCallId"]].result = parse_logged_result(recorded_event)
    session.state.restore_from_log()
    session.surfaces.restore_from_log()


def close_open_streams(log: Log, turn: TurnRecord) -> None:
    """End the messages, arguments and round that `turn` has open, as loading its events would."""
    logged = log.get_events(turn.start)
    end_events = itertools.takewhile(_is_stream_end, reversed(normalise(logged)))
    already_logged = list(itertools.takewhile(_is_stream_end, reversed(logged)))
    for end_event in list(end_events)[::-1][len(already_logged) :]:
        log.append(end_event)


def _is_stream_end(logged: Event) -> bool:
    return bool(logged["type"].endswith("_END") or logged["type"] == "STEP_FINISHED")


def close_unfinished_calls(session: Session, turn: TurnRecord | None) -> bool:
    """Close every unfinished call whose interrupt cannot be reopened. Return whether any call stays open.

    A recorded approval authorises nothing: the call may have run since, and a file can be edited.
    """
    for call in list(session.log.reducer.calls.values()):
        if call.status in ("running", "still_running"):
            log_result(session, call, results.UNKNOWN_RESULT)
    open_calls = turn.open_calls if turn else []
    if turn and (run := turn.remote_run) and any(map(_can_reopen_interrupt, open_calls)):
        # The remote agent resumes the rest.
        open_calls = [call for call in open_calls if call in run.awaited_calls]
    for call in open_calls:
        if not _can_reopen_interrupt(call):
            call_result = (
                results.create_decision_result(call)
                if call.was_refused
                else results.create_not_run_result("CUT")
            )
            log_result(session, call, call_result)
    return any(call.output is None for call in open_calls)


def _can_reopen_interrupt(call: ToolCall) -> bool:
    return call.pause is not None and not call.was_refused


def parse_logged_result(result: Event) -> object:
    """Rebuild a tool's return value from the logged text, since the original object is not stored."""
    outcome = get_atlas_metadata(result)
    if outcome["status"] != "done":
        return None
    text = outcome.get("shown", result["content"])
    try:
        return parse_json(text) if outcome.get("isJson") else text
    except ValueError, RecursionError:
        return text
