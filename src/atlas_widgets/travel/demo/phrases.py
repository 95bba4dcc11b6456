"""Parses keywords, numbers and dates for the demo model. Input is normalised with `normalize_name`."""

import re
from collections.abc import Mapping
from datetime import date, timedelta

_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_NUMBER = rf"\d{{1,4}}|an?|{'|'.join(_NUMBERS)}"
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in _MONTHS.split())
_FRIDAY = 4
_DAY = r"(\d\d?)(?:st|nd|rd|th)?\b(?! (?:day|night|week|month|people|person|passenger|adult|travel|of us))"
_UNTIL = "(?:to|until|till|and) "
_FROM_NOW = re.compile(rf"\bin ({_NUMBER}) (day|week|month)s?\b")
_DAYS_PER_UNIT = frozendict({"day": 1, "week": 7, "month": 30})


_STOP_WORDS_TEXT = f"""
    {" ".join(_NUMBERS)} {_MONTHS} {" ".join(_WEEKDAYS)} jan feb mar apr jun jul aug sep oct nov dec
    a about actually adults again all also am an and any are around at back based be best between book but
    by can car change cheap choose come could day days departing do drive driving eat explore find flight
    flights fly flying for fortnight from get go going great hello hey hi holiday home hotel hotels how i id
    if ill im in instead into is it its just know leave leaving let lets like live long look love make me
    meant mind month my need new next night nights no not now of ok okay on only or our out passengers people
    plan please rather road see show so sorry spend spring start starting stay summer autumn winter take
    thanks that the then there things this through to today tomorrow total town travel travellers trip try
    us via visit visiting want we week weekend weeks what where will with would yes you
"""
STOP_WORDS = frozenset(_STOP_WORDS_TEXT.split())
"""Words that are not matched as place names and do not make a message off-topic."""

NEGATION_PATTERN = (
    r"(no|not|less|fewer|without|enough|skip|avoid|hate|too many|too much|dont (like|want))( \w+)?"
)
THANKS_PATTERN = re.compile(r"^(ok |great |perfect )?(thanks|thank you|cheers|great|perfect)\b")
CONTINUE_PATTERN = re.compile(
    r"\b(continue|go on|go ahead|carry on|keep going|try again|retry|resume)\b"
    r"|^(yes|yeah|ok|okay|sure)( please| do| thanks)?$"
)
CANCEL_PATTERN = re.compile(r"\b(cancel|never ?mind|forget it)\b|^(please )?stop( please| it| now)?$")


def has_only_stop_words(words: str) -> bool:
    """Whether `words` contains only stop words and numbers."""
    return all(word in STOP_WORDS or word[0].isdigit() for word in words.split())


def parse_count(noun: str, words: str) -> int | None:
    """Return the number before `noun`, which may be a regex: 3 for "three days"."""
    match = re.search(rf"\b({_NUMBER}) (?:{noun})s?\b", words)
    return _parse_number(match[1]) if match else None


def _parse_number(number: str) -> int:
    if number in _NUMBERS:
        return _NUMBERS.index(number) + 1
    return int(number) if number.isdigit() else 1  # "a" or "an"


def parse_passenger_count(words: str) -> int | None:
    if count := parse_count("people|person|passenger|adult|traveller|traveler|of us", words):
        return count
    match = re.search(rf"\bfor (\d|{'|'.join(_NUMBERS)})(?=$| (?:from|in|on|to|please|next|this)\b)", words)
    return _parse_number(match[1]) if match else None


def parse_preferences[Category: str](
    words: str, patterns: Mapping[Category, str]
) -> tuple[list[Category], list[Category]]:
    """Return the liked and the negated keys of `patterns` that `words` mentions."""
    mentioned = [name for name, pattern in patterns.items() if re.search(rf"\b({pattern})\b", words)]
    disliked = [name for name in mentioned if re.search(rf"\b{NEGATION_PATTERN} ({patterns[name]})\b", words)]
    return [name for name in mentioned if name not in disliked], disliked


def parse_night_count(words: str) -> int | None:
    """Return the trip length in nights, such as 2 for "three days"."""
    return _parse_duration(words if _parse_date_offset(words) is None else _FROM_NOW.sub("", words))


