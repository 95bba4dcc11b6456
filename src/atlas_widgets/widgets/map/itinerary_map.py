"""A map synchronised with the itinerary in a conversation's shared state."""

import threading
from typing import Any

import ipyleaflet
import traitlets

from ...events.wire import Event
from ...itinerary.model import Stop, read_stops
from ...itinerary.projection import compute_pin_offsets, fit_view
from ...runtime.conversation import Conversation
from .marker_layer import MarkerLayer, Pin, draw_markers
from .pins import PIN_STYLES, render_pin

_DEFAULT_SIZE = (400, 360)
_MAX_MARKER_COUNT = 60
_ROUTE_COLOUR = "#3b82f6"


class ItineraryMap(ipyleaflet.Map):  # type: ignore[misc]
    """Numbered pins and a route for `state["itinerary"]["stops"]`.

    It is an ordinary ipyleaflet map: add layers to it, or assign `basemap` to change the tiles.
    """

    def __init__(self, conversation: Conversation, **options: Any) -> None:
        self._draw_lock = threading.RLock()
        self._size = _DEFAULT_SIZE
        self.stops: list[Stop] = []
        self.note = ""
        """A message that lists the stops with invalid coordinates."""
        self._session = conversation.session
        self.pins = ipyleaflet.LayerGroup(name="Stops")
        self.route = ipyleaflet.Polyline(
            color=_ROUTE_COLOUR, weight=3, fill=False, dash_array="1 7", name="Route"
        )
        super().__init__(**options)
        self._marker_layer = MarkerLayer(self)
        styles = (self.layout, self.style, self.default_style, self.dragging_style)
        self._owned_widgets = [*styles, *self.controls, *([] if options else self.layers)]
        self.add(self.route)
        self.add(self.pins)
        self.observe(self._replace_tiles, "basemap")
        self.observe(self._on_bounds_change, "pixel_bounds")
        self.observe(lambda _: self._draw_pins(), "zoom")
        with self._session.log.lock:
            self._session.log.listeners.append(self._on_event)
        self._sync_with_state()

    def fit(self, index: int | None = None) -> None:
        """Show every stop, or zoom to the one at `index` in the itinerary."""
        with self._draw_lock:
            if selected_stops := [stop for stop in self.stops if index in (None, stop.number - 1)]:
                centre, zoom = fit_view(selected_stops, *self._size)
                with self.hold_sync():
                    self.center, self.zoom = list(centre), zoom
            self._draw_pins()

    def resize(self, width: float, height: float) -> None:
        """Refit the view to `width` by `height` pixels. A size of 0, from a hidden map, is ignored."""
        size = (round(width), round(height))
        if min(size) > 0 and max(abs(new - old) for new, old in zip(size, self._size, strict=True)) > 2:
            self._size = size
            self.fit()

    def close(self) -> None:
        if self.comm is not None:
            with self._session.log.lock:
                self._session.log.listeners.remove(self._on_event)
            self.stops = []
            self._draw_pins()
            for widget in (*self._owned_widgets, self.pins, self.route):
                widget.close()
        super().close()

    def _on_event(self, event: Event) -> None:
        if event["type"].startswith("STATE_"):
            self._session.callbacks.submit("Drawing the map", self._sync_with_state)

    def _sync_with_state(self) -> None:
        with self._draw_lock:
            with self._session.log.lock:
                stops, invalid_stop_numbers = read_stops(self._session.log.reducer.state)
            self.note = _format_invalid_stops(invalid_stop_numbers)
            if stops != self.stops and self.comm is not None:
                self.stops = stops
                self.route.locations = [[stop.lat, stop.lng] for stop in stops]
                self.fit()
        self._session.notify_changed()

    def _draw_pins(self) -> None:
        with self._draw_lock:
            pins: list[Pin] = []
            for stop, offset in zip(self.stops, compute_pin_offsets(self.stops, self.zoom), strict=True):
                flip = (stop.lng > self.center[1], stop.lat < self.center[0])
                styles = "" if pins else PIN_STYLES  # only the first pin includes the stylesheet
                pins.append((stop.lat, stop.lng, styles + render_pin(stop, offset, flip)))
            exceeds_marker_limit = len(pins) > _MAX_MARKER_COUNT
            draw_markers(self.pins, [] if exceeds_marker_limit else pins)
            self._marker_layer.draw_pins(pins if exceeds_marker_limit else [])

    def _on_bounds_change(self, change: traitlets.Bunch) -> None:
        (left, top), (right, bottom) = change.new
        self.resize(right - left, bottom - top)

    def _replace_tiles(self, change: traitlets.Bunch) -> None:
        is_layer = isinstance(change.new, ipyleaflet.TileLayer)
        tiles = change.new if is_layer else ipyleaflet.basemap_to_tiles(change.new)
        tiles.base = True
        self.layers: tuple[Any, ...] = (tiles, *(layer for layer in self.layers if not layer.base))

    def __repr__(self) -> str:
        return f"<ItineraryMap with {len(self.stops)} stops>"


def _format_invalid_stops(invalid_stop_numbers: list[int]) -> str:
    numbers = ", ".join(map(str, invalid_stop_numbers[:10]))
    return f"Not on the map, for want of a valid lat and lng: stop {numbers}." if invalid_stop_numbers else ""
