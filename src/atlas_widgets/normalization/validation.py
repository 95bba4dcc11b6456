"""Validates one event against AG-UI's schema, then against Atlas's payload types."""

import dataclasses
import functools
import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import pydantic
from ag_ui.core import Event as AnyEvent
from ag_ui.core import EventType
from pydantic import BaseModel, Field, TypeAdapter

from ..errors import ValidationError
from ..events import payloads, remote_payloads
from ..events.records import Usage
from ..events.wire import DELTA_ID_FIELDS, Event, create_event
from .limits import MAX_JSON_DEPTH, MAX_SAFE_INTEGER

_Pair = Annotated[list[Annotated[int, Field(ge=0, le=MAX_SAFE_INTEGER)]], Field(min_length=2, max_length=2)]


class _Marks(TypedDict):
    marks: list[_Pair]


class _Span(TypedDict):
    span: _Pair


class _OnResult(TypedDict):
    isOnResult: bool


class _Result(TypedDict):
    finishReason: str
    message: NotRequired[str]


class _SnapshotMessage(TypedDict):
    id: str
    role: Literal["user", "assistant", "system"]
    content: str


class _Surface(TypedDict):
    a2ui_operations: list[dict[str, Any]]


class _AppendOperation(TypedDict):
    op: Literal["add"]
    path: Literal["/a2ui_operations/-"]
    value: dict[str, Any]


class _EmptyPayload(TypedDict):
    pass


CUSTOM_PAYLOADS: frozendict[str, Any] = frozendict(
    {
        "TOOL_STATUS": payloads.CallProgress,
        "TOOL_LATE_RESULT": payloads.LateResult,
        "INTERRUPT_REQUESTED": payloads.InterruptRequested,
        "INTERRUPT_RESUMED": payloads.InterruptResumed,
        "AGENT_HANDOFF": payloads.Handoff,
        "SURFACE_ANSWERED": payloads.SurfaceAnswered,
        "CONTEXT_TRIMMED": payloads.ContextTrimmed,
        "TOOL_UPDATE": payloads.CallUpdate,
        "PICTURES": payloads.ImageContents,
        "NOTICE": payloads.Notice,
        "DISCARDED_SPENDING": payloads.Spending,
        "TEXT_WAS_THOUGHT": _EmptyPayload,
        "REMOTE_RUN_ENDED": remote_payloads.RemoteRunEnded,
        "REMOTE_MESSAGES": remote_payloads.RemoteMessages,
        "PROTOCOL_NOTE": remote_payloads.ProtocolNote,
    }
)
_REQUIRED_PAYLOADS: frozendict[str, Any] = frozendict(
    {
        "RUN_STARTED": payloads.RunInfo,
        "RUN_ERROR": payloads.ErrorInfo,
        "STEP_STARTED": payloads.RoundInfo,
        "STEP_FINISHED": payloads.RoundOutcome,
        "TOOL_CALL_START": payloads.CallInfo,
        "TOOL_CALL_RESULT": payloads.CallOutcome,
        "ACTIVITY_SNAPSHOT": payloads.SurfaceInfo,
    }
)
_OPTIONAL_PAYLOADS: frozendict[str, Any] = frozendict(
    {
        "TEXT_MESSAGE_START": payloads.PromptInfo,
        "REASONING_ENCRYPTED_VALUE": _OnResult,
        **dict.fromkeys(DELTA_ID_FIELDS, _Marks),
    }
)
# Fields that Atlas uses more narrowly than AG-UI allows.
_NARROWER_FIELDS: frozendict[str, tuple[str, Any]] = frozendict(
    {
        "RUN_FINISHED": ("result", _Result),
        "TOOL_CALL_RESULT": ("content", str),
        "STATE_SNAPSHOT": ("snapshot", dict[str, Any]),
        "MESSAGES_SNAPSHOT": ("messages", list[_SnapshotMessage]),
        "ACTIVITY_SNAPSHOT": ("content", _Surface),
        "ACTIVITY_DELTA": ("patch", list[_AppendOperation]),
    }
)
_IN_PROGRESS_STATUSES = ("pending", "queued", "running")
# Any date from 2001 to 2286 has 10 digits in seconds, 16 in microseconds and 19 in nanoseconds.
_MILLISECONDS_BY_DIGITS = frozendict({10: 1e3, 16: 1e-3, 19: 1e-6})
_MILLISECOND_TIMESTAMP_RANGE = range(10**12, 10**13)
_BASE64 = re.compile(r"[A-Za-z0-9+/]++={0,2}")
_EVENT_TYPES = frozenset(kind.value for kind in EventType)
_USAGE_FIELDS = frozenset(field.name for field in dataclasses.fields(Usage))
_AG_UI_ADAPTER: TypeAdapter[Any] = TypeAdapter(AnyEvent)
_get_adapter = functools.cache(TypeAdapter)


