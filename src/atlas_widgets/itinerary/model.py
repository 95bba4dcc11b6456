"""Reads the itinerary in shared state for maps. A model may have written it, so every field is checked."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

KIND_COLOURS = {"origin": "#475569", "destination": "#c2261f", "stay": "#7c3aed", "stop": "#0f766e"}


class Stop(NamedTuple):
    number: int
    """The 1-based position in the list."""
    name: str
    lat: float
    lng: float
    """Shifted by a multiple of 360°, so that each leg takes the shorter path, also across the date line."""
    kind: str
    details: tuple[str, ...]


def read_stops(state: Mapping[str, Any] | None) -> tuple[list[Stop], list[int]]:
    """Return the stops with valid coordinates, and the numbers of the stops without them."""
    match state:
        case {"itinerary": {"stops": list(entries)}}:
            pass
        case _:
            return [], []
    stops: list[Stop] = []
    invalid_numbers: list[int] = []
    for number, entry in enumerate(entries, 1):
        match entry:
            case {
                "lat": int() | float() | Decimal() as raw_lat,
                "lng": int() | float() | Decimal() as raw_lng,
            } if -90 <= raw_lat <= 90 and -360 <= raw_lng <= 360:
                lat, lng = float(raw_lat), float(raw_lng)
                if stops:
                    lng += 360 * round((stops[-1].lng - lng) / 360)
                kind = entry["kind"] if str(entry.get("kind")) in KIND_COLOURS else "stop"
                name = str(entry.get("name") or f"Stop {number}")
                stops.append(Stop(number, name, lat, lng, kind, _format_details(entry, kind)))
            case _:
                invalid_numbers.append(number)
    return stops, invalid_numbers


def _format_details(entry: Mapping[str, Any], kind: str) -> tuple[str, ...]:
    day = f"Day {entry['day']}" if entry.get("day") else None
    labels = (str(entry.get("category") or kind).capitalize(), day, entry.get("time"))
    approximate = "Approximate position" if entry.get("approximate") else None
    lines = (" · ".join(str(label) for label in labels if label), entry.get("note"), approximate)
    return tuple(str(line) for line in lines if line)
