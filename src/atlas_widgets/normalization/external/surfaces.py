"""Converts activities, which external agents replace in full, to cards with append-only operations."""

import copy
from dataclasses import dataclass, field
from typing import Any

from ...events.payloads import SurfaceInfo
from ...events.wire import A2UI_ACTIVITY, Event, create_event
from ..limits import MAX_JSON_DEPTH
from ..patchable_json import PatchableJson
from ..sequencer import EventSequencer
from ..validation import check_json
from .activity_tables import render_activity_tables


@dataclass
class Activity:
    content: PatchableJson
    rendered_operations: list[Event] = field(default_factory=list)
    """The operations last rendered on the card."""


class ExternalSurfaces:
    def __init__(self, sequencer: EventSequencer, *, is_live: bool) -> None:
        self.activities: dict[str, Activity] = {}
        """Keyed by card ID."""
        self._sequencer = sequencer
        self._info = SurfaceInfo(toolCallId=None, reusable=is_live)
        if is_live:
            self._info["isRemote"] = True

    def apply_snapshot(self, source_id: str, kind: str, content: dict[str, Any], *, replace: bool) -> None:
        card = f"card-{source_id}"
        if replace or card not in self.activities:
            previous = self.activities[card].rendered_operations if card in self.activities else []
            self.activities[card] = Activity(PatchableJson(content), previous)
            self._render_activity(card, kind, content)

    def apply_patch(self, source_id: str, kind: str, operations: list[Event]) -> bool:
        """Apply `operations`. Returns False if the activity is unknown or the patch does not apply."""
        activity = self.activities.get(card := f"card-{source_id}")
        if activity is None or not activity.content.apply_patch(operations):
            return False
        self._render_activity(card, kind, copy.deepcopy(activity.content.value))
        return True

    def _render_activity(self, card: str, kind: str, content: dict[str, Any]) -> None:
        raw_operations = (
            content.get("a2ui_operations") if kind == A2UI_ACTIVITY else render_activity_tables(kind, content)
        )
        operations = (
            [operation for operation in raw_operations if isinstance(operation, dict)]
            if isinstance(raw_operations, list)
            else []
        )
        check_json(operations, MAX_JSON_DEPTH - 2)
        if not operations:
            if content.get("status") == "failed":
                error_info = self._info | {"error": "The agent's card failed."}
                self._write_snapshot(self._sequencer.allocate_id("failed-card"), [], error_info)
            return
        activity = self.activities[card]
        previous, activity.rendered_operations = activity.rendered_operations, operations
        if not previous:
            self._write_snapshot(card, operations, self._info)
        elif added := _diff_operations(previous, operations):
            patch = [{"op": "add", "path": "/a2ui_operations/-", "value": operation} for operation in added]
            fields = {"messageId": card, "activityType": A2UI_ACTIVITY, "patch": patch}
            self._sequencer.write(create_event("ACTIVITY_DELTA", **fields))

    def _write_snapshot(self, card: str, operations: list[Event], info: SurfaceInfo) -> None:
        fields = {"activityType": A2UI_ACTIVITY, "content": {"a2ui_operations": operations}}
        self._sequencer.write(create_event("ACTIVITY_SNAPSHOT", info.copy(), messageId=card, **fields))


def _diff_operations(previous: list[Event], requested: list[Event]) -> list[Event]:
    """Return the operations to append. Recreating surfaces discards user input, so it is the fallback."""
    first_difference = next(
        (index for index, pair in enumerate(zip(previous, requested, strict=False)) if pair[0] != pair[1]),
        None,
    )
    if len(requested) >= len(previous):
        if first_difference is None:
            return requested[len(previous) :]
        if all(
            _is_same_target(new, old)
            for old, new in zip(previous[first_difference:], requested[first_difference:], strict=False)
        ):
            return requested[first_difference:]
    return _create_delete_operations(previous) + requested


def _is_same_target(new: Event, old: Event) -> bool:
    match new, old:
        case {"updateDataModel": dict(new_body)}, {"updateDataModel": dict(old_body)}:
            return all(new_body.get(key) == old_body.get(key) for key in ("surfaceId", "path"))
        case {"updateComponents": dict(new_body)}, {"updateComponents": dict(old_body)}:
            return new_body.get("surfaceId") == old_body.get("surfaceId")
    return False


def _create_delete_operations(operations: list[Event]) -> list[Event]:
    active_surfaces: dict[str, Any] = {}
    for operation in operations:
        match operation:
            case {"createSurface": {"surfaceId": str(name)}}:
                active_surfaces[name] = operation.get("version", "v0.9")
            case {"deleteSurface": {"surfaceId": str(name)}}:
                active_surfaces.pop(name, None)
    return [
        {"version": version, "deleteSurface": {"surfaceId": name}}
        for name, version in active_surfaces.items()
    ]
