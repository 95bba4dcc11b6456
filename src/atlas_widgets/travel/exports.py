"""The itinerary of a chat or a conversation as a table, as map data and as a calendar."""

import importlib.util
import itertools
import math
import uuid
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any, Protocol
from zoneinfo import ZoneInfo

lazy import pandas as pd
lazy from icalendar import Calendar, Event

from atlas_widgets.errors import AtlasError, ValidationError

from .itinerary import Stop, get_stops, parse_start_time

_COLUMNS = ["day", "time", "name", "kind", "category", "region", "note", "lat", "lng", "approximate"]
_EVENT_DURATION = timedelta(hours=1)


class HasState(Protocol):
    """An `AtlasChat` or a `Conversation`."""

    @property
    def state(self) -> Mapping[str, Any]: ...


def to_dataframe(chat: HasState) -> pd.DataFrame:
    """One row for each stop, in the order of the route."""
    if importlib.util.find_spec("pandas") is None:
        raise AtlasError("to_dataframe needs pandas. Install it with: pip install pandas")
    rows = [{"approximate": False, **stop} for stop in get_stops(chat.state)]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"day": "Int64"})


def to_geojson(chat: HasState) -> dict[str, Any]:
    """A FeatureCollection: a point for each stop, then the route."""
    stops = get_stops(chat.state)
    features = [
        _create_feature(
            "Point",
            [stop["lng"], stop["lat"]],
            {"order": order, **{key: value for key, value in stop.items() if key not in ("lat", "lng")}},
        )
        for order, stop in enumerate(stops, 1)
    ]
    if len(stops) > 1:
        lines = _build_route_lines(stops)
        kind, coordinates = ("LineString", lines[0]) if len(lines) == 1 else ("MultiLineString", lines)
        features.append(_create_feature(kind, coordinates, {"name": "Route"}))
    note = chat.state["itinerary"].get("note") if stops else None
    return {"type": "FeatureCollection", "features": features} | ({"note": note} if note else {})


def _create_feature(kind: str, coordinates: object, properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "Feature",
        "geometry": {"type": kind, "coordinates": coordinates},
        "properties": properties,
    }


def _build_route_lines(stops: list[Stop]) -> list[list[list[float]]]:
    """Split the route at the antimeridian, or GIS tools would draw that leg around the globe."""
    lines = [[[stops[0]["lng"], stops[0]["lat"]]]]
    for start, end in itertools.pairwise(stops):
        if 180 < abs(end["lng"] - start["lng"]) < 360:
            antimeridian = math.copysign(180, start["lng"])
            fraction = (antimeridian - start["lng"]) / (end["lng"] + 2 * antimeridian - start["lng"])
            lat = start["lat"] + fraction * (end["lat"] - start["lat"])
            lines[-1].append([antimeridian, lat])
            lines.append([[-antimeridian, lat]])
        lines[-1].append([end["lng"], end["lat"]])
    return lines


def to_ics(chat: HasState, start: date | str | None = None) -> bytes:
    """Return an .ics file with a one-hour event for each timed stop and an all-day event for the others.

    Args:
        start: The date of day 1. Defaults to the itinerary's `start_date`.
    """
    if not (stops := get_stops(chat.state)):
        raise ValidationError("The itinerary has no stops, and a calendar needs at least one event.")
    itinerary = chat.state["itinerary"]
    first_day = _parse_date(start or itinerary.get("start_date"))
    calendar = Calendar()
    calendar.add("prodid", "-//atlas-widgets//travel//EN")
    calendar.add("version", "2.0")
    calendar.add("name", itinerary.get("title", "Trip"))
    occurrence_counts: Counter[str] = Counter()
    for stop in stops:
        event_start = _get_event_start(stop, first_day)
        event = Event()
        # The UID is deterministic, so importing the file again does not duplicate events.
        event_key = f"{event_start} {stop['name']} {stop['lat']} {stop['lng']}"
        occurrence_counts[event_key] += 1
        event.add("uid", uuid.uuid5(uuid.NAMESPACE_OID, f"{event_key} {occurrence_counts[event_key]}"))
        event.add("dtstamp", datetime.now(UTC))
        event.add("dtstart", event_start)
        event.add(
            "dtend",
            event_start + (_EVENT_DURATION if isinstance(event_start, datetime) else timedelta(days=1)),
        )
        event.add("summary", stop["name"])
        address = dict.fromkeys([stop["name"], *stop.get("region", "").split(", ")])
        event.add("location", ", ".join(filter(None, address)))
        event.add("geo", (stop["lat"], stop["lng"]))
        if description := "\n".join(filter(None, [stop.get("note"), itinerary.get("note")])):
            event.add("description", description)
        calendar.add_component(event)
    calendar.add_missing_timezones(first_day - timedelta(days=366), first_day + timedelta(days=2 * 366))
    return bytes(calendar.to_ical())


def _parse_date(start: date | str | None) -> date:
    try:
        return datetime.fromisoformat(str(start)).date()
    except ValueError:
        hint = 'Pass the date of day 1, as in to_ics(chat, start="2030-05-17").'
        message = f"{start!r} is not a date." if start else "The itinerary has no dates."
        raise ValidationError(f"{message} {hint}") from None


def _get_event_start(stop: Stop, first_day: date) -> date:
    """Return the start of `stop`. Without a `timezone`, it is a floating time, shown as local everywhere."""
    day = first_day + timedelta(days=stop.get("day", 1) - 1)
    if (local_time := parse_start_time(stop)) is None:
        return day
    return datetime.combine(day, local_time, ZoneInfo(stop["timezone"]) if "timezone" in stop else None)
