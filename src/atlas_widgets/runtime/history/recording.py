"""Extracts ranges of the log as a recording."""

from collections.abc import Iterable

from ...events.log import Log
from ...events.reducer import EventReducer
from ...events.wire import Event, create_event
from ...utils.json_codec import copy_json


def extract_events(log: Log, spans: Iterable[tuple[int, int | None]]) -> list[Event]:
    """Return the events in `spans`, which must be sorted. A snapshot replaces any skipped state events."""
    extracted: list[Event] = []
    unapplied: list[Event] = []
    state_reducer, position = EventReducer(), 0
    for start, end in spans:
        skipped = _filter_state_events(log.get_events(position, start))
        if skipped:
            for change in unapplied + skipped:
                state_reducer.apply_event(change, 0)
            unapplied.clear()
            extracted += _create_state_snapshot_run(log, state_reducer.state, skipped[-1]["timestamp"])
        span_events = log.get_events(start, end)
        extracted += span_events
        position = log.position if end is None else end
        unapplied += _filter_state_events(span_events)
    return extracted


def _filter_state_events(events: list[Event]) -> list[Event]:
    return [logged_event for logged_event in events if logged_event["type"].startswith("STATE_")]


def _create_state_snapshot_run(log: Log, state: object, timestamp: int) -> list[Event]:
    run_fields = {"threadId": log.thread_id, "runId": log.generate_id("r"), "timestamp": timestamp}
    return [
        create_event("RUN_STARTED", {"turn": False}, **run_fields),
        create_event("STATE_SNAPSHOT", snapshot=copy_json(state), timestamp=timestamp),
        create_event("RUN_FINISHED", **run_fields),
    ]
