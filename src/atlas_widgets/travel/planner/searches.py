"""The search tools. Each calls one back-end function."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import Field

from atlas_widgets import ToolContext, ToolError, tool

from ..cities import City, find_city
from . import cards
from .back_end import validate_offers
from .offer_store import OfferKind, store_offers
from .offers import (
    Activity,
    ActivitySearch,
    Flight,
    FlightSearch,
    Hotel,
    HotelSearch,
    Interest,
    Offer,
    has_samples,
    parse_local_times,
)

SAMPLE_NOTICE = "Sample data: these offers are made up, and cannot be bought or visited."
MAX_NIGHT_COUNT = 60
MAX_ACTIVITY_COUNT = 12

CityName = Annotated[
    str, Field(description='A city or an IATA code. Add the country or state if in doubt: "Paris, Texas".')
]

# Different delays make it visible that the searches run concurrently.
_RELATIVE_DELAY: frozendict[OfferKind, float] = frozendict({"flight": 1.5, "hotel": 1, "activity": 1})


@dataclass(frozen=True)
class SearchTools:
    flights: FlightSearch
    hotels: HotelSearch
    activities: ActivitySearch
    delay: float

    @tool(title="Flights", icon="plane", card=cards.build_flights_card)
    def search_flights(
        self, origin: CityName, destination: CityName, date: date, ctx: ToolContext
    ) -> dict[str, Any]:
        """Find one-way flights on a date, with local times and the fare for one person.

        The result names the cities and airports that were used: check that they are the ones meant.
        """
        start, end = find_city(origin), find_city(destination)
        _reject_past_date(date, start)
        all_flights = validate_offers(self.flights(start, end, date), Flight)
        # Across the date line, a departed flight may also have an arrival date in the past.
        flights = [flight for flight in all_flights if parse_local_times(flight)[0] > datetime.now(UTC)]
        if all_flights and not flights:
            raise ToolError(
                f"All flights from {start.airport_label} on {date} have departed. Try the next day."
            )
        if not flights:
            raise ToolError(f"There are no flights from {start.airport_label} to {end.airport_label}.")
        return self._register_offers(ctx, "flight", end, flights) | {
            "origin": start.label,
            "origin_airport": start.airport_label,
            "destination": end.label,
            "destination_airport": end.airport_label,
            "date": date.isoformat(),
            "flights": flights,
        }

    @tool(title="Hotels", icon="bed", card=cards.build_hotels_card)
    def search_hotels(
        self,
        city: CityName,
        check_in: date,
        nights: Annotated[int, Field(ge=1, le=MAX_NIGHT_COUNT)],
        ctx: ToolContext,
    ) -> dict[str, Any]:
        """Find hotels in a city, with the price of one room for one night."""
        place = find_city(city)
        _reject_past_date(check_in, place)
        hotels = validate_offers(self.hotels(place, check_in, nights), Hotel)
        if not hotels:
            raise ToolError(f"There are no hotels in {place.label} for those dates.")
        return self._register_offers(ctx, "hotel", place, hotels) | {
            "city": place.label,
            "check_in": check_in.isoformat(),
            "nights": nights,
            "hotels": hotels,
        }

    @tool(title="Things to do", icon="compass", card=cards.build_activities_card)
    def find_activities(
        self,
        city: CityName,
        ctx: ToolContext,
        interests: Annotated[tuple[Interest, ...], Field(description="Leave out for a mix.")] = (),
        limit: Annotated[int, Field(ge=1, le=MAX_ACTIVITY_COUNT, description="About two for each day.")] = 4,
    ) -> dict[str, Any]:
        """Find things to do in a city, each with a good time to start and the price for one person."""
        place = find_city(city)
        activities = validate_offers(self.activities(place, interests, limit), Activity)
        if not activities:
            raise ToolError(f"Nothing was found to do in {place.label}.")
        notice = self._register_offers(ctx, "activity", place, activities)
        return notice | {"city": place.label, "activities": activities}

    def _register_offers(
        self, ctx: ToolContext, kind: OfferKind, city: City, offers: Sequence[Offer]
    ) -> dict[str, Any]:
        """Store `offers` for later tools. For sample offers, simulate latency and return a notice."""
        is_sample = has_samples(offers)
        if is_sample:
            ctx.stopped.wait(self.delay * _RELATIVE_DELAY[kind])
        store_offers(ctx.state, kind, city, offers)
        return {"notice": SAMPLE_NOTICE} if is_sample else {}


def get_local_date(city: City) -> date:
    return datetime.now(ZoneInfo(city.airport["tz"])).date()


def _reject_past_date(day: date, city: City) -> None:
    if day < (today := get_local_date(city)):
        raise ToolError(f"{day} is in the past: in {city.name} it is {today} today.")
