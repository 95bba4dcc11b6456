"""Calls a tool's predicate, preview or card function with the arguments that it declares."""

import copy
import inspect
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from pydantic import BaseModel

from ..errors import ValidationError
from .context import ToolContext
from .signature import Arguments, is_context_parameter

_ALL_ARGUMENTS_PARAMETER_NAMES = ("args", "arguments")


def call_hook(
    hook: Callable[..., Any], arguments: Arguments, context: ToolContext, *leading_args: Any
) -> Any:
    """Call `hook` with copies of mutable `arguments`, so that it cannot change the displayed values."""
    values = {
        name: copy.deepcopy(value) if isinstance(value, list | dict | set | BaseModel) else value
        for name, value in arguments.values.items()
    }
    parameters = list(inspect.signature(hook).parameters.values())[len(leading_args) :]
    kwargs: dict[str, Any] = {}
    for parameter in parameters:
        name = parameter.name
        if parameter.kind is parameter.VAR_KEYWORD:
            kwargs = values | kwargs
        elif name in values:
            kwargs[name] = values[name]
        elif is_context_parameter(parameter):
            kwargs[name] = context
        elif parameter.default is parameter.empty and parameter.kind is not parameter.VAR_POSITIONAL:
            kwargs[name] = (
                values if name in _ALL_ARGUMENTS_PARAMETER_NAMES else _LookupOnlyArguments(name, values)
            )
    return hook(*leading_args, **kwargs)


class _LookupOnlyArguments:
    """Lookup-only access to all arguments, for a hook parameter whose name may be a misspelling.

    With a plain dict, `lambda env: env == "prod"` would silently be false, and approval would be skipped.
    """

    def __init__(self, parameter: str, values: Mapping[str, Any]) -> None:
        self._parameter = parameter
        self._values = values

    def __getitem__(self, name: str) -> Any:
        return (
            self._values[name]
            if isinstance(name, str) and name in self._values
            else self._raise_unknown_parameter()
        )

    def get(self, name: str, default: object = None) -> Any:
        return self[name]

    def _raise_unknown_parameter(self, *_: object) -> NoReturn:
        raise ValidationError(
            f"The tool has no parameter `{self._parameter}`. Take one of {', '.join(self._values)} by its "
            "name, or `args` for a dict of them all."
        )

    __getattr__ = __eq__ = __ne__ = __contains__ = __iter__ = __len__ = __bool__ = __str__ = (
        _raise_unknown_parameter
    )
    __hash__ = __format__ = _raise_unknown_parameter
