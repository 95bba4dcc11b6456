"""Name normalisation and text formatting."""

import re
from datetime import date, datetime

from anyascii import anyascii

_CURRENCY_SYMBOLS = frozendict({"EUR": "€", "GBP": "£", "USD": "$"})


def normalize_name(name: str) -> str:
    """Return a key for `name` that ignores case, accents and punctuation."""
    words = re.findall(r"[a-z0-9]+", anyascii(name).lower().replace("'", ""))
    return " ".join("st" if word == "saint" else word for word in words)


def get_town(region: str) -> str:
    """Return the first part of a `region` such as "Lisbon, Portugal"."""
    return region.partition(",")[0].strip()


def format_count(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def format_price(amount: float, currency: str) -> str:
    formatted_amount = f"{amount:,.2f}".removesuffix(".00")
    return (
        f"{_CURRENCY_SYMBOLS[currency]}{formatted_amount}"
        if currency in _CURRENCY_SYMBOLS
        else f"{formatted_amount} {currency}"
    )


def format_short_date(iso_date: str) -> str:
    day: date = datetime.fromisoformat(iso_date)
    return f"{day:%a} {day.day} {day:%b}"


def escape_markdown(text: str) -> str:
    """Escape Markdown syntax in `text`, and collapse whitespace to a single line."""
    return re.sub(r"[\\`*_\[\]<>|~$&]", r"\\\g<0>", " ".join(text.split()))