def _parse_date_offset(words: str) -> timedelta | None:
    """Parse "in N units" as an offset from today. "Rome in three days" alone is a duration instead."""
    match = _FROM_NOW.search(words)
    if match and (match[2] != "day" or _parse_duration(_FROM_NOW.sub("", words)) is not None):
        return timedelta(days=_parse_number(match[1]) * _DAYS_PER_UNIT[match[2]])
    return None


def _parse_duration(words: str) -> int | None:
    if (nights := parse_count("night", words)) is not None:
        return nights
    if (days := parse_count("day", words)) is not None:
        return max(days - 1, 0)
    if (weeks := parse_count("week", words)) is not None:
        return 7 * weeks
    lengths = {"fortnight": 14, "long weekend": 3, "weekend": 2}
    return next((nights for phrase, nights in lengths.items() if phrase in words), None)


def get_next_weekday(weekday: int = _FRIDAY) -> date:
    return date.today() + timedelta(days=(weekday - date.today().weekday() - 1) % 7 + 1)


def parse_date_range(words: str) -> tuple[date | None, date | None]:
    """Return the start date and any end date. Raises `ValueError` for an invalid or ambiguous date."""
    explicit_dates = _find_explicit_dates(words)
    if not explicit_dates:
        return _parse_relative_date(words), None
    first = _resolve_date(*explicit_dates[0], after=date.today())
    if len(explicit_dates) == 1:
        return first, None
    last = _resolve_date(*explicit_dates[1], after=first)
    if explicit_dates[1][2] and not explicit_dates[0][2]:  # "3 to 9 May 2040" has one year for both
        first = _resolve_date(*explicit_dates[0], after=last - timedelta(days=364))
    if last < first:
        raise ValueError("The range ends before it begins.")
    return first, last


def _find_explicit_dates(words: str) -> list[tuple[str, str, str]]:
    """Return (day, month, year) for each date in `words`. The year may be empty."""
    if iso_dates := re.findall(r"\b(\d{4}) (\d\d) (\d\d)\b", words):
        return [(day, month, year) for year, month, day in iso_dates]
    if re.search(r"\b\d\d? \d\d? (20)?\d\d\b", words) and not re.search(rf"\b({_MONTH})\b", words):
        raise ValueError("Day and month could be in either order.")
    year = r"(?: (20\d\d))?\b"
    # Normalisation replaces dashes with spaces, so exclude "for 2, 12 May" from the range pattern.
    day_first = rf"\b(?:{_DAY} {_UNTIL}(?:the )?|(?<!for ){_DAY} )?{_DAY} (?:of )?({_MONTH}){year}"
    month_first = rf"\b({_MONTH}) {_DAY}(?: (?:{_UNTIL})?{_DAY})?{year}"
    first = re.search(f"(?P<day_first>{day_first})|{month_first}", words)
    if first and first["day_first"]:
        ranges = [(days, month, year) for *days, month, year in re.findall(day_first, words)]
    else:
        ranges = [(days, month, year) for month, *days, year in re.findall(month_first, words)]
    return [(day, month, year) for days, month, year in ranges for day in days if day]


def _parse_relative_date(words: str) -> date | None:
    today = date.today()
    if match := re.search(rf"\bin ({_MONTH})\b(?: (20\d\d))?", words):
        is_this_month = _parse_month(match[1]) == today.month and match[2] in (None, str(today.year))
        return get_next_weekday() if is_this_month else _resolve_date("1", match[1], match[2], after=today)
    if (offset := _parse_date_offset(words)) is not None:
        return today + offset
    if "next month" in words:
        return (today.replace(day=1) + timedelta(days=31)).replace(day=1)
    for phrase, days in {"after tomorrow": 2, "tomorrow": 1, "today": 0, "tonight": 0}.items():
        if phrase in words:
            return today + timedelta(days=days)
    monday = get_next_weekday(0) if re.search(r"\bnext week\b", words) else None
    for number, name in enumerate(_WEEKDAYS):
        if re.search(rf"\b({name}|(on|next|this) {name[:3]})\b", words):
            return monday + timedelta(days=number) if monday else get_next_weekday(number)
    return monday


def _parse_month(month: str) -> int:
    return int(month) if month.isdigit() else [name[:3] for name in _MONTHS.split()].index(month[:3]) + 1


def _resolve_date(day: str, month: str, year: str | None, *, after: date) -> date:
    number = _parse_month(month)
    has_passed = (number, int(day)) < (after.month, after.day)
    return date(int(year or after.year + has_passed), number, int(day))
