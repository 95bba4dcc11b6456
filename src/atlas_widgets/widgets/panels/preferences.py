"""Loads, validates and saves the user's settings."""

import dataclasses
from collections.abc import Callable
from typing import Any, get_args

from ...errors import StorageError, ValidationError, log_failure
from ...models.base import Thinking
from ...models.choice import ModelChoice
from ...runtime.budget import Budget
from ...storage.settings import get_settings_path, read_settings, write_setting
from ..transport.settings_protocol import Theme


def _create_enum_parser(name: str, *allowed: object) -> Callable[[Any], Any]:
    def parse_value(value: Any) -> Any:
        if not any(type(value) is type(option) and value == option for option in allowed):
            raise ValidationError(
                f"{name} must be one of {', '.join(map(repr, allowed))}; got {value!r:.60}."
            )
        return value

    return parse_value


PARSERS: frozendict[str, Callable[[Any], Any]] = frozendict(
    {
        "model": lambda value: None if value is None else ModelChoice.from_fields(**value),
        "thinking": _create_enum_parser("thinking", None, *get_args(Thinking)),
        "budget": lambda value: Budget(**value) if isinstance(value, dict) else Budget.of(value),
        "theme": _create_enum_parser("theme", *get_args(Theme)),
        "tool_synthesis": _create_enum_parser("tool_synthesis", False, True),
    }
)


class Preferences:
    """The parsed settings file. Storage errors are recorded in `error_message` instead of raised."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.error_message = ""
        self.reload_settings()

    def reload_settings(self) -> None:
        values, errors = {}, {}
        try:
            stored = read_settings()
            for name in (name for name in PARSERS if name in stored):
                try:
                    values[name] = PARSERS[name](stored[name])
                except ValidationError as error:
                    errors[name] = str(error)
                except TypeError:
                    errors[name] = f"The {name} has a field that is missing, unknown or mistyped."
            if errors:
                names, details = " or ".join(errors), " ".join(errors.values())
                raise StorageError(f"{get_settings_path()} has no valid {names}. {details} Choose again.")
            self.error_message = ""
        except StorageError as error:
            self._record_error("Not all saved settings are in use.", error)
        self.values = values

    def save_setting(self, name: str, value: Any) -> None:
        serialized = dataclasses.asdict(value) if isinstance(value, Budget | ModelChoice) else value
        try:
            write_setting(name, serialized)
        except StorageError as error:
            self._record_error("The change applies to this chat only.", error)
        else:
            self.reload_settings()

    def _record_error(self, effect: str, error: StorageError) -> None:
        if (error_message := f"{effect} {error}") != self.error_message:
            self.error_message = error_message
            log_failure("Using the settings file", error)
