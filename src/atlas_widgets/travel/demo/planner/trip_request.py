"""The user's trip request, accumulated from all user messages."""

import re
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from ...planner.offers import Interest
from ..mentions import Mention, find_mentions
from ..phrases import (
    CONTINUE_PATTERN,
    has_only_stop_words,
    parse_date_range,
    parse_night_count,
    parse_passenger_count,
    parse_preferences,
)

Goal = Literal["trip", "road_trip", "flights", "hotels", "activities"]

_GOALS: frozendict[Goal, str] = frozendict(
    {
        "road_trip": r"road ?trip|drive|driving|by car",
        "activities": r"(things?|what|what is there|whats there|stuff) to (do"
        r"|see|eat)|activit(y|ies)|sightseeing"
        r"|sights|attractions|what (can|should) (i|we) (do|see)",
        "flights": r"flights?",
        "hotels": r"hotels?|(where|places?|somewhere) to stay|accommodation",
        "trip": r"trip|weekend|holiday|vacation|getaway|city break|itinerary",
    }
)
_WEAK_GOAL = re.compile(r"\b(plan|visit|travel|fly|go to|going to|take me)\b")
_INTERESTS: frozendict[Interest, str] = frozendict(
    {
        "food": r"food|foodie|eat|eating|restaurants?|markets?",
        "culture": r"culture|cultural|museums?|history|art",
        "outdoors": r"outdoors?|nature|hiking|parks?|cycling",
        "nightlife": r"nightlife|bars?|music|clubs?",
    }
)
ANOTHER_FLIGHT_PATTERN = re.compile(
    r"\b(cheaper|cheapest|expensive|earlier|later|too (early|late)|direct|non ?stop"
    r"|(another|different|other) (flights?|ones?|options?)|choose again)\b"
)
_PICKS_HOTEL = re.compile(r"\b(choose|pick) (\w+ ){0,3}hotel|\bhotels? .*\b(me|ill) (choose|pick)\b")
_RETURN_FLIGHT = re.compile(r"\b(return flight|(flight|fly) (back|home))\b")


@dataclass(frozen=True)
class TripRequest:
    goal: Goal = "trip"
    origin: str = ""
    destination: str = ""
    via: tuple[str, ...] = ()
    start: date | None = None
    nights: int = 2
    passengers: int = 1
    interests: tuple[Interest, ...] = ()
    picks_hotel: bool = False
    is_return_flight: bool = False
    """If true, the outbound trip stays on the map."""
    unknown_places: tuple[str, ...] = ()
    """Place names that were not found. They are reported in one response, then cleared."""

    @property
    def needs_origin(self) -> bool:
        is_loop = self.goal == "road_trip" and self.via
        has_same_endpoints = self.origin == self.destination and not is_loop
        return self.goal in ("trip", "road_trip", "flights") and (has_same_endpoints or not self.origin)

    def remove_unknown_places(self) -> TripRequest:
        origin, destination = ("" if p in self.unknown_places else p for p in (self.origin, self.destination))
        via = tuple(place for place in self.via if place not in self.unknown_places)
        return replace(self, origin=origin, destination=destination, via=via, unknown_places=())


@dataclass(frozen=True)
class ParseResult:
    trip_request: TripRequest
    is_new_request: bool = False
    requests_another_flight: bool = False
    requests_return_flight: bool = False


def parse_request(text: str, previous: TripRequest | None) -> ParseResult | None:
    """Merge `text` into `previous`; `None` if unrecognised. Raises `ValueError` for an ambiguous date."""
    previous = previous and previous.remove_unknown_places()
    mentions, words = find_mentions(text)
    goal = _parse_goal(words)
    asks_for_travel = bool(goal or _WEAK_GOAL.search(words))
    liked, disliked = parse_preferences(words, _INTERESTS)
    interests = tuple(liked or [name for name in _INTERESTS if disliked and name not in disliked])
    if not (asks_for_travel or has_only_stop_words(words)):
        mentions = []  # as in "What is the weather in Paris?"
    origin, destination, via = _parse_route(mentions, previous)
    start, end = parse_date_range(words)
    nights = (end - start).days if start and end else parse_night_count(words)
    passengers = parse_passenger_count(words)

    if previous and not destination:
        if _RETURN_FLIGHT.search(words) and previous.origin:
            return ParseResult(previous, requests_return_flight=not previous.is_return_flight)
        if (
            ANOTHER_FLIGHT_PATTERN.search(words)
            and previous.goal in ("trip", "flights")
            and not (origin or start)
        ):
            return ParseResult(previous, requests_another_flight=True)
    has_details = origin or destination or via or start or passengers or nights is not None
    if not (has_details or goal or (previous and (interests or CONTINUE_PATTERN.search(words)))):
        return None
    if not (previous or asks_for_travel or mentions):
        return None

    is_new_request = previous is None or bool(asks_for_travel and destination and previous.destination)
    base = previous or TripRequest()
    if is_new_request:
        default_origin = base.destination if base.is_return_flight else base.origin
        base = TripRequest(origin=default_origin, passengers=base.passengers)
    elif base.needs_origin and origin:
        goal = None  # "a flight from Berlin" only supplies the origin, so keep the goal
    trip_request = replace(
        base,
        goal=goal or base.goal,
        origin=origin or base.origin,
        destination=destination or base.destination,
        via=via or base.via,
        start=start or base.start,
        nights=base.nights if nights is None else max(nights, 1),
        passengers=passengers or base.passengers,
        interests=interests or base.interests,
        picks_hotel=base.picks_hotel or bool(_PICKS_HOTEL.search(words)),
        unknown_places=tuple(mention.place for mention in mentions if not mention.is_known),
    )
    return ParseResult(trip_request, is_new_request)


def _parse_goal(words: str) -> Goal | None:
    """Return the first goal in `words`, so that "things to do this weekend" is not parsed as a trip."""
    starts = {goal: match.start() for goal, p in _GOALS.items() if (match := re.search(rf"\b({p})\b", words))}
    if "road_trip" in starts:
        return "road_trip"
    if "flights" in starts and "hotels" in starts:
        return "trip"
    return min(starts, key=starts.__getitem__, default=None)


def _parse_route(mentions: list[Mention], previous: TripRequest | None) -> tuple[str, str, tuple[str, ...]]:
    def get_places(role: str) -> list[str]:
        with_role = [mention for mention in mentions if mention.role == role]
        return [mention.place for mention in [m for m in with_role if m.is_known] or with_role]

    origins, targets, untagged = get_places("from"), get_places("to"), get_places("")
    answers_question = previous and previous.destination and previous.needs_origin
    starts_route = len(mentions) > 1 and not mentions[0].role
    if not origins and untagged and (starts_route or answers_question):
        origins = [untagged.pop(0)]
    *intermediate, destination = targets or untagged or [""]
    return next(iter(origins), ""), destination, (*intermediate, *get_places("via"))
