"""Generated UI in a conversation: adding surfaces, updating them, and routing their actions."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from typing import Any

from ...errors import ValidationError
from ...events.log import Log
from ...events.payloads import SurfaceAnswered, SurfaceInfo
from ...events.wire import A2UI_ACTIVITY, create_custom_event, create_event
from ...tools.builtin.render_ui import is_surface
from ...tools.context import copy_caller_context
from ...utils.json_codec import copy_json, dump_json
from ..callback_queue import CallbackQueue, resolve_awaitable
from .shared_state import SharedState
lazy from ...ui import Action
lazy from ...ui.compiler import CompiledSurface, compile_surface, extract_surface_ids_and_modules
lazy from ...ui.obscured import redact_obscured_fields

CLICK_PREFIX = "[The user clicked a button on a card] "


class SurfaceRegistry:
    """Handlers and modules are code, so they are stored outside the log and never loaded from a file."""

    def __init__(self, log: Log, state: SharedState, callbacks: CallbackQueue) -> None:
        self.modules: dict[str, str] = {}
        self._log = log
        self._state = state
        self._callbacks = callbacks
        self._handlers: dict[str, Mapping[str, Callable[..., Any]]] = {}
        self._card_id_by_surface_id: dict[str, str] = {}

    def compile_source(self, source: Any, *, partial: bool = False) -> CompiledSurface:
        """Validate a new surface. This can be slow, so keep it off the event loop."""
        return compile_surface(source, self._log.generate_id("s"), partial=partial)

    def add(self, surface: CompiledSurface, call_id: str | None = None) -> None:
        with self._log.ensure_open_run():
            card_id = self._log.generate_id("a")
            self._register_surface(card_id, surface)
            self._log_snapshot(
                card_id, surface.operations, {"toolCallId": call_id, "reusable": surface.reusable}
            )

    def add_error(self, message: str, call_id: str | None = None) -> None:
        with self._log.ensure_open_run():
            self._log_snapshot(
                self._log.generate_id("a"), [], {"toolCallId": call_id, "reusable": False, "error": message}
            )

    def show_surface(self, source: Any, *, partial: bool) -> None:
        """Add a surface, or update an existing one in place if the messages in `source` target it."""
        try:
            card_id = self.find_updated_card_id(source)
            record = self._log.reducer.surfaces.get(card_id)
            earlier = record.operations if record else ()
            if isinstance(source, list) and not _has_root(chain(earlier, source)):
                partial = True  # A2UI lets parts arrive before their root
            if record:
                self._update_card(card_id, source, partial)
            else:
                self.add(self.compile_source(source, partial=partial))
        except ValidationError as error:
            self.add_error(str(error))
            raise

    def find_updated_card_id(self, source: Any) -> str:
        """Return the id of the card that the messages in `source` update, or an empty string."""
        return self._card_id_by_surface_id.get(_get_updated_surface_id(source), "")

    def restore_from_log(self) -> None:
        """Index the loaded cards. Their components render with the modules that this kernel defines."""
        self._card_id_by_surface_id = {}
        for card_id, record in self._log.reducer.surfaces.items():
            surface_ids, modules = extract_surface_ids_and_modules(record.operations)
            self._card_id_by_surface_id |= dict.fromkeys(surface_ids, card_id)
            self.modules = self.modules | modules

    def handle_action(self, card_id: str, action: dict[str, Any]) -> str | None:
        """Handle `action`, once unless the card is reusable. Return a prompt if it has no Python handler."""
        with self._log.lock:
            record = self._log.reducer.surfaces.get(card_id)
            if record is None or record.is_answered:
                return None
            public_action = redact_obscured_fields(action, record.operations)
            if not record.reusable:
                with self._log.ensure_open_run():
                    self._log.append(
                        create_custom_event(
                            "SURFACE_ANSWERED", SurfaceAnswered(messageId=card_id, action=public_action)
                        )
                    )
        if handler := self._handlers.get(card_id, {}).get(action["name"]):
            self._callbacks.submit(
                "A card's handler", lambda: self._run_handler(handler, action), copy_caller_context()
            )
            return None
        prompt_data = {"action": action["name"], "context": public_action["context"], "data": action["data"]}
        return CLICK_PREFIX + dump_json(prompt_data)

    def to_remote_action(self, card_id: str, action: dict[str, Any]) -> dict[str, Any] | None:
        """Return `action` in A2UI format if the card belongs to a remote agent, else `None`."""
        if not (record := self._log.reducer.surfaces[card_id]).is_remote:
            return None
        public_action = redact_obscured_fields(action, record.operations)
        return {key: public_action[key] for key in ("name", "surfaceId", "sourceComponentId", "context")}

    def _run_handler(self, handler: Callable[..., Any], action: dict[str, Any]) -> None:
        fields = copy_json(action)
        handler_action = Action(
            fields["name"],
            fields["surfaceId"],
            fields["sourceComponentId"],
            fields["context"],
            fields["data"],
        )
        result = resolve_awaitable(
            handler(handler_action) if inspect.signature(handler).parameters else handler()
        )
        self._state.publish_changes()
        if is_surface(result):
            self.add(self.compile_source(result))

    def _update_card(self, card_id: str, messages: Any, partial: bool) -> None:
        earlier = self._log.reducer.surfaces[card_id].operations
        surface = compile_surface(messages, card_id, previous_operations=earlier, partial=partial)
        patch = [
            {"op": "add", "path": "/a2ui_operations/-", "value": operation}
            for operation in surface.operations
        ]
        with self._log.ensure_open_run():
            self._register_surface(card_id, surface)
            self._log.append(
                create_event("ACTIVITY_DELTA", messageId=card_id, activityType=A2UI_ACTIVITY, patch=patch)
            )

    def _register_surface(self, card_id: str, surface: CompiledSurface) -> None:
        self._handlers.setdefault(card_id, surface.handlers)
        self._card_id_by_surface_id |= dict.fromkeys(surface.surface_ids, card_id)
        if surface.modules:
            self.modules = self.modules | surface.modules

    def _log_snapshot(self, card_id: str, operations: list[Any], info: SurfaceInfo) -> None:
        content = {"a2ui_operations": operations}
        self._log.append(
            create_event(
                "ACTIVITY_SNAPSHOT", info, messageId=card_id, activityType=A2UI_ACTIVITY, content=content
            )
        )


def _has_root(messages: Iterable[Any]) -> bool:
    for message in messages:
        match message:
            case {"updateComponents": {"components": list(components)}}:
                if any(
                    isinstance(component, dict) and component.get("id") == "root" for component in components
                ):
                    return True
    return False


def _get_updated_surface_id(source: Any) -> str:
    match source:
        case [{"updateComponents": body} | {"updateDataModel": body} | {"deleteSurface": body}, *_]:
            return str(body.get("surfaceId")) if isinstance(body, dict) else ""
    return ""
