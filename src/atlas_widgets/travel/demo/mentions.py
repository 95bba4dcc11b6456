"""Extracts the cities in a sentence, each with its role in the route."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from ..cities import City, find_cities_by_name, find_city_by_airport, is_area
from ..formatting import normalize_name
from .phrases import STOP_WORDS

Role = Literal["from", "to", "via", ""]

_MAX_NAME_WORD_COUNT = 5
_ROLES: frozendict[str, Role] = frozendict(
    {
        **dict.fromkeys(["from", "leaving", "departing", "between"], "from"),
        **dict.fromkeys(["to", "in", "into", "visit", "visiting", "around", "explore"], "to"),
        **dict.fromkeys(["via", "through"], "via"),
    }
)
_ORIGIN_PHRASES = {"out of", "live in", "based in", "im in", "am in", "start in", "starting in"}
_ARROW = re.compile(r"->|→|\s[-–]\s|(?<=\b[A-Z]{3})[-–](?=[A-Z]{3}\b)")
_AMBIGUOUS_CITY_NAMES = {"nice", "split", "male", "la"}


@dataclass(frozen=True)
class Mention:
    place: str
    """An argument for `find_city`, which raises `ToolError` if `is_known` is false."""
    role: Role
    is_known: bool = True


def find_mentions(text: str) -> tuple[list[Mention], str]:
    """Return the places in `text` in order, and the remaining words, normalised."""
    text = _ARROW.sub(" to ", unicodedata.normalize("NFC", text))
    words = re.findall(r"\w[\w'’-]*|[,.?!;]", re.sub(r"(?i)\b(st|ft|d|d\.c)\.", r"\1 ", text))
    mentions: list[Mention] = []
    remaining_words: list[str] = []
    index, last_end = 0, -1
    while index < len(words):
        role = _infer_role(words[:index])
        is_list_item = (
            bool(mentions) and index > last_end and {*words[last_end:index]} <= {",", "and", "then"}
        )
        if is_list_item and mentions[-1].role == "via":
            role = "via"
        match = _match_city(words, index, expected=bool(role) or is_list_item)
        if match is None and role:
            match = _match_unknown_name(words, index)
        if match is None:
            remaining_words.append(words[index])
            index += 1
        else:
            place, index, is_known = match
            mentions.append(Mention(place, role, is_known))
            last_end = index
    return mentions, normalize_name(" ".join(remaining_words))


def _infer_role(preceding_words: list[str]) -> Role:
    if normalize_name(" ".join(preceding_words[-2:])) in _ORIGIN_PHRASES:
        return "from"
    return _ROLES.get(preceding_words[-1].lower(), "") if preceding_words else ""


def _match_city(words: list[str], index: int, *, expected: bool) -> tuple[str, int, bool] | None:
    """Match a city at `index`. Minor towns match only in a place context, since many are common words."""
    for end in _get_end_indices(words, index):
        candidate = " ".join(words[index:end])
        key, following = normalize_name(candidate), [word.lower() for word in words[end : end + 1]]
        is_alone = index == 0 and following in ([], [","], ["."], ["please"])
        has_place_context = expected or is_alone or following == ["to"]
        if key in STOP_WORDS and not (
            candidate.isupper() and has_place_context and not "".join(words).isupper()
        ):
            continue
        airport_city = find_city_by_airport(candidate.upper())
        if airport_city and candidate.isupper() and (has_place_context or airport_city.well_known):
            return candidate, end, True
        if cities := find_cities_by_name(candidate) or find_cities_by_name(re.sub(r"['’]s$", "", candidate)):
            may_be_adjective = key in _AMBIGUOUS_CITY_NAMES and (index == 0 or candidate.islower())
            if has_place_context or (cities[0].well_known and not may_be_adjective):
                return _match_area_suffix(cities, words, end)
        elif airport_city and airport_city.well_known and has_place_context:
            return candidate.upper(), end, True
    return None


def _match_area_suffix(cities: list[City], words: list[str], index: int) -> tuple[str, int, bool]:
    """Consume a country or state at `index`, after the city name, as in "Paris, Texas"."""
    start = index + (words[index : index + 1] == [","])
    for end in _get_end_indices(words, start):
        area = " ".join(words[start:end])
        if not is_area(area) or (
            normalize_name(area) in STOP_WORDS and not (area.isupper() and start > index)
        ):
            continue
        if city := next((city for city in cities if city.lies_in(area)), None):
            return _get_unambiguous_name(city), end, True
        if start > index and not any(other.well_known for other in find_cities_by_name(area)):
            return f"{cities[0].name}, {area}", end, False
    return _get_unambiguous_name(cities[0]), index, True


def _get_unambiguous_name(city: City) -> str:
    """Return the shortest text that `find_city` resolves to `city`."""
    candidates = find_cities_by_name(city.name)
    if candidates[0] == city:
        return city.name
    first_with_label = next(other for other in candidates if other.label == city.label)
    return city.label if first_with_label == city else city.airport["iata"]


def _match_unknown_name(words: list[str], index: int) -> tuple[str, int, bool] | None:
    if words[index - 1].lower() == "to" and words[index].islower() and "from" not in map(str.lower, words):
        return None  # more likely a verb
    end = index
    while (
        end < min(len(words), index + 3)
        and words[end][0].isalpha()
        and normalize_name(words[end]) not in STOP_WORDS
    ):
        end += 1
    return (" ".join(words[index:end]), end, False) if end > index else None


def _get_end_indices(words: list[str], start: int) -> range:
    """Return the possible end indices of a name at `start`, longest first. Punctuation ends a name."""
    end = start
    while end < min(len(words), start + _MAX_NAME_WORD_COUNT) and words[end][0].isalnum():
        end += 1
    return range(end, start, -1)
