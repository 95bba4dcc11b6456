"""Shared state, the map, and generated UI."""

import contextlib
import importlib
import itertools
from typing import Any

from atlas_widgets import Agent, AtlasChat, ToolContext, ui
from atlas_widgets.events.wire import CATALOG_ID
from atlas_widgets.testing import call

from .inputs import create_connected_chat, create_rng, create_scripted_model, generate_prose
from .measuring import (
    Rows,
    format_milliseconds,
    measure_at_sizes,
    measure_median_time,
    measure_time,
    wait_until,
)

_UPDATE_COUNT = 300
_COMPONENTS_PER_ROW = 20


def _create_stops(count: int) -> list[dict[str, Any]]:
    rng = create_rng()
    return [
        {
            "name": generate_prose(rng, 2),
            "note": generate_prose(rng, 12),
            "lat": rng.uniform(37, 42),
            "lng": rng.uniform(-9, -6),
        }
        for _ in range(count)
    ]


def _wait_for_callbacks(chat: AtlasChat) -> None:
    wait_until(lambda: chat.conversation.session.callbacks.is_drained)


def measure_itinerary() -> Rows:
    def add_stops(ctx: ToolContext, count: int) -> None:
        ctx.state.setdefault("itinerary", {"stops": []})["stops"] += _create_stops(count)

    def measure(count: int) -> dict[str, str]:
        script = [call("add_stops", count=count), "Done.", *[call("add_stops", count=1), "Done."] * 5]
        with contextlib.closing(
            create_connected_chat(Agent("a", tools=[add_stops]), model=create_scripted_model(script))
        ) as chat:

            def run_turn() -> None:
                chat.ask("Go")
                _wait_for_callbacks(chat)

            metrics = {
                "Map {} stops": format_milliseconds(measure_time(run_turn)),
                "Add a stop to {}": format_milliseconds(measure_median_time(run_turn)),
            }
            assert len(chat.map.stops) == count + 5
            return metrics

    importlib.import_module("atlas_widgets.widgets.map.itinerary_map")
    return measure_at_sizes(measure, 50)


def measure_state_patches() -> Rows:
    def measure(count: int) -> dict[str, str]:
        numbers = itertools.count()
        with contextlib.closing(
            create_connected_chat(Agent("a"), model=create_scripted_model(["Done."] * 5))
        ) as chat:
            chat.state = {"places": _create_stops(count)}

            def patch_state() -> None:
                chat.patch_state([{"op": "replace", "path": "/places/7/name", "value": str(next(numbers))}])
                _wait_for_callbacks(chat)

            return {
                "Patch one field of a state with {} records": format_milliseconds(
                    measure_median_time(patch_state, 21)
                ),
                "A turn beside that state": format_milliseconds(measure_median_time(lambda: chat.ask("Go"))),
            }

    return measure_at_sizes(measure, 500)


def _create_message(kind: str, **body: Any) -> dict[str, Any]:
    return {"version": "v0.9", kind: {"surfaceId": "board", **body}}


def _create_surface(count: int) -> list[dict[str, Any]]:
    """Return messages for a surface of `count` components: rows of data-bound texts."""
    rng, rows = create_rng(), [f"row{number}" for number in range(count // _COMPONENTS_PER_ROW)]
    cells = {
        row: [f"{row}-{number}" for number in range(_COMPONENTS_PER_ROW - 1 - (row == rows[0]))]
        for row in rows
    }
    names = list(itertools.chain(*cells.values()))
    components = [
        {"id": "root", "component": "Column", "children": rows},
        *({"id": row, "component": "Row", "children": children} for row, children in cells.items()),
        *({"id": name, "component": "Text", "text": {"path": f"/cells/{name}"}} for name in names),
    ]
    return [
        _create_message("createSurface", catalogId=CATALOG_ID),
        _create_message("updateComponents", components=components),
        _create_message("updateDataModel", value={"cells": {name: generate_prose(rng, 1) for name in names}}),
    ]


def measure_surfaces() -> Rows:
    def measure(count: int) -> dict[str, str]:
        rng, messages = create_rng(), _create_surface(count)
        tree = ui.Column(*[ui.PlainText(generate_prose(rng, 4)) for _ in range(count - 1)])
        names = list(messages[2]["updateDataModel"]["value"]["cells"])
        with contextlib.closing(create_connected_chat(Agent("a"))) as chat:

            def update_data() -> None:
                for name in rng.choices(names, k=_UPDATE_COUNT):
                    chat.show(
                        [
                            _create_message(
                                "updateDataModel", path=f"/cells/{name}", value=generate_prose(rng, 1)
                            )
                        ]
                    )

            return {
                "Show {} components from builders": format_milliseconds(
                    measure_time(lambda: chat.show(tree))
                ),
                "Show them from A2UI messages": format_milliseconds(
                    measure_time(lambda: chat.show(messages))
                ),
                "Update their data": f"{_UPDATE_COUNT / measure_time(update_data):,.0f} a second",
            }

    with contextlib.closing(create_connected_chat(Agent("a"))) as chat:
        # Warm up the lazy imports, which `measure_startup` times.
        chat.show(_create_surface(_COMPONENTS_PER_ROW))
    return measure_at_sizes(measure, 200, ["", "", "30 a second"])


WORKLOADS = [measure_itinerary, measure_state_patches, measure_surfaces]
