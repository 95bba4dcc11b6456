"""Derives the required tool calls and their results from a trip request and its progress."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from atlas_widgets import ToolCall

from ...cities import find_city
from ...history import parse_result
from ...planner.offers import Activity, Flight, Hotel, Offer, parse_local_times
from ...planner.samples import get_first_flight_date
from ...planner.searches import MAX_ACTIVITY_COUNT, get_local_date
from ..model import Call
from ..phrases import get_next_weekday
from .progress import Progress
from .trip_request import TripRequest

_ACTIVITIES_PER_DAY = 2


@dataclass(frozen=True)
class Stay:
    city: str
    check_in: date
    nights: int


@dataclass(frozen=True)
class Trip:
    trip_request: TripRequest
    progress: Progress

    @property
    def start(self) -> date:
        """The requested start date, or the earliest date that is not past in the origin or destination."""
        places = filter(None, [self.trip_request.origin, self.trip_request.destination])
        earliest = [get_local_date(find_city(place)) for place in places]
        if self.trip_request.origin and self.trip_request.goal in ("trip", "flights"):
            earliest.append(get_first_flight_date(find_city(self.trip_request.origin)))
        return max([self.trip_request.start or get_next_weekday(), *earliest])

    @property
    def title(self) -> str:
        place = find_city(self.trip_request.destination).name
        if self.trip_request.goal == "activities":
            return f"Things to do in {place}"
        if self.trip_request.goal == "hotels":
            return f"A stay in {place}"
        route = f"{find_city(self.trip_request.origin).name} to {place}"
        return f"Road trip: {route}" if self.trip_request.goal == "road_trip" else route

    @property
    def stays(self) -> list[Stay]:
        """One night per intermediate city of a road trip. After a flight, stays start on the arrival date."""
        trip_request, flight = self.trip_request, self.flight
        if trip_request.goal == "flights":
            return []
        intermediate_cities = trip_request.via if trip_request.goal == "road_trip" else ()
        arrival_date = parse_local_times(flight)[1].date() if flight else self.start
        stays = [
            Stay(city, arrival_date + timedelta(days=index), 1)
            for index, city in enumerate(intermediate_cities)
        ]
        final_stay = Stay(
            trip_request.destination,
            arrival_date + timedelta(days=len(stays)),
            max(trip_request.nights - len(stays), 1),
        )
        return [*stays, final_stay]

    @property
    def flight_search(self) -> Call | None:
        if self.trip_request.goal not in ("trip", "flights"):
            return None
        route = {"origin": self.trip_request.origin, "destination": self.trip_request.destination}
        return Call("search_flights", route | {"date": self.start.isoformat()})

    @property
    def flights(self) -> list[Flight]:
        return list(self.get_result(self.flight_search).get("flights", []))

    @property
    def flight_choice(self) -> Call | None:
        return _build_choice_call(self.flights, "Which flight suits you?")

    @property
    def selected_flight(self) -> Flight | None:
        return self._get_selected_offer(self.flights, self.flight_choice)

    @property
    def booking(self) -> Call | None:
        if (chosen := self.selected_flight) is None:
            return None
        return Call("book_flight", {"flight_id": chosen["id"], "passengers": self.trip_request.passengers})

    @property
    def flight(self) -> Flight | None:
        """The booked flight, else the selected one. They differ if the user edited the booking."""
        booked: Flight | None = self.get_result(self.booking).get("flight")
        return booked or self.selected_flight

    def build_hotel_search(self, stay: Stay) -> Call | None:
        if self.trip_request.goal == "activities":
            return None
        args = {"city": stay.city, "check_in": stay.check_in.isoformat(), "nights": stay.nights}
        return Call("search_hotels", args)

    def get_hotels(self, stay: Stay) -> list[Hotel]:
        return list(self.get_result(self.build_hotel_search(stay)).get("hotels", []))

    def build_hotel_choice(self, stay: Stay) -> Call | None:
        question = f"Which hotel in {find_city(stay.city).name}?"
        return _build_choice_call(self.get_hotels(stay), question) if self.trip_request.picks_hotel else None

    def select_hotel(self, stay: Stay) -> Hotel | None:
        """Return the user's selection if `picks_hotel` is true, otherwise the median-priced hotel."""
        hotels = self.get_hotels(stay)
        if self.trip_request.picks_hotel:
            return self._get_selected_offer(hotels, self.build_hotel_choice(stay))
        return sorted(hotels, key=lambda hotel: hotel["price"])[len(hotels) // 2] if hotels else None

    def build_activity_search(self, stay: Stay) -> Call | None:
        if self.trip_request.goal == "hotels":
            return None
        args = {"city": stay.city, "limit": min(_ACTIVITIES_PER_DAY * stay.nights, MAX_ACTIVITY_COUNT)}
        if self.trip_request.interests:
            args["interests"] = list(self.trip_request.interests)
        return Call("find_activities", args)

    def schedule_activities(self, stay: Stay) -> list[tuple[int, Activity]]:
        """Return sorted (days since check-in, activity) pairs. Nothing is scheduled on the arrival day."""
        activities: list[Activity] = self.get_result(self.build_activity_search(stay)).get("activities", [])
        dated = [
            (min(1 + n // _ACTIVITIES_PER_DAY, stay.nights), activity)
            for n, activity in enumerate(activities)
        ]
        return sorted(dated, key=lambda entry: (entry[0], entry[1]["time"]))

    def find_call(self, call: Call | None) -> ToolCall | None:
        return self.progress.find_call(call) if call else None

    def get_result(self, call: Call | None) -> dict[str, Any]:
        return parse_result(self.find_call(call)) or {}

    def filter_pending_calls(self, *calls: Call | None) -> list[Call]:
        return [call for call in calls if call and not self.find_call(call)]

    def _get_selected_offer[OfferType: Offer](
        self, offers: list[OfferType], choice: Call | None
    ) -> OfferType | None:
        choice_call = self.find_call(choice)
        chosen_id = choice_call.decision.get("optionId") if choice_call and choice_call.decision else None
        return next((offer for offer in offers if offer["id"] == chosen_id), None)


def _build_choice_call(offers: Sequence[Offer], question: str) -> Call | None:
    ids = [offer["id"] for offer in offers]
    return Call("let_user_choose", {"question": question, "option_ids": ids}) if ids else None
