"""The itinerary in shared state, which the map and the plan panel display."""

import re
from collections.abc import Mapping
from datetime import time
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from pydantic import Field

_TIME_PATTERN = re.compile(r"([01]?\d|2[0-3])(?:[:.h]([0-5]\d)(?::\d\d)?|(?= ?[ap]\.?m))(?: ?([ap])\.?m)?")

Kind = Literal["origin", "destination", "stay", "stop"]

Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]
Day = Annotated[int, Field(ge=1, le=366, description="The day of the trip, counted from 1.")]
ClockTime = Annotated[str, Field(description="Local time, as HH:MM.")]


class Stop(TypedDict):
    name: str
    lat: float
    lng: float
    kind: Kind
    day: NotRequired[int]
    time: NotRequired[str]
    timezone: NotRequired[str]
    region: NotRequired[str]
    category: NotRequired[str]
    note: NotRequired[str]
    approximate: NotRequired[bool]


class Itinerary(TypedDict):
    title: str
    stops: list[Stop]
    note: NotRequired[str]
    start_date: NotRequired[str]
    """The date of day 1."""


def get_stops(state: Mapping[str, Any]) -> list[Stop]:
    return list((state.get("itinerary") or {}).get("stops", []))


def group_stops_by_day(stops: list[Stop]) -> dict[str, list[Stop]]:
    """Group `stops` under headings such as "Day 2", in route order."""
    days: dict[str, list[Stop]] = {}
    for stop in stops:
        days.setdefault(f"Day {stop['day']}" if "day" in stop else "Any day", []).append(stop)
    return days


def parse_start_time(stop: Stop) -> time | None:
    """Parse the stop's `time`, including "7 p.m." and "9.30". Return `None` for text such as "evening"."""
    match = _TIME_PATTERN.match(stop.get("time", "").lower().strip())
    if not match:
        return None
    hour = int(match[1]) % 12 + 12 * (match[3] == "p") if match[3] else int(match[1])
    return time(hour, int(match[2] or 0))


def format_stop_label(stop: Stop) -> str:
    return f"{stop.get('time', '')} {stop['name']}".strip()
