"""A trip as the arguments of `render_itinerary`."""

from datetime import date
from typing import Any

from ...planner.offers import parse_local_times
from ..model import Call
from .trip import Trip

Waypoint = dict[str, Any]


def build_itinerary_call(trip: Trip) -> Call | None:
    """Build the `render_itinerary` call for `trip`, or return `None` if it has no stops."""
    # An eastbound flight across the date line can arrive on the date before its departure.
    first_date = min([trip.start, *(stay.check_in for stay in trip.stays), *_get_flight_dates(trip)])
    stops = [*_build_departure_waypoints(trip, first_date), *_build_stay_waypoints(trip, first_date)]
    if not stops:
        return None
    args = {"title": trip.title, "stops": stops}
    if trip.trip_request.start or trip.trip_request.goal != "activities":
        args["start_date"] = first_date.isoformat()
    return Call("render_itinerary", args)


def _get_flight_dates(trip: Trip) -> list[date]:
    return [local_time.date() for local_time in parse_local_times(trip.flight)] if trip.flight else []


def _build_departure_waypoints(trip: Trip, first_date: date) -> list[Waypoint]:
    trip_request, flight = trip.trip_request, trip.flight
    if flight:
        departure_time, arrival_time = parse_local_times(flight)
        endpoints = [
            (flight["origin"], "origin", departure_time),
            (flight["destination"], "destination", arrival_time),
        ]
        return [
            {
                "place": code,
                "kind": kind,
                "day": _get_day_number(local_time.date(), first_date),
                "time": f"{local_time:%H:%M}",
            }
            for code, kind, local_time in endpoints
        ]
    if trip_request.goal == "road_trip":
        return [{"place": trip_request.origin, "kind": "origin", "day": 1}]
    return []


def _build_stay_waypoints(trip: Trip, first_date: date) -> list[Waypoint]:
    stops: list[Waypoint] = []
    for stay in trip.stays:
        day = _get_day_number(stay.check_in, first_date)
        if trip.trip_request.goal == "road_trip":
            kind = "destination" if stay == trip.stays[-1] else "stop"
            stops.append({"place": stay.city, "kind": kind, "day": day})
        if hotel := trip.select_hotel(stay):
            stops.append({"place": hotel["id"], "kind": "stay", "day": day})
        if trip.trip_request.goal == "activities":
            day -= 1  # no arrival day is reserved
        stops += [
            {"place": activity["id"], "kind": "stop", "day": day + offset, "time": activity["time"]}
            for offset, activity in trip.schedule_activities(stay)
        ]
    return stops


def _get_day_number(target_date: date, first_date: date) -> int:
    return (target_date - first_date).days + 1
