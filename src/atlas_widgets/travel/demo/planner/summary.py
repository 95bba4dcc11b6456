"""The closing message, in Markdown, from the tools' results."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...cities import find_city
from ...formatting import escape_markdown, format_count, format_price, format_short_date
from ...geometry import compute_distance_km
from ...history import get_error_message, parse_result
from ...planner.offers import Offer, format_flight_times, has_samples
from .trip import Trip


class LineItem(NamedTuple):
    label: str
    details: str
    offers: list[Offer]
    quantity: int


def summarise_trip(trip: Trip) -> str:
    items = list(_iter_line_items(trip))
    parts = [
        f"### {escape_markdown(trip.title)}",
        _format_route(trip),
        _format_table(items) if items else "",
        *_iter_notes(trip, items),
    ]
    return "\n\n".join(filter(None, parts))


def compute_leg_distances_km(trip: Trip) -> list[float]:
    places = [trip.trip_request.origin, *(stay.city for stay in trip.stays)]
    return [
        compute_distance_km(*leg) for leg in itertools.pairwise(find_city(place).centre for place in places)
    ]


def _format_route(trip: Trip) -> str:
    cities = [find_city(stay.city).label for stay in trip.stays]
    if trip.trip_request.goal == "road_trip":
        route = " → ".join([find_city(trip.trip_request.origin).label, *cities])
        km = sum(compute_leg_distances_km(trip))
        return escape_markdown(f"{route}: {km:,.0f} km in straight lines. I have not checked the roads.")
    if search_result := trip.get_result(trip.flight_search):
        endpoints = [
            f"{search_result[f'{end}_airport']} in {search_result[end]}" for end in ("origin", "destination")
        ]
        return escape_markdown(f"From {endpoints[0]}, to {endpoints[1]}.")
    return escape_markdown(f"In {find_city(trip.trip_request.destination).label}.")


def _iter_line_items(trip: Trip) -> Iterator[LineItem]:
    passenger_count = trip.get_result(trip.booking).get("passengers", trip.trip_request.passengers)
    if flight := trip.flight:
        schedule = f"{format_short_date(flight['departs'])}, {format_flight_times(flight)}"
        yield LineItem(
            "Flight",
            f"{flight['name']}, {schedule}, {format_count(passenger_count, 'passenger')}",
            [flight],
            passenger_count,
        )
    for stay in trip.stays:
        city = find_city(stay.city).name
        if hotel := trip.select_hotel(stay):
            schedule = (
                f"{format_count(stay.nights, 'night')} from {format_short_date(stay.check_in.isoformat())}"
            )
            yield LineItem("Hotel", f"{hotel['name']} in {city}, {schedule}", [hotel], stay.nights)
        if activities := [activity for _, activity in trip.schedule_activities(stay)]:
            names = ", ".join(activity["name"] for activity in activities)
            yield LineItem("Activities", names, [*activities], passenger_count)


def _format_table(items: list[LineItem]) -> str:
    rows = [f"| {item.label} | {escape_markdown(item.details)} | {_format_cost([item])} |" for item in items]
    total = [f"| **Total** | | **{_format_cost(items)}** |"] if len(items) > 1 else []
    return "\n".join(["| Item | Details | Cost |", "|---|---|--:|", *rows, *total])


def _format_cost(items: list[LineItem]) -> str:
    totals: defaultdict[str, float] = defaultdict(float)
    for item in items:
        for offer in item.offers:
            totals[offer["currency"]] += offer["price"] * item.quantity
    return escape_markdown(" + ".join(format_price(amount, currency) for currency, amount in totals.items()))


def _iter_notes(trip: Trip, items: list[LineItem]) -> Iterator[str]:
    booking, choice = trip.find_call(trip.booking), trip.find_call(trip.flight_choice)
    if booking_result := parse_result(booking):
        yield escape_markdown(
            f"Reference {booking_result['reference']}. "
            f"{booking_result.get('notice', 'The flight is booked.')}"
        )
    elif booking and booking.status == "rejected":
        yield 'You rejected the booking, so the flight is not booked. Say "another flight" to choose again.'
    elif choice and choice.status == "rejected":
        yield 'You chose no flight, so nothing is booked. Say "another flight", or name another date.'
    for call in trip.progress.recent_calls:
        if call.status == "error":
            yield f"`{call.name}` failed: {escape_markdown(get_error_message(call))}"
    if trip.filter_pending_calls(*map(trip.build_activity_search, trip.stays)):
        yield 'Say "continue" and I will add things to do.'
    if trip.trip_request.via and trip.trip_request.goal != "road_trip":
        yield escape_markdown(
            f"I left out {' and '.join(trip.trip_request.via)}: only my road trips have several cities."
        )
    if booking_result and trip.trip_request.goal == "trip":
        yield 'The flight is one way. Ask for "a flight back" when you are ready.'
    if any(has_samples(item.offers) for item in items):
        yield "*Sample data: these offers and their prices are made up.*"
