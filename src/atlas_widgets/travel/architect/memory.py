"""Tracks the places that the user has added or skipped.

The history contains every decision and cannot be cleared, so `state["proposals"]` lists the proposals that
still apply. Start over empties it.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from atlas_widgets import ToolCall

from ..formatting import get_town, normalize_name
from ..geometry import compute_distance_km
from ..history import UserMessage, iter_history_entries
from .cards import START_OVER

Place = Mapping[str, Any]
"""Has a `name`, `region`, `lat` and `lng`."""

_SAME_TOWN_KM = 25


def record_proposal(state: dict[str, Any], call_id: str, name: str) -> None:
    state.setdefault("proposals", {})[call_id] = name


def is_decided(call: ToolCall, state: Mapping[str, Any]) -> bool:
    """Whether the proposal `call` was added or skipped since the last Start over."""
    return call.id in state.get("proposals", {}) and call.status in ("done", "rejected")


def find_previous_decision(
    place: Place, messages: Iterable[Any], state: Mapping[str, Any]
) -> ToolCall | None:
    calls = (entry for entry in iter_history_entries(messages) if isinstance(entry, ToolCall))
    decided = (call for call in calls if is_decided(call, state))
    # Match both the edited and the original arguments, so that neither is proposed again.
    return next(
        (
            call
            for call in decided
            if _is_same_place(place, call.args) or _is_same_place(place, call.original_args)
        ),
        None,
    )


def is_finished(messages: Iterable[Any]) -> bool:
    """Whether `finish_trip` has completed since the last user message."""
    for entry in reversed(list(iter_history_entries(messages))):
        if isinstance(entry, UserMessage):
            break
        if entry.name == "finish_trip" and entry.status == "done":
            return True
    return False


def has_clicked_start_over(messages: Iterable[Any]) -> bool:
    """Whether the last user message is a Start over click that has not yet cleared the plan."""
    for entry in reversed(list(iter_history_entries(messages))):
        if isinstance(entry, UserMessage):
            return f'{{"action": "{START_OVER}"' in entry.text
        if entry.name == START_OVER and entry.status == "done":
            break
    return False


def reset_plan(state: dict[str, Any]) -> None:
    state.update(itinerary={"title": "", "stops": []}, proposals={}, started_over=True)


def describe_memory(state: Mapping[str, Any]) -> str:
    """Describe the proposals and any Start over for the model, since the messages do not record a reset."""
    names = "; ".join(dict.fromkeys(state.get("proposals", {}).values()))
    lines = [f"Already proposed: {names}."] if names else []
    if state.get("started_over"):
        lines.append("The user pressed Start over. Any place not listed here may be proposed again.")
    return " ".join(lines)


def _is_same_place(first: Place, second: Place) -> bool:
    """Match on name plus town or distance: names repeat across towns, and town spellings vary."""
    if normalize_name(first["name"]).removeprefix("the ") != normalize_name(second["name"]).removeprefix(
        "the "
    ):
        return False
    if normalize_name(get_town(first["region"])) == normalize_name(get_town(second["region"])):
        return True
    return compute_distance_km((first["lat"], first["lng"]), (second["lat"], second["lng"])) < _SAME_TOWN_KM
