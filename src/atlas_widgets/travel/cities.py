"""Resolves a free-text city name to a city and its airport.

airportsdata does not rank airports, and lists many under a suburb or a local spelling. Well-known cities in
data/cities.csv therefore take precedence, and airportsdata is the fallback.
"""

import difflib
import functools
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from importlib.resources import files

lazy import airportsdata
lazy from airportsdata import Airport

from atlas_widgets import ToolError

from .data import read_table
from .formatting import normalize_name
from .geometry import Point, compute_distance_km

_CLOSED_AIRPORT_CODES = {"GSE", "HEW", "ISL", "NAY", "PNH", "SXF", "THF", "TXL"}
_NON_COMMERCIAL_PATTERN = re.compile(
    r"\b(Air Base|Air Force|AFB|Army|Naval|RAF|Seaplane|Heliport|Executive)\b"
)
type _Airport = Airport  # a dataclass evaluates its annotations, but not an alias

_AIRPORT_SUFFIX_PATTERN = re.compile(r"\s+(International|Regional|Municipal|Airport)\b.*")
_SAME_CITY_KM = 100
_COUNTRIES_WITH_STATES = {"AU", "CA", "US"}
# Overrides for names that the time zone database formats for sorting, such as "Korea (South)".
_COUNTRY_NAMES = frozendict(
    {"GB": "United Kingdom", "KP": "North Korea", "KR": "South Korea", "XK": "Kosovo"}
)


@dataclass(frozen=True)
class City:
    name: str
    region: str
    country_code: str
    centre: Point
    """Approximate. If `well_known` is false, these are the airport's coordinates."""
    airport: _Airport
    well_known: bool = False

    @property
    def country(self) -> str:
        return _load_countries()[self.country_code]

    @property
    def label(self) -> str:
        """Such as "Lisbon, Portugal" or "Paris, Texas, United States"."""
        state = self.region if self.country_code in _COUNTRIES_WITH_STATES else ""
        return ", ".join(dict.fromkeys(filter(None, [self.name, state, self.country])))

    @property
    def airport_label(self) -> str:
        return f"{self.airport['name']} ({self.airport['iata']})"

    @property
    def airport_point(self) -> Point:
        return self.airport["lat"], self.airport["lon"]

    def lies_in(self, area: str) -> bool:
        area_keys = {normalize_name(name) for name in (self.region, self.country, self.country_code)}
        return not area_keys.isdisjoint(
            {normalize_name(area), _load_area_aliases().get(normalize_name(area))}
        )


def find_city(text: str) -> City:
    """Look up "Lisbon", "Paris, Texas" or "LHR". Raises `ToolError`, with suggestions, if there is none."""
    code_match = re.search(r"\(([A-Z]{3})\)", text)
    if city := find_city_by_airport(code_match[1] if code_match else text.strip()):
        return city
    name, *areas = (part.strip() for part in text.split(","))
    candidates = find_cities_by_name(name)
    if city := _find_first_in_areas(candidates, [area for area in areas if area]):
        return city
    if not candidates and (city := find_city_by_airport(name.upper()) or _find_by_alternative_name(name)):
        return city
    labels = list(dict.fromkeys(city.label for city in candidates or _suggest_cities(name)))
    suggestions = " or ".join(labels[:3])
    hint = f"Did you mean {suggestions}?" if labels else "Try a larger city nearby, or an IATA code."
    raise ToolError(f'No city with an airport is called "{text[:80]}". {hint}')


def _suggest_cities(name: str) -> list[City]:
    if is_area(name) and (area_cities := _find_cities_in_area(name)):  # a country or state, such as "Japan"
        return area_cities
    close_keys = difflib.get_close_matches(normalize_name(name), _build_name_index(), n=5, cutoff=0.8)
    return sorted((_build_name_index()[key][0] for key in close_keys), key=lambda city: not city.well_known)


def _find_cities_in_area(area: str) -> list[City]:
    """Return the cities in `area`, well-known cities first."""
    area_cities = (
        city for candidates in _build_name_index().values() for city in candidates if city.lies_in(area)
    )
    return sorted(
        area_cities, key=lambda city: (0,) if city.well_known else (1, *_rank_airport(city.airport))
    )


def _find_first_in_areas(cities: list[City], areas: list[str]) -> City | None:
    """Return the first city in `areas`. Outside `_COUNTRIES_WITH_STATES`, a country match is sufficient."""
    exact_matches = (city for city in cities if all(map(city.lies_in, areas)))
    country_matches = (
        c for c in cities if c.country_code not in _COUNTRIES_WITH_STATES and c.lies_in(areas[-1])
    )
    return next(exact_matches, None) or next(country_matches, None)


