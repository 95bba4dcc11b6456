"""Renders the itinerary as an SVG image that needs no map tiles."""

import base64
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from string.templatelib import Template
from typing import Any

from ...itinerary.model import KIND_COLOURS, Stop, read_stops
from ...itinerary.projection import PIN_SIZE, Point, compute_pin_offsets, fit_view, project_stop
from ...utils.markup import Markup, join_html, render_html
from .markup import BLOCK_STYLE, BORDER, MUTED_STYLE, format_count, render_text

Box = tuple[float, float, float, float]

_FOREGROUND_COLOUR = "#7b8491"
"""Legible on light and dark themes, since an image cannot inherit the page's colours."""
_BACKGROUND = Markup(
    '<pattern id="d" width="20" height="20" patternUnits="userSpaceOnUse">'
    '<circle cx="10" cy="10" r="1" opacity=".35"/></pattern>'
    '<rect width="100%" height="100%" rx="10" opacity=".08"/>'
    '<rect width="100%" height="100%" fill="url(#d)"/>'
)
_MAX_LABEL_COUNT = 30
_MAX_NAME_LENGTH = 22
_CHARACTER_WIDTH = 6.6
_EQUATOR_METRES = 40_075_017
_INVALID_XML_CHARACTER = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def render_route(state: Mapping[str, Any] | None) -> str:
    """Render the image and the list of stops, or "" if `state` has no stop with valid coordinates."""
    stops, invalid_numbers = read_stops(state)
    if not stops:
        return ""
    source = base64.b64encode(render_route_svg(stops, 520, 300, _BACKGROUND).encode()).decode()
    items = join_html(
        t'<li value="{stop.number}"><b>{render_text(stop.name, 200)}</b> '
        t'<span style="{MUTED_STYLE}">{render_text(" · ".join(stop.details), 300)}</span></li>'
        for stop in stops
    )
    invalid_note = (
        t'<p style="{MUTED_STYLE}">{format_count(len(invalid_numbers), "stop")} could not be placed.</p>'
    )
    return render_html(
        t'<div class="atlas-record-route" style="border-top:{BORDER}"><p '
        t'style="{BLOCK_STYLE}"><b>Route</b></p>'
        t'<img alt="Map of the route, with {format_count(len(stops), "numbered stop")}" width="520" '
        t'style="max-width:100%;margin:0" src="data:image/svg+xml;base64,{source}">'
        t'<ol style="margin:8px 0">{items}</ol>{invalid_note if invalid_numbers else ""}</div>'
    )


def render_route_svg(stops: Sequence[Stop], width: int, height: int, background: str = "") -> str:
    (lat, lng), zoom = fit_view(stops, width, height)
    centre = project_stop(Stop(0, "", lat, lng, "stop", ()), zoom)
    projected = (project_stop(stop, zoom) for stop in stops)
    positions = [(round(x - centre[0] + width / 2), round(y - centre[1] + height / 2)) for x, y in projected]
    pins = [
        (x + dx, y + dy) for (x, y), (dx, dy) in zip(positions, compute_pin_offsets(stops, zoom), strict=True)
    ]
    path = " ".join(f"{x},{y}" for x, y in pins)
    markers = join_html(map(_render_pin, stops, pins, strict=True))
    return render_html(
        t'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" fill="{_FOREGROUND_COLOUR}" '
        t'font-family="system-ui,sans-serif" font-size="12">{background}'
        t'<polyline points="{path}" fill="none" stroke="#4c86f0" stroke-width="2.5" '
        t'stroke-dasharray="7 6" stroke-linecap="round" stroke-linejoin="round"/>'
        t"{_render_scale_bar(lat, zoom, height)}{join_html(_render_labels(stops, positions, pins, width))}"
        t'<g text-anchor="middle" font-weight="600">{markers}</g></svg>'
    )


def _render_pin(stop: Stop, position: Point) -> Template:
    x, y = position
    return (
        t'<circle cx="{x}" cy="{y}" r="{PIN_SIZE // 2 - 1}" fill="{KIND_COLOURS[stop.kind]}" stroke="#fff" '
        t'stroke-width="2"/><text x="{x}" y="{y + 4}" fill="#fff">{stop.number}</text>'
    )


def _render_labels(
    stops: Sequence[Stop], positions: Sequence[Point], pins: Sequence[Point], width: int
) -> Iterator[Template]:
    """Render each label beside its pin, without overlap. In a cluster, only the central pin is labelled."""
    if len(stops) > _MAX_LABEL_COUNT:
        return
    radius = PIN_SIZE / 2
    occupied_boxes: list[Box] = [(x - radius, y - radius, x + radius, y + radius) for x, y in pins]
    for stop, position, (x, y) in zip(stops, positions, pins, strict=True):
        if position != (x, y):
            continue
        name = _INVALID_XML_CHARACTER.sub(" ", stop.name)
        name = name if len(name) <= _MAX_NAME_LENGTH else name[: _MAX_NAME_LENGTH - 1] + "…"
        for ring, side in itertools.product(range(3), (1, -1)):
            label = f"{stop.number}. {name}" if ring else name
            anchor_x = x + side * (radius + 4 + ring * PIN_SIZE)
            left, right = sorted((anchor_x, anchor_x + side * len(label) * _CHARACTER_WIDTH))
            box = (left, y - 7, right, y + 7)
            if left >= 0 and right <= width and not any(_has_overlap(box, other) for other in occupied_boxes):
                occupied_boxes.append(box)
                anchor = "start" if side > 0 else "end"
                yield t'<text x="{anchor_x:g}" y="{y + 4}" text-anchor="{anchor}">{label}</text>'
                break


def _has_overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def _render_scale_bar(lat: float, zoom: int, height: int) -> Template:
    """Render a round distance of up to 90 pixels, accurate at the centre of the image."""
    equator_pixels = project_stop(Stop(0, "", 0, 360, "stop", ()), zoom)[0]
    metres_per_pixel = _EQUATOR_METRES * math.cos(math.radians(lat)) / equator_pixels
    power = 10 ** math.floor(math.log10(90 * metres_per_pixel))
    metres = max(step * power for step in (1, 2, 5) if step * power <= 90 * metres_per_pixel)
    length = round(metres / metres_per_pixel)
    label = f"{metres // 1000:,} km" if metres >= 1000 else f"{metres} m"
    return (
        t'<path d="M14 {height - 19}v5h{length}v-5" fill="none" stroke="{_FOREGROUND_COLOUR}"/>'
        t'<text x="{length + 20}" y="{height - 13}" font-size="11">{label}</text>'
    )
