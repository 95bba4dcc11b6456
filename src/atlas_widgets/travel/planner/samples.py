"""The sample back end. Its data is fictional and deterministic."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from random import Random
from zoneinfo import ZoneInfo

from ..cities import City
from ..geometry import Point, compute_distance_km, offset_point
from .offers import Activity, Booking, Flight, Hotel, Interest

_MIN_FLIGHT_KM = 80
_MAX_DIRECT_FLIGHT_KM = 14_000
_CRUISE_KM_PER_MINUTE = 13.5

# (airline, departure hour, stop count, fare multiplier)
_SERVICES = [
    ("Sample Air", 7, 0, 1.05),
    ("Example Airways", 10, 1, 0.75),
    ("Demo Wings", 13, 0, 1.25),
    ("Sample Air", 18, 0, 0.95),
]
_HOTELS = [
    ("Sample guesthouse", 2, "Simple rooms, shared kitchen"),
    ("Sample boutique hotel", 4, "Small and quiet, with breakfast"),
    ("Sample grand hotel", 5, "Spa and roof terrace"),
]
# (name, start time, base price, description)
_ACTIVITIES: frozendict[Interest, list[tuple[str, str, int, str]]] = frozendict(
    {
        "culture": [
            ("Sample old town walk", "10:00", 15, "Two hours with a guide"),
            ("Sample museum visit", "14:30", 14, "The highlights, at your own pace"),
            ("Sample craft workshop", "11:00", 35, "Make something to take home"),
        ],
        "food": [
            ("Sample market tasting", "12:30", 30, "Lunch from stall to stall"),
            ("Sample cooking class", "17:00", 55, "Cook three dishes, then eat them"),
            ("Sample bakery tour", "09:00", 20, "Breakfast in three stops"),
        ],
        "outdoors": [
            ("Sample bike ride", "09:30", 25, "An easy loop, bike included"),
            ("Sample viewpoint walk", "16:30", 0, "A short climb for the late light"),
            ("Sample park picnic", "13:00", 18, "A basket and a blanket"),
        ],
        "nightlife": [
            ("Sample live music night", "21:00", 22, "A small stage and local players"),
            ("Sample rooftop evening", "19:30", 28, "Drinks above the streets"),
            ("Sample night walk", "20:30", 12, "The centre after dark"),
        ],
    }
)


def get_first_flight_date(origin: City) -> date:
    """Return today's date in `origin`, or tomorrow's if the last sample flight may have departed."""
    now = datetime.now(ZoneInfo(origin.airport["tz"]))
    return now.date() + timedelta(days=now.hour >= max(hour for _, hour, _, _ in _SERVICES))


def generate_sample_flights(origin: City, destination: City, day: date) -> list[Flight]:
    """Derive times and fares from the distance between the airports and their time zones."""
    km = compute_distance_km(origin.airport_point, destination.airport_point)
    if km < _MIN_FLIGHT_KM:
        return []
    start, end = origin.airport, destination.airport
    rng = Random(f"{start['iata']} {end['iata']} {day}")
    flights = []
    for letter, (airline, hour, stops, fare) in zip("ABCD", _SERVICES, strict=True):
        stops += km > _MAX_DIRECT_FLIGHT_KM
        minutes = 35 + km / _CRUISE_KM_PER_MINUTE + stops * rng.randrange(80, 160)
        departs = datetime.combine(day, time(hour, rng.randrange(0, 60, 5)), ZoneInfo(start["tz"]))
        # Add in UTC so that the duration is correct across a daylight saving transition.
        arrives = departs.astimezone(UTC) + timedelta(minutes=5 * round(minutes / 5))
        flights.append(
            Flight(
                id=f"{start['iata']}-{end['iata']}-{day:%y%m%d}{letter}",
                name=f"{airline} {rng.randrange(100, 1000)}",
                origin=start["iata"],
                destination=end["iata"],
                departs=departs.isoformat(timespec="minutes"),
                arrives=arrives.astimezone(ZoneInfo(end["tz"])).isoformat(timespec="minutes"),
                stops=stops,
                price=round((40 + km * 0.055) * fare * rng.uniform(0.93, 1.07)),
                currency="EUR",
                sample=True,
            )
        )
    return flights


def generate_sample_hotels(city: City, check_in: date, nights: int) -> list[Hotel]:
    price_level = Random(city.label).uniform(0.8, 1.3) * (1.15 if check_in.weekday() in (4, 5) else 1)
    long_stay_discount = 0.9 if nights >= 7 else 1
    hotels = []
    for name, stars, description in _HOTELS:
        lat, lng = _generate_location(city, name)
        hotels.append(
            Hotel(
                id=f"{_get_city_id(city)}-hotel-{stars}",
                name=name,
                stars=stars,
                description=description,
                price=round((30 + 7 * stars**2) * price_level * long_stay_discount),
                currency="EUR",
                lat=lat,
                lng=lng,
                sample=True,
            )
        )
    return hotels


def generate_sample_activities(city: City, interests: Sequence[Interest], limit: int) -> list[Activity]:
    """Select activities round-robin across `interests`, so that a small `limit` still gives variety."""
    activities = []
    for rank in range(3):
        for interest in dict.fromkeys(interests or _ACTIVITIES):
            name, start, price, description = _ACTIVITIES[interest][rank]
            lat, lng = _generate_location(city, name)
            activities.append(
                Activity(
                    id=f"{_get_city_id(city)}-{interest}-{rank + 1}",
                    name=name,
                    category=interest,
                    description=description,
                    time=start,
                    price=round(price * Random(city.label + name).uniform(0.8, 1.3)),
                    currency="EUR",
                    lat=lat,
                    lng=lng,
                    sample=True,
                )
            )
    return activities[:limit]


def create_sample_booking(flight: Flight, passengers: int) -> Booking:
    number = Random(f"{flight['id']} {passengers}").randrange(1000, 10_000)
    return Booking(reference=f"SAMPLE-{number}", sample=True)


def _get_city_id(city: City) -> str:
    """Combine the city name and IATA code, since neither is unique alone."""
    return f"{city.name.replace(' ', '')}-{city.airport['iata']}"


def _generate_location(city: City, name: str) -> Point:
    """Return a deterministic point near the city centre; a more distant one could be in water."""
    rng = Random(city.label + name)
    return offset_point(city.centre, rng.uniform(0.3, 1.1), rng.uniform(0, 360))
