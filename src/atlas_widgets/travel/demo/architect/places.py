"""The places that the demo model can propose."""

import functools
from typing import Any

from ...data import read_table
from ...formatting import get_town, normalize_name


@functools.cache
def load_places_by_region() -> dict[str, list[dict[str, Any]]]:
    """Load places.csv by region. Each place has the `propose_stop` arguments except `day` and `time`."""
    regions: dict[str, list[dict[str, Any]]] = {}
    for row in read_table("places.csv"):
        place = row | {"lat": float(row["lat"]), "lng": float(row["lng"])}
        regions.setdefault(row["region"], []).append(place)
    return regions


def format_known_towns() -> str:
    *others, last = map(get_town, load_places_by_region())
    return f"{', '.join(others)} and {last}"


def find_place_name(words: str, region: str) -> str:
    names = (place["name"] for place in load_places_by_region().get(region, []))
    return next((name for name in names if f" {normalize_name(name)} " in f" {words} "), "")
