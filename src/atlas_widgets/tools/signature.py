"""A function's parameters as a JSON Schema, and the validation of arguments against it."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, get_args

import pydantic
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_jsonable_python

from ..errors import ValidationError
from ..redaction import register_default_secrets
from ..utils.json_codec import ExactNumber
from ..utils.json_values import convert_object
from .context import ToolContext

_Parameter = inspect.Parameter


@dataclass(frozen=True)
class Arguments:
    """One validated set of arguments, defaults included, in two forms."""

    values: dict[str, Any]
    """The values passed to the function."""
    json_values: dict[str, Any]
    """The same values as JSON, for the card and the log."""


class _UntitledSchemaGenerator(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


class Signature:
    def __init__(self, function: Callable[..., Any], tool_name: str) -> None:
        self._tool_name = tool_name
        try:
            parameters = inspect.signature(function, eval_str=True).parameters
        except (NameError, ValueError) as error:
            raise ValidationError(f"The signature of tool {tool_name} cannot be read: {error}.") from error
        # Keywords bound by a partial, such as an account or a key, are hidden from the model.
        self._bound_names = set(function.keywords) if isinstance(function, functools.partial) else set()
        self._parameters = {name: p for name, p in parameters.items() if name not in self._bound_names}
        self.context_name = next(
            (name for name, p in self._parameters.items() if is_context_parameter(p)), None
        )
        # Field names are generated, since a parameter may be named `json`, `model_config` or `_id`.
        self._fields = {
            f"p{index}": parameter
            for index, parameter in enumerate(self._parameters.values())
            if parameter.name != self.context_name and parameter.kind is not _Parameter.VAR_KEYWORD
        }
        try:
            self._model, self.schema = self._build_model(self._fields)
        except pydantic.PydanticUserError:
            raise self._find_unsupported_parameter() from None

    def validate(self, raw_arguments: Mapping[str, Any]) -> Arguments:
        # Models often send null for an argument that they intend to omit.
        raw_arguments = {
            k: v for k, v in raw_arguments.items() if v is not None or not self._should_omit_null(k)
        }
        try:
            values = self._parse_values(raw_arguments)
        except pydantic.ValidationError as error:
            details = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:10])
            raise ValidationError(f"Invalid arguments for {self._tool_name}. {details}.") from None
        return Arguments(values, _dump_values(values, raw_arguments))

    def apply_edit(
        self, proposed: Arguments, original_arguments: Mapping[str, Any], edit: Mapping[str, Any]
    ) -> Arguments:
        """Apply the user's `edit`. Unedited arguments keep their exact values from `proposed`."""
        changed = {
            k: v for k, v in edit.items() if k not in proposed.json_values or proposed.json_values[k] != v
        }
        if not changed:
            return proposed
        validated = self.validate({**original_arguments, **changed})
        return Arguments(
            proposed.values | {name: validated.values[name] for name in changed},
            proposed.json_values | {name: validated.json_values[name] for name in changed},
        )

    def call(self, function: Callable[..., Any], arguments: Arguments, context: ToolContext) -> Any:
        kwargs = arguments.values | ({self.context_name: context} if self.context_name else {})
        positional_args = [
            kwargs.pop(n) for n, p in self._parameters.items() if p.kind is _Parameter.POSITIONAL_ONLY
        ]
        return function(*positional_args, **kwargs)

    def _parse_values(self, raw_arguments: Mapping[str, Any]) -> dict[str, Any]:
        parsed = self._model.model_validate(raw_arguments)
        values = {}
        for key, parameter in self._fields.items():
            value = getattr(parsed, key)
            if parameter.name not in raw_arguments and _has_plain_default(parameter):
                value = parameter.default  # pydantic copies mutable defaults; pass the original object
            elif isinstance(value, Iterator) and key in parsed.model_fields_set:
                value = list(value)  # pydantic validates an `Iterable` lazily; dumping would consume it
            values[parameter.name] = value
        extra = parsed.model_extra or {}
        return values | {name: value for name, value in extra.items() if name not in self._bound_names}

    def _should_omit_null(self, name: str) -> bool:
        """Whether the parameter is optional, and of a type that cannot be null."""
        property_schema = self.schema["properties"].get(name, {})
        variants = property_schema.get("anyOf", [property_schema])
        is_typed = all(v.get("type", "null") != "null" or "$ref" in v for v in variants)
        return is_typed and name not in self.schema.get("required", ())

    def _build_model(
        self, fields: Mapping[str, _Parameter]
    ) -> tuple[type[pydantic.BaseModel], dict[str, Any]]:
        has_var_keyword = any(p.kind is _Parameter.VAR_KEYWORD for p in self._parameters.values())
        config = pydantic.ConfigDict(extra="allow" if has_var_keyword else "forbid", allow_inf_nan=False)
        definitions: dict[str, Any] = {
            key: self._define_field(parameter) for key, parameter in fields.items()
        }
        model = pydantic.create_model(self._tool_name, __config__=config, **definitions)
        schema = model.model_json_schema(schema_generator=_UntitledSchemaGenerator)
        schema.pop("title", None)
        _register_default_credentials(schema)
        return model, schema

    def _define_field(self, parameter: _Parameter) -> tuple[Any, Any]:
        if parameter.kind is _Parameter.VAR_POSITIONAL:
            raise ValidationError(
                f"Tool {self._tool_name} takes *{parameter.name}, but a model passes arguments by name. "
                "Take a list instead."
            )
        annotation = Any if parameter.annotation is parameter.empty else parameter.annotation
        default = ... if parameter.default is parameter.empty else parameter.default
        return Annotated[annotation, pydantic.Field(alias=parameter.name)], default

    def _find_unsupported_parameter(self) -> ValidationError:
        for key, parameter in self._fields.items():
            try:
                self._build_model({key: parameter})
            except pydantic.PydanticUserError as error:
                return ValidationError(
                    f"Parameter `{parameter}` of tool {self._tool_name} cannot be described to a model. "
                    "Use JSON types, an enum, a dataclass or a pydantic model. "
                    f"({error.message.splitlines()[0]})"
                )
        return ValidationError(f"The parameters of tool {self._tool_name} cannot be described to a model.")


