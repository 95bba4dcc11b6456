"""Creates a chat's map on first use, since ipyleaflet is slow to import."""

import threading

from ...events.wire import Event
from ...runtime.conversation import Conversation
lazy from .itinerary_map import ItineraryMap


class LazyMap:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._map: ItineraryMap | None = None
        self._creation_lock = threading.Lock()

    @property
    def map(self) -> ItineraryMap:
        with self._creation_lock:
            if self._map is None:
                self._map = ItineraryMap(self._conversation)
                self._conversation.session.notify_changed()
            return self._map

    @property
    def model_id(self) -> str | None:
        return self._map.model_id if self._map and self._map.comm else None

    @property
    def note(self) -> str:
        return self._map.note if self._map else ""

    def on_event(self, event: Event) -> None:
        if event["type"].startswith("STATE_"):
            self.create_map_if_needed()

    def create_map_if_needed(self) -> None:
        session = self._conversation.session
        if self._map is None and "itinerary" in (session.log.reducer.state or ()):
            session.callbacks.submit("Drawing the map", lambda: self.map)

    def close(self) -> None:
        if self._map is not None:
            self._map.close()
