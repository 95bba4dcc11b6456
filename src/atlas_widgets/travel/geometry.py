"""Great-circle calculations. geopy is slow to import, so it loads on first use."""

lazy from geopy.distance import great_circle

Point = tuple[float, float]
"""Latitude, then longitude."""


def compute_distance_km(start: Point, end: Point) -> float:
    return float(great_circle(start, end).km)


def offset_point(start: Point, km: float, bearing: float) -> Point:
    end = great_circle(kilometers=km).destination(start, bearing)
    return round(end.latitude, 5), round(end.longitude, 5)