def _register_default_credentials(schema: Mapping[str, Any]) -> None:
    """Register defaults such as `api_key: str = KEY`, which would leak into the schema and approval cards."""
    for definition in (schema, *schema.get("$defs", {}).values()):
        for name, property_schema in definition.get("properties", {}).items():
            register_default_secrets(name, property_schema.get("default"))


def is_context_parameter(parameter: _Parameter) -> bool:
    annotation = parameter.annotation
    if annotation is parameter.empty:
        return parameter.name == "ctx"
    return annotation == "ToolContext" or ToolContext in (annotation, *get_args(annotation))


def _dump_values(values: Mapping[str, Any], raw_arguments: Mapping[str, Any]) -> dict[str, Any]:
    serializable = {
        name: repr(value) if isinstance(value, Iterator) else value for name, value in values.items()
    }
    dumped = to_jsonable_python(
        serializable, fallback=_convert_default, inf_nan_mode="strings", by_alias=True
    )
    return {name: _restore_excluded_fields(value, raw_arguments.get(name)) for name, value in dumped.items()}


def _convert_default(value: object) -> Any:
    try:
        return convert_object(value) if getattr(value, "ndim", None) == 0 else repr(value)
    except TypeError:
        return repr(value)


def _restore_excluded_fields(dumped: Any, raw_value: Any) -> Any:
    """Add the fields of `raw_value` that `dumped` excludes, since the tool still receives them."""
    if isinstance(raw_value, ExactNumber) and dumped == str(raw_value):
        return raw_value  # pydantic dumps it as a string
    if isinstance(dumped, dict) and isinstance(raw_value, dict):
        excluded = {
            key: to_jsonable_python(value, fallback=repr)
            for key, value in raw_value.items()
            if key not in dumped
        }
        return {
            key: _restore_excluded_fields(value, raw_value.get(key)) for key, value in dumped.items()
        } | excluded
    if isinstance(dumped, list) and isinstance(raw_value, list) and len(dumped) == len(raw_value):
        return [_restore_excluded_fields(*pair) for pair in zip(dumped, raw_value, strict=True)]
    return dumped


def _has_plain_default(parameter: _Parameter) -> bool:
    return parameter.default is not parameter.empty and not isinstance(parameter.default, FieldInfo)