def _find_by_alternative_name(name: str) -> City | None:
    """Resolve a metropolitan area code ("LON"), "Berlin Germany" or "London Heathrow"."""
    if metro_area := airportsdata.load_iata_macs().get(name.upper()):
        return _find_first_in_areas(find_cities_by_name(metro_area["name"]), [metro_area["country"]])
    words = normalize_name(_AIRPORT_SUFFIX_PATTERN.sub("", name)).split()
    for split_index in range(len(words), 0, -1):
        cities, area = find_cities_by_name(" ".join(words[:split_index])), " ".join(words[split_index:])
        if city := _find_first_in_areas(cities, [area] if area else []):
            return city
    return None


def find_cities_by_name(name: str) -> list[City]:
    """Return the cities called `name`, most likely first."""
    return _build_name_index().get(normalize_name(name), [])


def find_city_by_airport(code: str) -> City | None:
    if (airport := _load_airports().get(code)) is None:
        return None
    served_cities = [city for city in _load_well_known_cities() if city.airport["iata"] == code]
    derived_city = _create_city_from_airport(airport)
    nearby_cities = [
        city
        for city in find_cities_by_name(derived_city.name)
        if city.well_known and compute_distance_km(city.centre, derived_city.centre) < _SAME_CITY_KM
    ]
    return replace([*nearby_cities, *served_cities, derived_city][0], airport=airport)


def is_area(name: str) -> bool:
    """Whether `name` is a country, state or province."""
    return normalize_name(name) in _load_area_keys()


@functools.cache
def _load_airports() -> dict[str, Airport]:
    return {
        code: airport
        for code, airport in airportsdata.load("IATA").items()
        if code not in _CLOSED_AIRPORT_CODES
    }


@functools.cache
def _build_name_index() -> dict[str, list[City]]:
    index: defaultdict[str, list[City]] = defaultdict(list)
    for row, city in zip(read_table("cities.csv"), _load_well_known_cities(), strict=True):
        for name in row["names"].split(";"):
            index[normalize_name(name)].append(city)
    derived_cities = [
        _create_city_from_airport(airport) for airport in sorted(_load_airports().values(), key=_rank_airport)
    ]
    for city in derived_cities:
        index[normalize_name(city.name)].append(city)
    for city in derived_cities:  # also index "Leeds/Bradford" as Bradford, and "Genoa Airport" as Genoa
        for name in {*city.airport["city"].split("/")[1:], _get_short_name(city.airport)} - {city.name}:
            index[normalize_name(name)].append(city)
    index.pop("", None)
    return dict(index)


@functools.cache
def _load_well_known_cities() -> list[City]:
    cities = []
    for row in read_table("cities.csv"):
        centre = (float(row["lat"]), float(row["lng"]))
        airport = _load_airports().get(row["airport"]) or _find_nearest_airport(centre)
        name, region = row["names"].partition(";")[0], row["region"] or airport["subd"]
        cities.append(City(name, region, row["country"], centre, airport, well_known=True))
    return cities


def _find_nearest_airport(centre: Point) -> Airport:
    """Fallback for a code in cities.csv that airportsdata lacks, since IATA codes get reassigned."""
    commercial_airports = (
        airport
        for airport in _load_airports().values()
        if not _NON_COMMERCIAL_PATTERN.search(airport["name"])
    )
    return min(
        commercial_airports, key=lambda airport: compute_distance_km(centre, (airport["lat"], airport["lon"]))
    )


def _create_city_from_airport(airport: Airport) -> City:
    name = re.split(r"[/(,]", airport["city"])[0].strip() or _get_short_name(airport)
    return City(name, airport["subd"], airport["country"], (airport["lat"], airport["lon"]), airport)


def _get_short_name(airport: Airport) -> str:
    return _AIRPORT_SUFFIX_PATTERN.sub("", airport["name"])


def _rank_airport(airport: Airport) -> tuple[bool, ...]:
    """Return a sort key, major airports first. US airports rank lower: the data includes small airfields."""
    name = airport["name"]
    return (
        bool(_NON_COMMERCIAL_PATTERN.search(name)),
        "International" not in name,
        airport["country"] == "US",
        "Regional" not in name,
    )


@functools.cache
def _load_countries() -> dict[str, str]:
    lines = files("tzdata.zoneinfo").joinpath("iso3166.tab").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines if not line.startswith("#")) | _COUNTRY_NAMES


@functools.cache
def _load_area_aliases() -> dict[str, str]:
    rows = read_table("regions.csv")
    return {
        normalize_name(name): normalize_name(row["region"])
        for row in rows
        for name in row["names"].split(";")
    }


@functools.cache
def _load_area_keys() -> set[str]:
    regions = {airport["subd"] for airport in _load_airports().values()}
    return {
        *map(normalize_name, {*regions, *_load_countries(), *_load_countries().values()}),
        *_load_area_aliases(),
    } - {""}
