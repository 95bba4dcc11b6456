"""A chat's settings: initial values, Settings panel actions, and the state sent to the front end."""

import contextlib
from collections.abc import Mapping
from typing import Any, Literal, get_args

from ...errors import AuthError, ValidationError
from ...events.wire import Event
from ...models import credentials
from ...models.choice import ModelChoice
from ...models.hosted import HostedModel
from ...models.registry import get_environment_variable
from ...runtime.conversation import Conversation
from ..hosts.log_redaction import install_secret_log_filter
from ..transport.protocol import Action
from ..transport.publisher import encode_for_page
from ..transport.settings_protocol import ChosenModel, SettingName, SettingsInfo, Theme
from .connector import Connector
from .preferences import PARSERS, Preferences
from .settings_details import collect_settings_details, to_budget_limits


class SettingsController:
    """Applies the saved settings to a new conversation, except those in `explicit_options`."""

    def __init__(
        self, conversation: Conversation, explicit_options: Mapping[str, Any], *, is_recording: bool
    ) -> None:
        self._conversation = conversation
        self._is_recording = is_recording
        self._preferences = Preferences()
        self._connector = Connector(conversation, self._save_model)
        self._overridden_names = [name for name in PARSERS if name in explicit_options]
        if get_environment_variable("ATLAS_MODEL") and "model" not in explicit_options:
            self._overridden_names.append("model")
        self._theme: Theme = PARSERS["theme"](explicit_options.get("theme", "host"))
        self._model_awaiting_key: ModelChoice | None = None
        """The saved model, while its API key is missing and the demo model is the fallback."""
        self._unauthorized_model: object = None
        """The model for which the last turn failed with `AuthError`."""
        self._inferred_model: object = None
        """The default model of a provider whose key was set. An explicit choice replaces it."""
        self._key_change_count = 0
        for name in get_args(SettingName):
            if name in self._preferences.values and name not in explicit_options:
                self._apply_setting(name, self._preferences.values[name])
        self._apply_saved_model()
        credentials.watchers.add(self)
        install_secret_log_filter()

    @property
    def theme(self) -> Theme:
        return self._theme

    @theme.setter
    def theme(self, theme: Theme) -> None:
        self._theme = PARSERS["theme"](theme)
        self._conversation.session.notify_changed()

    def get_info(self) -> SettingsInfo:
        """Return the current settings. Called for every batch, so it must not read files."""
        conversation = self._conversation
        choice = (
            self._model_awaiting_key
            if self._is_demo_fallback()
            else ModelChoice.from_model(conversation.model)
        )
        return SettingsInfo(
            theme=self._theme,
            thinking=conversation.thinking,
            budget=to_budget_limits(conversation.budget) if conversation.budget else None,
            toolSynthesis=bool(conversation.tool_synthesis),
            chosen=_to_chosen_model(choice) if choice else None,
            need=self._get_missing_requirement(),
            problem=self._preferences.error_message,
            job=self._connector.job,
            keyChanges=self._key_change_count,
        )

    def handle_action(self, action: Action) -> bytes | None:
        if action["type"] == "describe_settings":
            return encode_for_page(
                collect_settings_details(
                    self._conversation, self._overridden_names, is_recording=self._is_recording
                )
            )
        if action["type"] == "describe_key":
            return encode_for_page(self._connector.describe_key(action["server"]))
        if action["type"] == "forget_key":
            self._connector.forget_key(action["server"])
        elif action["type"] == "test_connection" or action["type"] == "connect" or action["type"] == "unlock":
            self._connector.start_action(action)
        elif action["type"] == "use_demo":
            self._conversation.model, self._model_awaiting_key = "demo", None
            self._save_setting("model", None)
        elif action["type"] == "change_setting" and action["name"] in get_args(SettingName):
            value = PARSERS[action["name"]](action["value"])
            self._apply_setting(action["name"], value)
            self._save_setting(action["name"], value)
        return None

    def on_event(self, event: Event) -> None:
        if event["type"] == "RUN_ERROR" and event.get("code") == AuthError.kind:
            is_live = self._conversation.queue.active is not None  # not a failure in a loaded log
            self._unauthorized_model = self._conversation.model if is_live else None
        elif event["type"] == "STEP_STARTED":
            self._unauthorized_model = None

    def on_keys_changed(self) -> None:
        self._key_change_count += 1
        self._unauthorized_model = None
        if self._conversation.model in (None, self._inferred_model) or self._is_demo_fallback():
            self._preferences.reload_settings()
            with contextlib.suppress(ValidationError):  # ATLAS_MODEL is reported when a turn starts
                self._apply_saved_model()
                if self._conversation.model is None:
                    self._conversation.model = None  # resolves the default model again with the new key
                    self._inferred_model = self._conversation.model
        self._conversation.session.notify_changed()

    def close(self) -> None:
        credentials.watchers.discard(self)

    def _get_missing_requirement(self) -> Literal["model", "key", "working_key", "saved_key"] | None:
        model = self._conversation.model
        if self._conversation.agent.remote_host:
            return None
        if model is None:
            return "model"
        if not isinstance(model, HostedModel):
            return "saved_key" if self._is_demo_fallback() else None
        if model.key_source == "missing":
            return "key"
        return "working_key" if model is self._unauthorized_model else None

    def _is_demo_fallback(self) -> bool:
        return (
            self._model_awaiting_key is not None
            and self._conversation.model is self._conversation.agent.demo_model
        )

    def _apply_saved_model(self) -> None:
        choice: ModelChoice | None = self._preferences.values.get("model")
        self._model_awaiting_key = None
        if choice is None or "model" in self._overridden_names:
            return
        model = choice.build_model()
        if model.key_source == "missing" and self._conversation.agent.demo_model:
            self._conversation.model, self._model_awaiting_key = "demo", choice
        else:
            self._conversation.model = model

    def _save_model(self, choice: ModelChoice, is_new: bool) -> None:
        """Save `choice`, unless the user only entered a key for a model set in code or the environment."""
        self._model_awaiting_key = None
        if is_new or choice == self._preferences.values.get("model"):
            self._save_setting("model", choice)

    def _apply_setting(self, name: str, value: Any) -> None:
        setattr(self if name == "theme" else self._conversation, name, value)

    def _save_setting(self, name: str, value: Any) -> None:
        self._preferences.save_setting(name, value)
        self._conversation.session.notify_changed()


def _to_chosen_model(choice: ModelChoice) -> ChosenModel:
    return ChosenModel(provider=choice.provider, name=choice.name, address=choice.address)
