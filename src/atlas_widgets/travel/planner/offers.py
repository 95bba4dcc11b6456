"""The back-end interface types. Offers are plain JSON, so they can be stored in shared state."""

from collections.abc import Callable, Coroutine, Iterable, Sequence
from datetime import date, datetime
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from pydantic import AfterValidator, ConfigDict, with_config

from ..cities import City
from ..formatting import format_count
from ..itinerary import Latitude, Longitude

Interest = Literal["food", "culture", "outdoors", "nightlife"]

# Extra keys are preserved, since the back end's `book` function may need them.
_LENIENT_CONFIG = ConfigDict(extra="allow", coerce_numbers_to_str=True, allow_inf_nan=False)


def _require_utc_offset(timestamp: str) -> str:
    if datetime.fromisoformat(timestamp).tzinfo is None:
        raise ValueError('the local time needs its UTC offset, as in "2030-05-17T09:00+01:00"')
    return timestamp


OffsetDateTime = Annotated[str, AfterValidator(_require_utc_offset)]


@with_config(_LENIENT_CONFIG)
class Offer(TypedDict):
    id: str
    """Unique among all offers: the model refers to an offer by this alone."""
    name: str
    price: int | float
    """Per person, or per room and night for a hotel."""
    currency: str
    sample: NotRequired[bool]


class Flight(Offer):
    origin: str
    destination: str
    """IATA codes."""
    departs: OffsetDateTime
    arrives: OffsetDateTime
    """ISO 8601, in local time with its UTC offset."""
    stops: int


class Venue(Offer):
    description: str
    lat: Latitude
    lng: Longitude


class Hotel(Venue):
    stars: int


class Activity(Venue):
    category: str
    time: str
    """The suggested start time, as HH:MM."""


@with_config(_LENIENT_CONFIG)
class Booking(TypedDict):
    reference: str
    sample: NotRequired[bool]


type _MaybeAsync[Result] = Result | Coroutine[Any, Any, Result]

FlightSearch = Callable[[City, City, date], _MaybeAsync[Iterable[Flight]]]
HotelSearch = Callable[[City, date, int], _MaybeAsync[Iterable[Hotel]]]
ActivitySearch = Callable[[City, Sequence[Interest], int], _MaybeAsync[Iterable[Activity]]]
FlightBooker = Callable[[Flight, int], _MaybeAsync[Booking]]


def has_samples(offers: Iterable[Offer]) -> bool:
    return any(offer.get("sample") for offer in offers)


def parse_local_times(flight: Flight) -> tuple[datetime, datetime]:
    return datetime.fromisoformat(flight["departs"]), datetime.fromisoformat(flight["arrives"])


def format_flight_times(flight: Flight) -> str:
    """Format the local departure and arrival times, with "+1" for arrival on the next day."""
    departs, arrives = parse_local_times(flight)
    days = (arrives.date() - departs.date()).days
    return f"{departs:%H:%M} – {arrives:%H:%M}" + (f" {days:+}" if days else "")


def format_journey(flight: Flight) -> str:
    """Format the duration and stop count, such as "3 h 25, direct"."""
    departs, arrives = parse_local_times(flight)
    hours, minutes = divmod(round((arrives - departs).total_seconds() / 60), 60)
    return f"{hours} h {minutes:02}, {format_count(flight['stops'], 'stop') if flight['stops'] else 'direct'}"
