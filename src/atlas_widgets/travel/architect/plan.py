"""Adding a stop to the itinerary."""

from datetime import time
from typing import Any

from ..formatting import get_town
from ..geometry import compute_distance_km
from ..itinerary import Itinerary, Stop, get_stops, parse_start_time

_OUTLIER_DISTANCE_KM = 500
_GEOCODING_DISABLED_NOTE = (
    'Pins are approximate: the model placed them. trip_architect(geocoder="nominatim") looks places up.'
)
_APPROXIMATE_PINS_NOTE = "Pins that were not found are approximate."


def format_outlier_warning(stop: Stop, others: list[Stop]) -> str:
    """Return a warning if `stop` is far from all `others`. It is not an error: trips can span continents."""
    distances = [
        compute_distance_km((stop["lat"], stop["lng"]), (other["lat"], other["lng"])) for other in others
    ]
    km = min(distances, default=0)
    return f"This is {km:,.0f} km from the rest of the plan." if km > _OUTLIER_DISTANCE_KM else ""


def insert_stop(state: dict[str, Any], stop: Stop, attribution: str | None) -> Itinerary:
    """Return a new itinerary with `stop` inserted in order of day and time."""
    stops = get_stops(state)
    later_indices = (index for index, other in enumerate(stops) if _is_scheduled_after(other, stop))
    stops.insert(next(later_indices, len(stops)), stop)
    towns = list(dict.fromkeys(get_town(entry["region"]) for entry in stops if "region" in entry))
    title = ", ".join(towns[:3]) + (" and more" if len(towns) > 3 else "")
    itinerary = Itinerary(title=f"Trip to {title}", stops=stops, note=_build_note(stops, attribution))
    if start_date := (state.get("itinerary") or {}).get("start_date"):
        itinerary["start_date"] = start_date
    return itinerary


def _is_scheduled_after(other: Stop, new_stop: Stop) -> bool:
    """Whether `other` is later than `new_stop`. A `new_stop` with no time sorts last in its day."""
    return (other.get("day", 1), parse_start_time(other) or time.min) > (
        new_stop["day"],
        parse_start_time(new_stop) or time.max,
    )


def _build_note(stops: list[Stop], attribution: str | None) -> str:
    if attribution is None:
        return _GEOCODING_DISABLED_NOTE
    return (
        f"{attribution} {_APPROXIMATE_PINS_NOTE}" if any(s.get("approximate") for s in stops) else attribution
    )
