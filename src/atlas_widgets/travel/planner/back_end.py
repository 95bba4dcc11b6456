"""Validates back-end results, so that invalid data is reported once, at its source."""

import asyncio
import functools
import inspect
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from atlas_widgets import ToolError

from .offers import Booking, Offer


def validate_offers[OfferType: Offer](result: Any, expected_type: type[OfferType]) -> list[OfferType]:
    raw_offers = _resolve_coroutine(result) or []
    if isinstance(raw_offers, str | Mapping) or not isinstance(raw_offers, Iterable):
        raise ToolError(
            f"The back end must return a list of {expected_type.__name__}, not a {type(raw_offers).__name__}."
        )
    offers: list[OfferType] = [_validate_value(offer, expected_type) for offer in raw_offers]
    if len({offer["id"] for offer in offers}) < len(offers):
        raise ToolError("The back end gave two offers the same id. Each needs its own.")
    return offers


def validate_booking(result: Any) -> Booking:
    raw_booking = _resolve_coroutine(result)
    try:
        booking: Booking = _validate_value(raw_booking, Booking)
    except ToolError as error:
        raise ToolError(
            f"The flight may have been booked, so do not book it again. {error} It returned "
            f"{raw_booking!r:.200}."
        ) from None
    return booking


def _resolve_coroutine(result: Any) -> Any:
    """Run `result` if it is a coroutine. Tools call the back end in a thread with no event loop."""
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def _validate_value(value: Any, expected_type: type) -> Any:
    try:
        return _get_type_adapter(expected_type).validate_python(
            to_jsonable_python(value, fallback=_to_jsonable)
        )
    except ValidationError as error:
        messages = (": ".join([*map(str, detail["loc"]), detail["msg"]]) for detail in error.errors())
        raise ToolError(
            f"The back end returned an invalid {expected_type.__name__}. {'; '.join(messages)}."
        ) from None


def _to_jsonable(value: Any) -> Any:
    """Convert a non-JSON `value`, such as a NumPy number from a DataFrame row."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


@functools.cache
def _get_type_adapter(expected_type: type) -> TypeAdapter[Any]:
    return TypeAdapter(expected_type)
