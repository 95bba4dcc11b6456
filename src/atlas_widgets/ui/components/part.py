"""The base class of catalog models: positional arguments and concise validation errors."""

import functools
import reprlib
from typing import TYPE_CHECKING, Any

import pydantic
from pydantic.alias_generators import to_camel

from ...errors import ValidationError
from ..notation import format_properties, get_model_schema


class Part(pydantic.BaseModel):
    """Fields declared with `Field(kw_only=False)` may be given by position."""

    model_config = pydantic.ConfigDict(
        alias_generator=to_camel,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
        extra="forbid",
        validate_by_name=True,
    )

    # Type checkers derive each model's own signature from its fields.
    if not TYPE_CHECKING:

        def __init__(self, /, *positional: Any, **keywords: Any) -> None:
            bound_arguments = self._name_arguments(positional)
            if duplicate_names := bound_arguments.keys() & keywords.keys():
                raise ValidationError(f"{type(self).__name__} was given {', '.join(duplicate_names)} twice.")
            try:
                super().__init__(**bound_arguments, **keywords)
            except pydantic.ValidationError as error:
                raise ValidationError(_format_validation_error(type(self), error)) from None

    @classmethod
    def _name_arguments(cls, positional: tuple[Any, ...]) -> dict[str, Any]:
        if not positional:
            return {}
        names = [name for name, field in cls.model_fields.items() if field.kw_only is False]
        if len(positional) > len(names):
            raise ValidationError(
                f"{cls.__name__} takes {' and '.join(names) or 'nothing'} by position, "
                f"but was given {len(positional)} values."
            )
        return dict(zip(names, positional, strict=False))


@functools.lru_cache(maxsize=256)
def _get_expected_properties(model: type[Part]) -> dict[str, str]:
    """Cached, since valid input also fails validation for each non-matching branch of a union."""
    schema, definitions = get_model_schema(model)
    return format_properties(schema, definitions, named_types=())


def _format_validation_error(model: type[Part], error: pydantic.ValidationError) -> str:
    """Format `error` with one message per invalid property; pydantic has one per union branch."""
    expected = _get_expected_properties(model)
    messages: dict[str, str] = {}
    for detail in sorted(error.errors(), key=lambda detail: detail["type"] != "value_error"):
        name = str(detail["loc"][0]) if detail["loc"] else ""
        declaration = expected.get(name) or expected.get(to_camel(name))
        if detail["type"] == "value_error":
            message = f"{name}{': ' if name else ''}{detail['ctx']['error']}"
        elif detail["type"] == "extra_forbidden" and len(detail["loc"]) == 1:
            message = f"Unknown property {name[:60]!r}; the properties are {', '.join(expected)}."
        elif detail["type"] == "missing" and len(detail["loc"]) == 1:
            message = f"Missing property {declaration}."
        elif detail["type"] == "is_instance_of":
            message = (
                f"Bad {name}: a child is a component's id (in Python, a builder); expected {declaration}."
            )
        else:
            message = f"Bad {name} {reprlib.repr(detail['input'])} ({detail['msg']}); expected {declaration}."
        messages.setdefault(name, message)
    return f"{model.__name__}: {' '.join(list(messages.values())[:5])}"