def validate_ag_ui_event(source: Any) -> Event:
    """Return a copy of `source` with only AG-UI's fields, in camelCase. Unknown types are wrapped in RAW."""
    if not isinstance(source, dict) or not isinstance(kind := source.get("type"), str):
        raise ValidationError('this is not an AG-UI event, which is a JSON object with a "type"')
    # RAW allows one more level, so that any valid event can be wrapped.
    check_json(source, MAX_JSON_DEPTH + 1 if kind == "RAW" else MAX_JSON_DEPTH)
    if (timestamp := source.get("timestamp")) is not None and not (
        type(timestamp) is int and timestamp in _MILLISECOND_TIMESTAMP_RANGE
    ):
        source = source | {"timestamp": _to_milliseconds(timestamp)}
    if kind not in _EVENT_TYPES:
        return validate_ag_ui_event(wrap_as_raw_event(source))
    if kind in ("RUN_STARTED", "MESSAGES_SNAPSHOT"):
        source = _replace_binary_parts(source)
    try:
        model = _AG_UI_ADAPTER.validator.validate_python(source)
    except pydantic.ValidationError as error:
        raise _convert_validation_error(kind, "", error, skip_count=1) from None
    return _dump_model(model) | {"type": kind}


def validate_atlas_payloads(validated_event: Event) -> None:
    """Validate Atlas's payloads in a result of `validate_ag_ui_event`, removing unknown keys in place."""
    kind = validated_event["type"]
    if kind == "CUSTOM" and (expected_type := CUSTOM_PAYLOADS.get(validated_event["name"])):
        validated_event["value"] = _validate_value(
            expected_type, validated_event["value"], validated_event["name"], "value"
        )
        _check_values(validated_event["name"], validated_event["value"])
    if (narrowed_field := _NARROWER_FIELDS.get(kind)) and (field := narrowed_field[0]) in validated_event:
        validated_event[field] = _validate_value(narrowed_field[1], validated_event[field], kind, field)
    payload = validated_event.pop("metadata", {}).get("atlas")
    expected_type = _REQUIRED_PAYLOADS.get(kind) or (payload is not None and _OPTIONAL_PAYLOADS.get(kind))
    if kind == "REASONING_ENCRYPTED_VALUE" and validated_event["subtype"] == "message":
        expected_type = _Span
    if expected_type:
        validated_event["metadata"] = {
            "atlas": _validate_value(expected_type, payload, kind, "metadata.atlas")
        }
        _check_values(kind, validated_event["metadata"]["atlas"])


def check_json(value: Any, max_depth: int) -> None:
    """Raise if lists and objects nest more than `max_depth` deep, or a number is not finite."""
    if isinstance(value, dict | list):
        if max_depth <= 0:
            raise ValidationError(f"the data nests more than {MAX_JSON_DEPTH} levels deep")
        for item in value.values() if isinstance(value, dict) else value:
            if type(item) is not str and type(item) is not int:
                check_json(item, max_depth - 1)
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValidationError(f"the data holds the number {value}, which JSON does not allow")


def wrap_as_raw_event(source: Event) -> Event:
    """Wrap `source` in a RAW event, which is stored but has no effect."""
    return create_event("RAW", event=source, timestamp=source.get("timestamp"))


