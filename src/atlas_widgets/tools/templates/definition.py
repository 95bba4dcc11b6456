"""Validation of template tool definitions."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any, get_args

from ...errors import ValidationError
from ...utils.json_codec import dump_json
from .definition_types import ParameterType, ToolDefinition, ToolParameter
from .syntax import parse_template

MAX_NAME_LENGTH = 64
MAX_DESCRIPTION_LENGTH = 900
MAX_PARAMETER_COUNT = 20
MAX_TEMPLATE_BYTES = 8_192

_INVALID_NAME_CHARACTER = re.compile(r"^[0-9]|[^A-Za-z0-9_]")
# White space, and the joiners that emoji and some scripts need.
_ALLOWED_INVISIBLE_CHARACTERS = "\n\r\t\u200c\u200d"


def validate_definition(draft: Mapping[str, Any]) -> ToolDefinition:
    """Return `draft` with defaults applied, or raise one `ValidationError` that lists all its errors."""
    if errors := collect_errors(draft):
        raise ValidationError(" ".join(errors.values()))
    return ToolDefinition(
        name=draft["name"],
        description=draft["description"],
        parameters=_parse_parameters(draft["parameters"]),
        template=serialize_template(draft["template"]),
    )


def collect_errors(draft: Mapping[str, Any]) -> dict[str, str]:
    """Return the first error in each field of `draft`, keyed by field name."""
    checks: dict[str, Callable[[Any], object]] = {
        "name": lambda name: _check_name(name, "The tool"),
        "description": _check_description,
        "parameters": _parse_parameters,
        "template": lambda template: _check_template(template, draft.get("parameters")),
    }
    errors = {}
    for field_name, check in checks.items():
        try:
            check(draft.get(field_name))
        except ValidationError as error:
            errors[field_name] = str(error)
    return errors


def serialize_template(template: object) -> str:
    """Return `template` as text, serializing a dict or a list as JSON."""
    if isinstance(template, str):
        return template
    if not isinstance(template, dict | list):
        raise ValidationError(f"A template is JSON text, a dict or a list; got {template!r:.60}.")
    try:
        return dump_json(template, indent=2)
    except (TypeError, ValueError, RecursionError) as error:
        raise ValidationError(f"The template is not JSON: {error}.") from None


def _check_name(name: object, subject: str) -> None:
    if not isinstance(name, str) or not name:
        raise ValidationError(f"{subject} needs a name.")
    if len(name) > MAX_NAME_LENGTH:
        raise ValidationError(
            f"{subject} has a name of {len(name):,} characters; the limit is {MAX_NAME_LENGTH}."
        )
    if _INVALID_NAME_CHARACTER.search(name):
        raise ValidationError(
            f"{subject} cannot be named {name!r}. Use ASCII letters, digits and _, and no digit first."
        )


def _check_description(description: object) -> None:
    if not isinstance(description, str) or not description.strip():
        raise ValidationError("The tool needs a description, which tells the model when to use it.")
    _check_description_text(description, "The description")


def _check_description_text(text: object, subject: str) -> None:
    if not isinstance(text, str):
        raise ValidationError(f"{subject} must be text; got {text!r:.60}.")
    if len(text) > MAX_DESCRIPTION_LENGTH:
        raise ValidationError(
            f"{subject} has {len(text):,} characters; the limit is {MAX_DESCRIPTION_LENGTH}."
        )
    _check_visible_characters(text, subject)


def _check_visible_characters(text: str, subject: str) -> None:
    """Reject invisible characters in `text`: the model would read them, but the approver cannot see them."""
    for index, character in enumerate(text):
        if (
            unicodedata.category(character) in ("Cc", "Cf", "Cs")
            and character not in _ALLOWED_INVISIBLE_CHARACTERS
        ):
            location = f"after {text[max(index - 20, 0) : index]!r}" if index else "at its start"
            raise ValidationError(f"{subject} has the invisible character U+{ord(character):04X} {location}.")


def _parse_parameters(entries: object) -> list[ToolParameter]:
    if not isinstance(entries, list | tuple):
        raise ValidationError(f'parameters must be a list such as [{{"name": "city"}}]; got {entries!r:.60}.')
    if len(entries) > MAX_PARAMETER_COUNT:
        raise ValidationError(
            f"The tool has {len(entries):,} parameters; the limit is {MAX_PARAMETER_COUNT}."
        )
    by_name: dict[str, ToolParameter] = {}
    for number, entry in enumerate(entries, 1):
        parameter = _parse_parameter(entry, f"Parameter {number}")
        if by_name.setdefault(parameter["name"], parameter) is not parameter:
            raise ValidationError(f"Two parameters are named {parameter['name']}. Rename one.")
    return list(by_name.values())


def _parse_parameter(entry: object, subject: str) -> ToolParameter:
    keys = ToolParameter.__annotations__.keys()
    if not isinstance(entry, Mapping) or entry.keys() - keys:
        raise ValidationError(
            f"{subject} must be a dict with keys among {', '.join(keys)}; got {entry!r:.80}."
        )
    parameter = ToolParameter(
        name=entry.get("name", ""),
        type=entry.get("type", "string"),
        required=entry.get("required", True),
        description=entry.get("description", ""),
    )
    _check_name(parameter["name"], subject)
    _check_description_text(parameter["description"], f"The description of {parameter['name']}")
    if parameter["type"] not in get_args(ParameterType):
        types = ", ".join(get_args(ParameterType))
        raise ValidationError(f"{subject} has the type {parameter['type']!r:.60}. Use one of: {types}.")
    if not isinstance(parameter["required"], bool):
        raise ValidationError(f"{subject} must have True or False for required.")
    return parameter


def _check_template(template: object, parameters: object) -> None:
    text = serialize_template(template)
    if not text.strip():
        raise ValidationError('The tool needs a template, such as {"answer": 42}.')
    if (size := len(text.encode(errors="replace"))) > MAX_TEMPLATE_BYTES:
        raise ValidationError(f"The template has {size:,} bytes; the limit is {MAX_TEMPLATE_BYTES:,}.")
    _check_visible_characters(text, "The template")
    # Read the names without validation, so that an invalid parameter does not also cause a template error.
    entries = parameters if isinstance(parameters, list | tuple) else ()
    parse_template(text, [str(p["name"]) for p in entries if isinstance(p, Mapping) and p.get("name")])
