"""The catalog's functions. Calls run in the browser, and are re-evaluated when their data changes."""

from collections.abc import Callable
from typing import Any

from ...errors import ValidationError
from .values import Bool, Call, Num, Str


def _create_call(name: str, return_type: Any, **args: Any) -> Call:
    provided_args = {key: value for key, value in args.items() if value is not None}
    return Call(call=name, args=provided_args, return_type=return_type)


def _create_range_call(name: str, value: Str | Num, minimum: float | None, maximum: float | None) -> Call:
    if minimum is None and maximum is None:
        raise ValidationError(f"{name} needs min, max or both.")
    return _create_call(name, "boolean", value=value, min=minimum, max=maximum)


def required(value: Any) -> Call:
    """True unless the value is missing or empty."""
    return _create_call("required", "boolean", value=value)


def regex(value: Str, pattern: str) -> Call:
    """True if the JavaScript pattern matches."""
    return _create_call("regex", "boolean", value=value, pattern=pattern)


def length(value: Str, *, min: int | None = None, max: int | None = None) -> Call:
    """True if the text's length is in range."""
    return _create_range_call("length", value, min, max)


def numeric(value: Num, *, min: float | None = None, max: float | None = None) -> Call:
    """True if the value is a number in range."""
    return _create_range_call("numeric", value, min, max)


def email(value: Str) -> Call:
    """True if the text looks like an email address."""
    return _create_call("email", "boolean", value=value)


def format_string(value: Str) -> Call:
    """Fills in ${/path} and ${formatNumber(value: ${/path}, decimals: 1)}."""
    return _create_call("formatString", "string", value=value)


def format_number(value: Num, *, decimals: Num | None = None, grouping: Bool | None = None) -> Call:
    """A number in the reader's locale."""
    return _create_call("formatNumber", "string", value=value, decimals=decimals, grouping=grouping)


def format_currency(
    value: Num, currency: Str, *, decimals: Num | None = None, grouping: Bool | None = None
) -> Call:
    """An amount in a currency such as "EUR"."""
    return _create_call(
        "formatCurrency", "string", value=value, currency=currency, decimals=decimals, grouping=grouping
    )


def format_date(value: Str | Num, format: Str) -> Call:
    """An ISO 8601 date in a Unicode pattern such as "EEE d MMM, HH:mm"."""
    return _create_call("formatDate", "string", value=value, format=format)


def pluralize(
    value: Num,
    *,
    other: Str,
    zero: Str | None = None,
    one: Str | None = None,
    two: Str | None = None,
    few: Str | None = None,
    many: Str | None = None,
) -> Call:
    """The wording that suits a count."""
    return _create_call(
        "pluralize", "string", value=value, other=other, zero=zero, one=one, two=two, few=few, many=many
    )


def open_url(url: str) -> Call:
    """As a button's action, opens an http, https or mailto address."""
    return _create_call("openUrl", "void", url=url)


def and_(first: Bool, second: Bool, /, *values: Bool) -> Call:
    """True if all in the list are."""
    return _create_call("and", "boolean", values=[first, second, *values])


def or_(first: Bool, second: Bool, /, *values: Bool) -> Call:
    """True if any in the list is."""
    return _create_call("or", "boolean", values=[first, second, *values])


def not_(value: Bool) -> Call:
    """The opposite."""
    return _create_call("not", "boolean", value=value)


FUNCTIONS: frozendict[str, Callable[..., Call]] = frozendict(
    {
        "required": required,
        "regex": regex,
        "length": length,
        "numeric": numeric,
        "email": email,
        "formatString": format_string,
        "formatNumber": format_number,
        "formatCurrency": format_currency,
        "formatDate": format_date,
        "pluralize": pluralize,
        "openUrl": open_url,
        "and": and_,
        "or": or_,
        "not": not_,
    }
)
