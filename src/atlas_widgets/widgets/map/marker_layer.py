"""Draws pins as individual markers or, for large counts, as a single widget, which is much faster."""

import gzip
from collections.abc import Sequence
from typing import Any

import anywidget
import ipyleaflet
import traitlets

from ... import assets
from ...utils.json_codec import encode_json

Pin = tuple[float, float, str]
"""Latitude, longitude and markup."""


def draw_markers(group: ipyleaflet.LayerGroup, pins: Sequence[Pin]) -> None:
    """Draw `pins` in `group`, reusing existing markers so that adding a stop sends only that marker."""
    markers = list(group.layers)
    for index, (lat, lng, markup) in enumerate(pins):
        if index == len(markers):
            icon = _create_icon(markup)
            marker = ipyleaflet.Marker(location=[lat, lng], icon=icon, draggable=False, rise_on_hover=True)
            markers.append(marker)
        elif (old_icon := markers[index].icon).html != markup:
            markers[index].icon = _create_icon(markup)  # Leaflet does not redraw an icon that changes
            old_icon.close()
        markers[index].location = [lat, lng]
    group.layers = tuple(markers[: len(pins)])
    for unused_marker in markers[len(pins) :]:
        unused_marker.icon.close()
        unused_marker.close()


def _create_icon(markup: str) -> Any:
    return ipyleaflet.DivIcon(html=markup, icon_size=[0, 0])


class _MarkerLayerWidget(anywidget.AnyWidget):
    _map_id = traitlets.Unicode().tag(sync=True)
    _pins = traitlets.Bytes().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        self._esm = assets.read_script("pins").decode()
        super().__init__(**traits)


class MarkerLayer:
    """Draws all pins with one widget, which exists only while there are pins."""

    def __init__(self, parent: ipyleaflet.Map) -> None:
        self._map = parent
        self._control: Any = None

    def draw_pins(self, pins: Sequence[Pin]) -> None:
        if not pins:
            self._remove_control()
            return
        compressed_pins = gzip.compress(encode_json(pins), compresslevel=3, mtime=0)
        if self._control is None:
            layer_widget = _MarkerLayerWidget(_map_id=self._map.model_id, _pins=compressed_pins)
            self._control = ipyleaflet.WidgetControl(
                widget=layer_widget, position="bottomleft", transparent_bg=True
            )
            self._map.add(self._control)
        self._control.widget._pins = compressed_pins

    def _remove_control(self) -> None:
        if control := self._control:
            self._control = None
            self._map.controls = tuple(other for other in self._map.controls if other is not control)
            for widget in (control, control.widget.layout, control.widget):
                widget.close()
