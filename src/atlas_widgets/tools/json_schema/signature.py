"""A `Signature` defined by a JSON Schema. Import this module lazily: it is slow to load."""

import copy
import itertools
import re
from collections.abc import Callable, Mapping
from typing import Any

from referencing import Registry
from referencing.exceptions import Unresolvable

from ...errors import ValidationError
from ...ui.jsonschema_import import import_jsonschema
from ...utils.json_codec import round_exact_numbers
from ..context import ToolContext
from ..signature import Arguments, Signature
from .normalize import normalize_schema

import_jsonschema()
import jsonschema  # type: ignore[import-untyped]  # noqa: E402

_MAX_ERROR_COUNT = 10
_MAX_ERROR_LENGTH = 300
# `check_schema` validates neither `$schema` nor the targets of `$ref`.
_MALFORMED_SCHEMA_ERRORS = (TypeError, AttributeError, RecursionError, jsonschema.exceptions.UnknownType)


class InvalidSchemaError(ValidationError):
    """An invalid schema. The message states only the cause; the caller adds the schema's source."""


class SchemaSignature(Signature):
    def __init__(self, schema: dict[str, Any], tool_name: str) -> None:
        self._tool_name = tool_name
        self.context_name = None
        try:
            dialect = jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
            # Skip format checks: a JavaScript-only regular expression would invalidate the whole tool.
            dialect.check_schema(schema, format_checker=None)
            # The default registry would fetch any URL that a `$ref` names.
            self._validator = dialect(schema, registry=Registry())
            self.schema = normalize_schema(schema)
        except (jsonschema.SchemaError, *_MALFORMED_SCHEMA_ERRORS) as error:
            message = str(getattr(error, "message", error))
            raise InvalidSchemaError(message[:_MAX_ERROR_LENGTH]) from None

    def validate(self, raw_arguments: Mapping[str, Any]) -> Arguments:
        try:
            # jsonschema and the MCP SDK need floats for non-integers. The card shows the rounded values.
            values = round_exact_numbers(dict(raw_arguments))
        except (TypeError, ValueError) as error:
            raise ValidationError(f"The arguments for {self._tool_name} must be JSON. {error}.") from None
        try:
            values = self._apply_defaults(self._validate_values(self._drop_invalid_nulls(values)))
        except Unresolvable as error:
            raise self._create_schema_error(f"it refers to {error.ref}, which is not part of it") from None
        except re.error as error:
            raise self._create_schema_error(f"Python cannot read its pattern {error.pattern!r}") from None
        except RecursionError:
            raise self._create_schema_error("its references go round in a circle") from None
        except OverflowError:
            raise self._create_schema_error("a number is too large") from None
        except _MALFORMED_SCHEMA_ERRORS:
            raise self._create_schema_error("it refers to something that is not a schema") from None
        return Arguments(values, copy.deepcopy(values))

    def apply_edit(
        self, proposed: Arguments, original_arguments: Mapping[str, Any], edit: Mapping[str, Any]
    ) -> Arguments:
        revised = self.validate({**proposed.json_values, **edit})
        return proposed if revised == proposed else revised

    def call(self, function: Callable[..., Any], arguments: Arguments, context: ToolContext) -> Any:
        return function(**arguments.values)

    def _drop_invalid_nulls(self, values: dict[str, Any]) -> dict[str, Any]:
        """Drop invalid nulls for optional arguments: models often send null instead of omitting one."""
        invalid_names = {error.path[0] for error in self._validator.iter_errors(values) if error.path}
        optional_names = invalid_names - set(self.schema.get("required", ()))
        return {
            name: value for name, value in values.items() if value is not None or name not in optional_names
        }

    def _validate_values(self, values: dict[str, Any]) -> dict[str, Any]:
        details = "; ".join(
            f"{'.'.join(map(str, error.path))}: {error.message:.{_MAX_ERROR_LENGTH}}".removeprefix(": ")
            for error in itertools.islice(self._validator.iter_errors(values), _MAX_ERROR_COUNT)
        )
        if details:
            raise ValidationError(f"Invalid arguments for {self._tool_name}. {details}.")
        return values

    def _apply_defaults(self, values: dict[str, Any]) -> dict[str, Any]:
        """Add defaults so that the card shows them, skipping any that fail validation against the schema."""
        for name, property_schema in self.schema["properties"].items():
            if name not in values and "default" in property_schema:
                with_default = values | {name: copy.deepcopy(property_schema["default"])}
                values = with_default if self._validator.is_valid(with_default) else values
        return values

    def _create_schema_error(self, reason: str) -> ValidationError:
        return ValidationError(
            f"The arguments for {self._tool_name} cannot be checked against its schema: {reason}."
        )
