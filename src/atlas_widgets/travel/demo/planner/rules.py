"""Generates the next response of either agent, from the first incomplete step of the trip."""

from datetime import date

from atlas_widgets import ToolError
from atlas_widgets.models import Request

from ...cities import find_city
from ...formatting import escape_markdown, format_count, format_short_date
from ...planner.decisions import MAX_PASSENGER_COUNT
from ...planner.searches import MAX_NIGHT_COUNT
from ..model import REAL_MODEL_HINT, Call, DemoResponse, create_fallback_response
from .progress import Intent, Progress
from .route import build_itinerary_call
from .summary import compute_leg_distances_km, summarise_trip
from .trip import Trip

PLANNER = "TripPlanner"
CURATOR = "ExperienceCurator"

_MAX_DRIVE_KM = 4_500
_FALLBACK_RESPONSE = create_fallback_response(
    "Plan 4 days in Rome, flying from Dublin on 12 May",
    "Things to do in Mexico City",
    "Flights from JFK to Paris",
    "A road trip from Munich to Venice via Innsbruck",
)
_REPLIES: frozendict[Intent, DemoResponse] = frozendict(
    {
        "thanks": DemoResponse("You're welcome. Name another city whenever you like."),
        "give_up": DemoResponse('All right, I have stopped. Say "continue" to pick it up again.'),
        "bad_date": DemoResponse(
            'That date is not in the calendar, or is ambiguous. Please ask again with one like "12 May".'
        ),
        "unclear_note": DemoResponse(
            "I don't understand that note, so I have stopped there. "
            f'Say "continue", "another flight", or a new city or date.\n\n{REAL_MODEL_HINT}'
        ),
    }
)


def generate_response(request: Request) -> DemoResponse:
    progress = Progress.from_request(request)
    if progress.intent != "wish" or progress.trip_request is None:
        return _REPLIES.get(progress.intent, _FALLBACK_RESPONSE)
    trip = Trip(progress.trip_request, progress)
    if question := _get_clarifying_question(trip):
        return DemoResponse(question)
    return _respond_as_curator(trip) if request.agent == CURATOR else _respond_as_planner(trip)


def _get_clarifying_question(trip: Trip) -> str | None:
    """Return a question if the trip request is incomplete or invalid, or `None` if searching can start."""
    trip_request = trip.trip_request
    try:
        for place in filter(None, [trip_request.destination, trip_request.origin, *trip_request.via]):
            find_city(place)
    except ToolError as error:
        return escape_markdown(str(error))
    if not trip_request.destination:
        return "Where would you like to go?"
    destination = escape_markdown(find_city(trip_request.destination).label)
    if trip_request.needs_origin and trip_request.origin:
        return f"That starts and ends in {destination}. Which other city are you leaving from?"
    if trip_request.needs_origin:
        return f"{destination}: good choice. Which city are you leaving from?"
    if trip_request.nights > MAX_NIGHT_COUNT:
        return f"I can plan up to {MAX_NIGHT_COUNT} nights. How many would you like?"
    if trip_request.passengers > MAX_PASSENGER_COUNT and trip.flight_search:
        return (
            f"One booking takes up to {MAX_PASSENGER_COUNT} people. Give a smaller number, such as "
            '"4 people".'
        )
    if trip_request.start and trip_request.start < date.today():
        return f"{trip_request.start} is in the past. Which date would you like?"
    if trip_request.goal == "road_trip" and max(compute_leg_distances_km(trip)) > _MAX_DRIVE_KM:
        return f'{destination} is too far to drive in one go. Add cities with "via", or ask for flights.'
    return None


def _respond_as_planner(trip: Trip) -> DemoResponse:
    if searches := trip.filter_pending_calls(trip.flight_search, *map(trip.build_hotel_search, trip.stays)):
        return _create_search_response(trip, searches)
    if choice := trip.filter_pending_calls(trip.flight_choice):
        return DemoResponse(
            f"I found {format_count(len(trip.flights), 'flight')}. Pick the one that suits you.", choice
        )
    if (booking := trip.filter_pending_calls(trip.booking)) and trip.selected_flight:
        return DemoResponse(
            f"{escape_markdown(trip.selected_flight['name'])} it is. Please check the booking.", booking
        )
    if choices := trip.filter_pending_calls(*map(trip.build_hotel_choice, trip.stays)):
        return DemoResponse("Pick the hotel that suits you.", choices[:1])
    # The round trip to the curator uses both handoffs that a turn allows.
    if _get_pending_activity_searches(trip) and not trip.progress.handoff_count:
        city = find_city(trip.trip_request.destination).name
        return DemoResponse(calls=[_create_handoff_call(CURATOR, f"Find things to do in {city}.")])
    if not trip.trip_request.is_return_flight and (
        itinerary_calls := trip.filter_pending_calls(build_itinerary_call(trip))
    ):
        return DemoResponse(calls=itinerary_calls)
    return DemoResponse(summarise_trip(trip))


def _create_search_response(trip: Trip, searches: list[Call]) -> DemoResponse:
    search_targets = " and ".join(dict.fromkeys(call.name.removeprefix("search_") for call in searches))
    if trip.find_call(trip.flight_choice) in trip.progress.recent_calls:
        return DemoResponse("That flight lands on another day, so I'll check hotels from then.", searches)
    trip_request, day = trip.trip_request, format_short_date(trip.start.isoformat())
    nights = sum(stay.nights for stay in trip.stays)
    sentences = [
        f"The destination is {find_city(trip_request.destination).label}.",
        f"The journey starts in {find_city(trip_request.origin).label}."
        if trip_request.goal != "hotels"
        else "",
        f"The date is {day}." if trip_request.start else f"No date was given, so I'll take {day}.",
        f"That is {format_count(nights, 'night')} away." if nights else "",
        "The searches don't depend on each other, so they can run together." if len(searches) > 1 else "",
    ]
    return DemoResponse(
        f"I'll look for {search_targets} for {day}.", searches, thought=" ".join(filter(None, sentences))
    )


def _respond_as_curator(trip: Trip) -> DemoResponse:
    if searches := _get_pending_activity_searches(trip):
        theme = " and ".join(trip.trip_request.interests) or "a mix of things to do"
        return DemoResponse(f"Let me look for {theme}.", searches)
    activity_count = sum(len(trip.schedule_activities(stay)) for stay in trip.stays)
    reason = (
        f"Add {format_count(activity_count, 'idea')} to the plan."
        if activity_count
        else "Carry on with the plan."
    )
    return DemoResponse(calls=[_create_handoff_call(PLANNER, reason)])


def _get_pending_activity_searches(trip: Trip) -> list[Call]:
    return trip.filter_pending_calls(*map(trip.build_activity_search, trip.stays))


def _create_handoff_call(agent: str, reason: str) -> Call:
    return Call("handoff_to", {"agent": agent, "reason": reason})
