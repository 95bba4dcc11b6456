"""Property value types: a literal, a path into the data model, or a function call."""

import numbers
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, WrapValidator, model_validator

from ...utils.dataframes import is_dataframe
from ...utils.json_codec import parse_number
from ..data_model import split_path
from ..plain_json import to_plain_json
from .part import Part


def _validate_path(path: str) -> str:
    split_path(path)
    return path


DataPath = Annotated[str, AfterValidator(_validate_path)]


class Binding(Part):
    path: DataPath


class Call(Part):
    call: str
    args: dict[str, Any]
    return_type: Literal["string", "number", "boolean", "array", "object", "any", "void"] | None = None


def bind(path: str) -> Binding:
    """Bind to a JSON Pointer in the surface's data. In a template, `name` is relative to the item."""
    return Binding(path=path)


def state(path: str = "") -> Binding:
    """Bind, read-only, to a JSON Pointer in the conversation's shared state."""
    return bind(f"/state/{path.lstrip('/')}".rstrip("/"))


def _normalize_rows(rows: Any) -> Any:
    if is_dataframe(rows) and len(rows.shape) == 1:
        rows = rows.to_frame(rows.name or "value")
    return rows if isinstance(rows, Binding) else to_plain_json(rows)


def _preserve_precision(value: Any, validate_float: Callable[[Any], float]) -> Any:
    """Keep large integers and long decimals exact, since conversion to float would round them."""
    if isinstance(value, numbers.Integral) and not -(2**53) <= int(value) <= 2**53:
        return int(value)
    number = validate_float(value)
    return parse_number(str(value)) if isinstance(value, Decimal) else number


_ExactFloat = Annotated[float, WrapValidator(_preserve_precision), PlainSerializer(lambda number: number)]


type Str = str | Binding | Call
type Num = _ExactFloat | Binding | Call
type Bool = bool | Binding | Call
type StrList = list[str] | Binding | Call
type Rows = Annotated[list[dict[str, Any]] | Binding, BeforeValidator(_normalize_rows)]
type Tone = Literal["neutral", "info", "success", "warning", "danger"]


class Check(Part):
    """While `condition` is false an input shows `message`, and a button is disabled."""

    condition: Bool = Field(kw_only=False)
    message: str = Field(kw_only=False)

    @model_validator(mode="before")
    @classmethod
    def _nest_call(cls, data: Any) -> Any:
        """Move a top-level call into `condition`. The A2UI text shows it flat; the schema nests it."""
        if isinstance(data, dict) and "call" in data:
            condition = {key: value for key, value in data.items() if key != "message"}
            return {"condition": condition, "message": data.get("message")}
        return data


class Accessibility(Part):
    label: Str | None = None
    description: Str | None = None
