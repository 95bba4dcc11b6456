"""Merges consecutive deltas into one event with timing marks, as the live log stores them."""

import itertools
from collections.abc import Iterable

from ..events.log import MARK_INTERVAL_MS
from ..events.wire import DELTA_ID_FIELDS, Event, get_atlas_metadata


def merge_deltas(events: Iterable[Event]) -> list[Event]:
    merged: list[Event] = []
    for stream, group in itertools.groupby(events, _get_stream_key):
        if stream is None:
            merged += group
        else:
            merged.append(_merge_group(list(group)))
    return merged


def _get_stream_key(source: Event) -> tuple[str, str] | None:
    id_field = DELTA_ID_FIELDS.get(source["type"])
    return (source["type"], source[id_field]) if id_field else None


def _merge_group(deltas: list[Event]) -> Event:
    first = deltas[0]
    if len(deltas) == 1:
        return first
    marks: list[list[int]] = []
    text_length = 0
    for delta in deltas:
        elapsed_ms = delta["timestamp"] - first["timestamp"]
        for mark_ms, mark_offset in [(0, 0), *get_atlas_metadata(delta).get("marks", ())]:
            if elapsed_ms + mark_ms - (marks[-1][0] if marks else 0) >= MARK_INTERVAL_MS:
                marks.append([elapsed_ms + mark_ms, text_length + mark_offset])
        text_length += len(delta["delta"])
    merged = first | {"delta": "".join(delta["delta"] for delta in deltas)}
    return merged | {"metadata": {"atlas": {"marks": marks}}} if marks else merged
