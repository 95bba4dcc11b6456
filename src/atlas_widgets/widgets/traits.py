"""Traits that delegate to the conversation, and their change notifications."""

import functools
from typing import Any

import traitlets

from ..events.wire import DELTA_ID_FIELDS, Event
from ..runtime.conversation import Conversation
from ..tools.context import copy_caller_context
from ..utils.json_codec import copy_json


class DelegatedTrait(traitlets.TraitType[Any, Any]):
    """Delegates to the conversation's attribute of the same name. Never cached or sent to the front end."""

    def get(self, obj: Any, cls: Any = None) -> Any:
        return getattr(obj.conversation, str(self.name))

    def set(self, obj: Any, value: Any) -> None:
        setattr(obj.conversation, str(self.name), value)


class TraitNotifier:
    """Notifies observers of `status`, `usage` and `state` changes, in order, on the callback thread."""

    def __init__(self, widget: traitlets.HasTraits, conversation: Conversation) -> None:
        self._widget = widget
        self._conversation = conversation
        self._context = copy_caller_context()
        self._last_values: dict[str, Any] = {
            "status": conversation.status,
            "usage": conversation.usage,
            "state": copy_json(conversation.state),
        }

    def on_event(self, event: Event) -> None:
        if event["type"] in ("STATE_SNAPSHOT", "STATE_DELTA"):
            self._notify_observers("state", copy_json(self._conversation.session.log.reducer.state))
        elif event["type"] not in DELTA_ID_FIELDS:
            self.notify_if_changed()

    def notify_if_changed(self) -> None:
        for name in ("status", "usage"):
            if (new_value := getattr(self._conversation, name)) != self._last_values[name]:
                self._notify_observers(name, new_value)

    def _notify_observers(self, name: str, new_value: Any) -> None:
        change = traitlets.Bunch(
            name=name, old=self._last_values[name], new=new_value, owner=self._widget, type="change"
        )
        self._last_values[name] = new_value
        notify = functools.partial(self._widget.notify_change, change)
        self._conversation.session.callbacks.submit(f"An observer of {name}", notify, self._context)
