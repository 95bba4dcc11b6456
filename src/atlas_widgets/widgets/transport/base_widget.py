"""The base class of Atlas widgets: script loading and deduplicated request handling."""

import threading
from collections.abc import Sequence
from typing import Any

import anywidget
import traitlets

from ... import assets
from ...errors import log_failure
from ...utils.json_codec import parse_json
from ..hosts import comm_interceptor
from ..hosts.kernel import is_interactive
from .error_messages import format_error_message
from .protocol import Action, Answer, Envelope


class AtlasWidget(anywidget.AnyWidget):
    _chat_id = traitlets.Unicode().tag(sync=True)
    _script_id = traitlets.Unicode().tag(sync=True)
    _script = traitlets.Bytes().tag(sync=True)
    """The gzipped main script. Only a kernel's first widget has it; others reuse or request it."""

    _script_was_sent = False

    def __init__(self, **traits: Any) -> None:
        self._esm = assets.read_script("loader").decode()
        self._last_serial_by_client: dict[str, int] = {}
        self._receive_lock = threading.RLock()
        if is_interactive() and not AtlasWidget._script_was_sent:
            AtlasWidget._script_was_sent = True
            traits["_script"] = assets.compress_script("widget")
        super().__init__(_script_id=assets.get_script_hash("widget"), **traits)
        self.on_msg(lambda widget, envelope, buffers: widget._receive_message(envelope, buffers))
        comm_interceptor.register_receiver(self.model_id, self._receive_message)

    def close(self) -> None:
        if self.comm is not None:
            comm_interceptor.unregister_receiver(self.model_id)
            self.layout.close()
        super().close()

    def notify_change(self, change: Any) -> None:
        """Sync transport traits without notifying observers: `observe(fn)` must not run on the event loop."""
        if change["name"].startswith("_") and self.comm is not None and change["name"] in self.keys:
            self.send_state(change["name"])
        else:
            super().notify_change(change)

    def _handle_action(self, action: Action, client_id: str, buffers: Sequence[memoryview]) -> bytes | None:
        """Handle `action` on the thread that received it. Return the response data, if any."""
        return assets.compress_script(action["name"]) if action["type"] == "chunk" else None

    def _receive_message(self, envelope: Envelope, buffers: Sequence[memoryview] = ()) -> None:
        client, serial = envelope["client"], envelope["serial"]
        with self._receive_lock:
            if not envelope["repeatable"]:
                if serial <= self._last_serial_by_client.get(client, 0):
                    return
                self._last_serial_by_client[client] = serial
            data, error_message = None, None
            action: Action = parse_json(envelope["action"])
            try:
                data = self._handle_action(action, client, buffers)
            except Exception as error:
                error_message = format_error_message(error)
                log_failure(f"The action {action['type']!r}", error)
            self.send(
                Answer(client=client, serial=serial, error=error_message), None if data is None else [data]
            )
