"""Validates JSON messages. Import this module lazily, since a2ui-core is slow to import."""

import functools
from typing import Any

from a2ui.core.basic_catalog import BasicCatalog
from a2ui.core.exceptions import A2uiError
from a2ui.core.expressions import ExpressionParser
from a2ui.core.processing.adapters import VersionAdapterFactory
from a2ui.core.validation import STRICT_VALIDATION, PayloadValidator

from ...errors import ValidationError
from ...events.wire import CATALOG_ID
from ...utils.json_codec import round_exact_numbers
from ..components.component import CustomComponent, get_component_class
from ..components.functions import FUNCTIONS
from ..components.surface import Message
from ..flatten import serialize_component
from ..limits import check_component_count
from ..plain_json import to_plain_json
from .calls import iter_calls, iter_component_calls
from .structure import split_message

_VERSIONS = ("v0.9", "v0.9.1")
_CATALOG_IDS = [CATALOG_ID] + [
    f"https://a2ui.org/specification/{version}/{name}.json"
    for version in ("v0_9", "v0_9_1")
    for name in (
        "catalogs/basic/catalog",
        "basic_catalog",
        "catalogs/minimal/catalog",
        "catalogs/minimal/minimal_catalog",
    )
]
_MAX_ERROR_COUNT = 5
_MAX_ERROR_LENGTH = 1200


@functools.cache
def _get_validator() -> PayloadValidator:
    return PayloadValidator(BasicCatalog("0.9"), STRICT_VALIDATION)


def validate_messages(messages: list[Any]) -> list[Message]:
    """Validate `messages` and normalise their components. References between components are not checked."""
    for message_number, message in enumerate(messages, 1):
        try:
            _check_envelope(message)
        except (A2uiError, ValidationError) as error:
            raise ValidationError(f"Message {message_number}: {str(error)[:_MAX_ERROR_LENGTH]}") from None
    updates = [body for kind, body in map(split_message, messages) if kind == "updateComponents"]
    check_component_count(sum(len(update["components"]) for update in updates))
    for update in updates:
        update["components"] = _validate_components(update["components"])
    return messages


def _check_envelope(message: Any) -> None:
    if not isinstance(message, dict) or message.get("version") not in _VERSIONS or len(message) != 2:
        raise ValidationError(
            'A message is an object with "version": "v0.9" and exactly one of createSurface, '
            "updateComponents, updateDataModel and deleteSurface."
        )
    kind, body = split_message(message)
    if not isinstance(body, dict):
        raise ValidationError(f"{kind} must be an object.")
    # a2ui-core treats every "path" key as a pointer, even in plain data, so pass it only the envelope.
    envelope = {key: value for key, value in body.items() if (kind, key) != ("updateDataModel", "value")}
    if kind == "updateComponents":
        components = body.get("components")
        if not isinstance(components, list) or not components:
            raise ValidationError(
                'components must be a list with at least one component, such as the "root".'
            )
        envelope["components"] = [{"id": "root", "component": "Divider"}]
    payload = [{"version": message["version"], kind: envelope}]
    VersionAdapterFactory.resolve_from_payload(payload).extract_operations(payload)
    if "surfaceId" not in body:
        raise ValidationError(f"{kind} needs a surfaceId.")
    if kind == "createSurface":
        if body.get("catalogId") not in _CATALOG_IDS:
            raise ValidationError(f"Unknown catalogId {body.get('catalogId')!r}. Use {CATALOG_ID!r}.")
        if body.get("theme"):
            _get_validator().validate_theme(body["theme"])


def _validate_components(components: list[Any]) -> list[dict[str, Any]]:
    """Report up to `_MAX_ERROR_COUNT` errors together, so that a model can fix them in one retry."""
    accepted, errors = [], []
    for component in components:
        if not isinstance(component, dict) or not isinstance(component.get("id"), str):
            raise ValidationError('Each component is an object with a string "id" and a "component" name.')
        try:
            accepted.append(_validate_component(component))
        except (A2uiError, ValidationError) as error:
            errors.append(f"Component {component['id']!r}: {error}"[:_MAX_ERROR_LENGTH])
            if len(errors) == _MAX_ERROR_COUNT:
                break
    if errors:
        raise ValidationError("\n".join(errors))
    return accepted


def _validate_component(raw_component: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(raw_component.get("component"), str):
        raise ValidationError(
            'Name its type in "component", with the properties beside it: {"id": "a", "component": "Text", '
            '"text": "Hello"}.'
        )
    component_class = get_component_class(raw_component["component"])
    # Models send null for omitted properties. For a custom component, null may be a valid value.
    keeps_null = issubclass(component_class, CustomComponent)
    model = component_class(
        **{k: v for k, v in raw_component.items() if k != "component" and (keeps_null or v is not None)}
    )
    component: dict[str, Any] = to_plain_json(serialize_component(model, raw_component["id"]))
    rounded = round_exact_numbers(component)  # for a2ui-core
    _check_calls(rounded)
    if _get_validator().catalog.get_component(model.type_name):
        _get_validator().validate_component(rounded)
    return component


def _check_calls(component: dict[str, Any]) -> None:
    for name, args in iter_component_calls(component):
        _require_function(name)
        _get_validator().validate_function(name, args)
        if name == "formatString" and isinstance(args["value"], str):
            for nested_name, _ in iter_calls(ExpressionParser().parse(args["value"])):
                _require_function(nested_name)


def _require_function(name: str) -> None:
    if name not in FUNCTIONS:
        raise ValidationError(f"Unknown function {name[:60]!r}. The functions are {', '.join(FUNCTIONS)}.")