def _to_milliseconds(timestamp: object) -> int | None:
    """Convert `timestamp` to milliseconds. An invalid one gives None: it only affects playback speed."""
    if not isinstance(timestamp, int | float) or not 0 <= timestamp < 10**19:
        return None
    scaled = round(timestamp * _MILLISECONDS_BY_DIGITS.get(len(str(int(timestamp))), 1))
    return scaled if scaled <= MAX_SAFE_INTEGER else None


def _replace_binary_parts(source: Event) -> Event:
    """Replace the "binary" media parts used before AG-UI 1.0 with text placeholders, as for all media."""
    match source:
        case {"type": "RUN_STARTED", "input": {"messages": list(messages)} as run_input}:
            return source | {"input": {**run_input, "messages": list(map(_replace_binary_content, messages))}}
        case {"type": "MESSAGES_SNAPSHOT", "messages": list(messages)}:
            return source | {"messages": list(map(_replace_binary_content, messages))}
    return source


def _replace_binary_content(value: Any) -> Any:
    match value:
        case {"content": list(parts)}:
            return {**value, "content": list(map(_replace_binary_content, parts))}
        case {"type": "binary", "mimeType": str(mime_type)}:
            return {"type": "text", "text": f"[{mime_type.partition('/')[0]}]"}
    return value


def _dump_model(model: BaseModel) -> Event:
    """Like `model_dump(by_alias=True)`, which costs several times as much as validation."""
    values, dumped = model.__dict__, {}
    for name, alias, is_required in _get_model_fields(type(model)):
        if (value := values[name]) is not None or is_required:
            dumped[alias] = value if type(value) in (str, int, dict) else _dump_value(value)
    return dumped


def _dump_value(value: Any) -> Any:
    if type(value) is list:
        return [_dump_value(item) for item in value]
    return _dump_model(value) if isinstance(value, BaseModel) else value


@functools.cache
def _get_model_fields(model_class: type[BaseModel]) -> list[tuple[str, str, bool]]:
    return [
        (name, field.alias or name, field.is_required()) for name, field in model_class.model_fields.items()
    ]


def _validate_value(expected_type: Any, value: Any, kind: str, field_path: str) -> Any:
    try:
        return _get_adapter(expected_type).validator.validate_python(value, strict=True)
    except pydantic.ValidationError as error:
        raise _convert_validation_error(kind, field_path, error) from None


def _check_values(kind: str, payload: Mapping[str, Any]) -> None:
    """Check the constraints that the payload types cannot express."""
    if kind in ("STEP_FINISHED", "DISCARDED_SPENDING"):
        usage = payload["usage"] or {}
        if not all(name in _USAGE_FIELDS and 0 <= count <= MAX_SAFE_INTEGER for name, count in usage.items()):
            raise ValidationError(
                f"{kind} has a usage that is not counts of {', '.join(sorted(_USAGE_FIELDS))}"
            )
    elif kind == "INTERRUPT_REQUESTED" and len(payload["labels"]) != 2:
        raise ValidationError(f"{kind} must have two labels")
    elif kind == "PICTURES":
        for data in (image["data"] for image in payload["pictures"]):
            if len(data) % 4 or not _BASE64.fullmatch(data):
                raise ValidationError(f"{kind} has a picture whose data is not base64")
    elif kind == "TOOL_UPDATE" and not 0 <= payload.get("fraction", 0) <= 1:
        raise ValidationError(f"{kind} has a fraction outside 0 to 1")
    elif kind in ("TOOL_STATUS", "TOOL_CALL_RESULT", "TOOL_LATE_RESULT"):
        status = payload.get("outcome", payload)["status"]
        if status == "waiting" or (status in _IN_PROGRESS_STATUSES) != (kind == "TOOL_STATUS"):
            raise ValidationError(f"{kind} cannot have the status {status!r}")


def _convert_validation_error(
    kind: str, field_path: str, error: pydantic.ValidationError, skip_count: int = 0
) -> ValidationError:
    first_error = error.errors(include_input=False)[0]
    path = ".".join(str(part) for part in (field_path, *first_error["loc"][skip_count:]) if part != "")
    return ValidationError(f"{kind} is not valid at {path:.120}: {first_error['msg']:.200}")
