"""Builds the player's props."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

from jsonpatch import JsonPatchException
from jsonpointer import JsonPointerException

from ...events.reducer import EventReducer
from ...events.wire import Event
from ...itinerary.model import KIND_COLOURS, Stop, read_stops
from .route import render_route_svg

_INITIAL_TOKEN_COUNT = 2_000
_TOKENS_PER_FRAME = 8


def build_player_props(events: Sequence[Event], title: str, modules: Mapping[str, str]) -> dict[str, Any]:
    """The properties of the front end's `Player`, as plain JSON."""
    return {
        "events": list(events),
        "title": title,
        "modules": dict(modules),
        "pinColours": KIND_COLOURS,
        "routes": _render_routes(events),
    }


def compute_final_state(events: Sequence[Event]) -> dict[str, Any] | None:
    reducer = EventReducer()
    for change in _get_state_changes(events):
        _apply_change(reducer, change)
    return reducer.state


def _render_routes(events: Sequence[Event]) -> list[tuple[int, str]]:
    """Return an SVG for each route change, with the number of state events up to it.

    Rendering a growing route on every change is quadratic, so a token bucket limits it: 2,000 tokens
    initially, plus one per state event. An SVG costs 8, plus one per pin. The last change always renders.
    """
    changes = _get_state_changes(events)
    route_change_numbers = {number for number, change in enumerate(changes, 1) if _is_route_change(change)}
    last_number = max(route_change_numbers, default=0)
    reducer, token_count = EventReducer(), _INITIAL_TOKEN_COUNT
    rendered_stops: list[Stop] = []
    routes = []
    for number, change in enumerate(changes, 1):
        _apply_change(reducer, change)
        token_count += 1
        if number == last_number or (number in route_change_numbers and token_count > 0):
            stops, _ = read_stops(reducer.state)
            token_count -= len(stops) + _TOKENS_PER_FRAME
            if stops != rendered_stops:
                routes.append((number, render_route_svg(stops, 420, 300) if stops else ""))
                rendered_stops = stops
    return routes


def _get_state_changes(events: Sequence[Event]) -> list[Event]:
    return [event for event in events if event["type"] in ("STATE_SNAPSHOT", "STATE_DELTA")]


def _is_route_change(change: Event) -> bool:
    paths = (operation.get(key) for operation in change.get("delta", ()) for key in ("path", "from"))
    return change["type"] == "STATE_SNAPSHOT" or any(
        path == "" or str(path).startswith("/itinerary") for path in paths
    )


def _apply_change(reducer: EventReducer, change: Event) -> None:
    # A partial recording may patch state that it does not contain. The player skips such patches too.
    with contextlib.suppress(JsonPatchException, JsonPointerException):
        reducer.apply_event(change, 0)
