"""The `render_itinerary` tool, which draws a trip on the map."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any

from pydantic import BaseModel, Field

from atlas_widgets import ToolContext, ToolError, tool

from ..cities import find_city, find_city_by_airport
from ..itinerary import ClockTime, Day, Itinerary, Kind, Latitude, Longitude, Stop
from . import cards
from .offer_store import get_offer

SAMPLE_PINS_NOTICE = "Sample data: the hotels and activities are made up, and their pins mark no real place."


class Waypoint(BaseModel):
    place: str = Field(
        min_length=1,
        description="The id of a hotel or an activity, an airport's IATA code, or a city. "
        "For any other place, give its name with lat and lng.",
    )
    kind: Kind = Field(description="A hotel is a stay; an activity, or a town on the way, is a stop.")
    day: Day | None = None
    time: ClockTime | None = None
    lat: Latitude | None = None
    lng: Longitude | None = None


@tool(title="Itinerary", icon="map", card=cards.build_itinerary_card)
def render_itinerary(
    title: str,
    stops: Annotated[list[Waypoint], Field(min_length=1, max_length=100, description="In order of travel.")],
    ctx: ToolContext,
    start_date: Annotated[date | None, Field(description="The date of day 1, if known.")] = None,
) -> Itinerary:
    """Draw the whole trip on the map beside the chat, in place of what was there."""
    offers = ctx.state.get("offers", {})
    itinerary = Itinerary(title=title, stops=[_build_stop(waypoint, ctx.state) for waypoint in stops])
    if any(offers.get(waypoint.place, {}).get("sample") for waypoint in stops):
        itinerary["note"] = SAMPLE_PINS_NOTICE
    if start_date:
        itinerary["start_date"] = start_date.isoformat()
    ctx.patch_state([{"op": "add", "path": "/itinerary", "value": itinerary}])
    return itinerary


def _build_stop(waypoint: Waypoint, state: Mapping[str, Any]) -> Stop:
    stop = _locate_waypoint(waypoint, state)
    if waypoint.day:
        stop["day"] = waypoint.day
    if waypoint.time:
        stop["time"] = waypoint.time
    return stop


def _locate_waypoint(waypoint: Waypoint, state: Mapping[str, Any]) -> Stop:
    place, kind = waypoint.place, waypoint.kind
    if offer := state.get("offers", {}).get(place):
        if offer["kind"] == "flight":
            airports = f"{offer['origin']} and {offer['destination']}"
            raise ToolError(f"{place} is a flight, not a place. List its airports instead: {airports}.")
        venue = get_offer(state, place, "hotel", "activity")
        return Stop(
            name=venue["name"],
            lat=venue["lat"],
            lng=venue["lng"],
            kind=kind,
            region=venue["city"],
            timezone=venue["timezone"],
            category=venue.get("category", venue["kind"]),
            note=venue["description"],
            approximate=venue.get("sample", False),
        )
    airport_city = find_city_by_airport(place)
    if not airport_city and waypoint.lat is not None and waypoint.lng is not None:
        return Stop(name=place, lat=waypoint.lat, lng=waypoint.lng, kind=kind, approximate=True)
    try:
        city = airport_city or find_city(place)
    except ToolError as error:
        raise ToolError(f"{error} For any other place, give its lat and lng too.") from None
    lat, lng = city.airport_point if airport_city else city.centre
    return Stop(
        name=f"{city.name} ({place})" if airport_city else city.name,
        lat=lat,
        lng=lng,
        kind=kind,
        region=city.label,
        timezone=city.airport["tz"],
        note=f"{city.airport['name']}, {city.country}" if airport_city else city.label,
        approximate=not airport_city,
    )
