"""Web Mercator projection of stops, computed without a browser."""

import itertools
import math
from collections.abc import Iterator, Sequence

from .model import Stop

Point = tuple[float, float]

PIN_SIZE = 26
_TILE_SIZE = 256
_MARGIN_PIXELS = 48
_MAX_ZOOM = 15
_MAX_LATITUDE = 85.05
_MAX_OFFSET_PIN_COUNT = 60


def project_stop(stop: Stop, zoom: float) -> Point:
    lat = math.radians(max(-_MAX_LATITUDE, min(_MAX_LATITUDE, stop.lat)))
    scale = _TILE_SIZE * 2**zoom / math.tau
    return math.radians(stop.lng) * scale, -math.asinh(math.tan(lat)) * scale


def fit_view(stops: Sequence[Stop], width: float, height: float) -> tuple[Point, int]:
    """Return the centre, as latitude and longitude, and the highest zoom level that show every stop."""
    xs, ys = zip(*(project_stop(stop, 0) for stop in stops), strict=True)
    available_sizes = (max(side - 2 * _MARGIN_PIXELS, side / 2) for side in (width, height))
    spans = (max(xs) - min(xs), max(ys) - min(ys))
    scale = min(
        available_size / max(span, 1e-9) for available_size, span in zip(available_sizes, spans, strict=True)
    )
    x, y = ((max(values) + min(values)) / 2 * math.tau / _TILE_SIZE for values in (xs, ys))
    centre = math.degrees(math.atan(math.sinh(-y))), math.degrees(x)
    return centre, max(0, min(_MAX_ZOOM, math.floor(math.log2(scale))))


def compute_pin_offsets(stops: Sequence[Stop], zoom: float) -> list[tuple[int, int]]:
    """Return a pixel offset for each pin, so that pins do not overlap."""
    if len(stops) > _MAX_OFFSET_PIN_COUNT:
        return [(0, 0)] * len(stops)
    occupied_points: list[Point] = []
    offsets = []
    for x, y in (project_stop(stop, zoom) for stop in stops):
        candidates = (
            (dx, dy) for dx, dy in _generate_offsets() if _is_unoccupied((x + dx, y + dy), occupied_points)
        )
        offsets.append(offset := next(candidates, (0, 0)))
        occupied_points.append((x + offset[0], y + offset[1]))
    return offsets


def _is_unoccupied(point: Point, occupied_points: Sequence[Point]) -> bool:
    return all(math.dist(point, other) >= PIN_SIZE - 2 for other in occupied_points)


def _generate_offsets() -> Iterator[tuple[int, int]]:
    yield 0, 0
    for ring, step in itertools.product((1, 2), range(12)):
        angle = math.tau * step / 12
        yield round(ring * PIN_SIZE * math.sin(angle)), round(-ring * PIN_SIZE * math.cos(angle))
