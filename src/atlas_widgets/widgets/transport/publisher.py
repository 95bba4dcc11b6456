"""Sends the event log to the front end in numbered batches. Events are resent only on a sync request."""

import threading
import time
from collections.abc import Callable
from typing import Any

from ...concurrency.event_loop import schedule_on_core_loop
from ...events.log import Log
from ...events.wire import DELTA_ID_FIELDS, Event
from ...redaction import contains_secret, redact_json
from ...utils.json_codec import encode_json
from .protocol import Batch, ChatInfo

# Jupyter drops messages above 1,000 per second, and each has about 500 bytes of overhead.
_DELTA_INTERVAL_SECONDS = 0.05
_DEFAULT_INTERVAL_SECONDS = 0.008


def encode_for_page(value: Any) -> bytes:
    """Serialise `value` with secrets redacted, including those registered after they were logged."""
    data = encode_json(value)
    return encode_json(redact_json(value)) if contains_secret(data.decode()) else data


class Publisher:
    def __init__(self, log: Log, get_info: Callable[[], ChatInfo], send: Callable[[bytes], None]) -> None:
        self.has_listener = False
        """Nothing is sent until a client connects, so a headless run stores no log as widget state."""
        self._log = log
        self._get_info = get_info
        self._send = send
        self._batch_number = 0
        self._position = 0
        self._info: dict[str, Any] = {}
        self._sent_at = 0.0
        self._flush_deadline: float | None = None
        self._send_lock = threading.RLock()

    def create_initial_batch(self) -> bytes:
        self._info = dict(self._get_info())
        return encode_for_page(Batch(number=0, position=0, events=[], info=self._info))

    def on_event(self, event: Event) -> None:
        self.schedule_flush(
            _DELTA_INTERVAL_SECONDS if event["type"] in DELTA_ID_FIELDS else _DEFAULT_INTERVAL_SECONDS
        )

    def schedule_flush(self, interval: float = _DEFAULT_INTERVAL_SECONDS) -> None:
        """Schedule a flush `interval` seconds after the last batch. The caller holds the log's lock."""
        deadline = self._sent_at + interval
        if self.has_listener and (self._flush_deadline is None or deadline < self._flush_deadline):
            self._flush_deadline = deadline
            schedule_on_core_loop(lambda: self._flush_if_due(deadline), delay=deadline - time.monotonic())

    def flush(self) -> None:
        with self._send_lock:
            if not self.has_listener:
                return
            with self._log.lock:
                self._flush_deadline, self._sent_at = None, time.monotonic()
                events, self._position = self._log.get_events(self._position), self._log.position
                info: dict[str, Any] = dict(self._get_info())
            changed = {key: value for key, value in info.items() if self._info[key] != value}
            if events or changed:
                self._batch_number, self._info = self._batch_number + 1, info
                batch = Batch(number=self._batch_number, position=self._position, events=events)
                self._send(encode_for_page({**batch, "info": changed} if changed else batch))

    def create_sync_batch(self, position: int) -> bytes:
        """Return a batch of the published events after `position`."""
        with self._send_lock:
            if not self.has_listener:
                with self._log.lock:
                    self.has_listener = True
                    self._batch_number += 1  # unsent events count as a batch, so other views detect a gap
                    self._position, self._info = self._log.position, dict(self._get_info())
            events = self._log.get_events(position, self._position)
            return encode_for_page(
                Batch(number=self._batch_number, position=self._position, events=events, info=self._info)
            )

    def _flush_if_due(self, deadline: float) -> None:
        if self._flush_deadline == deadline:
            self.flush()
