"""Looks up the coordinates of a place with a geopy geocoder.

The public Nominatim server is opt-in. Its usage policy requires at most one request per second, a User-Agent
that names the application, caching, attribution and a configurable endpoint:
https://operations.osmfoundation.org/policies/nominatim/
"""

import functools
import operator
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol
from urllib.parse import urlsplit

lazy from geopy.extra.rate_limiter import RateLimiter
lazy from geopy.geocoders import Nominatim

from atlas_widgets.errors import ValidationError
from atlas_widgets.utils.loopback import is_loopback

from ..geometry import Point, compute_distance_km

_PUBLIC_DOMAIN = "nominatim.openstreetmap.org"
_USER_AGENT = "atlas-widgets (trip_architect in a Jupyter notebook)"
_DAY_TRIP_KM = 100


class Geocoder(Protocol):
    def geocode(self, query: str, *, exactly_one: bool) -> Any: ...


GeocoderSpec = Geocoder | Literal["nominatim"] | None


@dataclass(frozen=True)
class GeocodeResult:
    point: Point
    approximate: bool
    warning: str = ""


class Locator:
    """Wraps a geocoder and caches the results of each query."""

    def __init__(self, geocoder: Geocoder, *, throttled: bool) -> None:
        self.attribution = (
            "Places © OpenStreetMap contributors, found with Nominatim."
            if isinstance(geocoder, Nominatim)
            else f"Places found with {type(geocoder).__name__}."
        )
        geocode = functools.partial(_get_rate_limiter(), geocoder.geocode) if throttled else geocoder.geocode
        self._search = functools.cache(lambda query: list(geocode(query, exactly_one=False) or []))

    def locate_place(self, name: str, region: str, estimate: Point) -> GeocodeResult:
        """Return the hit in `region` nearest the model's `estimate`, or `estimate` if there is none."""
        try:
            area = _find_nearest(self._search(region), estimate)
            hits = self._search(f"{name}, {region}")
            centre, radius_km = (
                (_to_point(area), _compute_radius_km(area)) if area else (estimate, _DAY_TRIP_KM)
            )
        except Exception as error:  # a geocoder error must not discard a stop that the user added
            return GeocodeResult(estimate, True, f"The geocoder failed ({type(error).__name__}).")
        # Geocoders treat the region only as a hint, so filter the hits by distance.
        if hit := _find_nearest(
            [hit for hit in hits if compute_distance_km(_to_point(hit), centre) <= radius_km], estimate
        ):
            return GeocodeResult(_to_point(hit), False)
        if (km := compute_distance_km(estimate, centre)) > radius_km:
            return GeocodeResult(estimate, True, f"This pin is {km:,.0f} km from {region}, and may be wrong.")
        return GeocodeResult(estimate, True, f"The geocoder did not find it near {region}.")


def create_locator(spec: GeocoderSpec) -> Locator | None:
    if spec is None:
        return None
    if spec == "nominatim":
        return _get_nominatim_locator(os.environ.get("ATLAS_NOMINATIM_URL") or f"https://{_PUBLIC_DOMAIN}")
    if isinstance(spec, str | type) or not hasattr(spec, "geocode"):
        raise ValidationError(f'geocoder must be "nominatim", a geopy geocoder or None; got {spec!r:.60}.')
    return Locator(spec, throttled=getattr(spec, "domain", None) == _PUBLIC_DOMAIN)


@functools.cache
def _get_nominatim_locator(url: str) -> Locator:
    """Cached per `url` for the process, so that re-running a cell reuses the query cache."""
    scheme, host, path, *_ = urlsplit(url)
    if scheme not in ("http", "https"):
        raise ValidationError("ATLAS_NOMINATIM_URL must start with http:// or https://.")
    proxy_options: dict[str, Any] = {"proxies": {}} if is_loopback(urlsplit(url).hostname or "") else {}
    geocoder = Nominatim(
        domain=host + path, scheme=scheme, user_agent=_USER_AGENT, timeout=10, **proxy_options
    )
    return Locator(geocoder, throttled=True)


@functools.cache
def _get_rate_limiter() -> Callable[..., Any]:
    """Return a limiter that calls its first argument. All chats share it, since the limit is global."""
    rate_limiter: Callable[..., Any] = RateLimiter(
        operator.call, min_delay_seconds=1, max_retries=0, swallow_exceptions=False
    )
    return rate_limiter


def _find_nearest(hits: list[Any], point: Point) -> Any:
    return min(hits, key=lambda hit: compute_distance_km(_to_point(hit), point), default=None)


def _to_point(hit: Any) -> Point:
    return hit.latitude, hit.longitude


def _compute_radius_km(area: Any) -> float:
    """Return the search radius for `area`, from Nominatim's bounding box if that is larger (a country)."""
    if "boundingbox" not in area.raw:
        return _DAY_TRIP_KM
    south, north, west, east = map(float, area.raw["boundingbox"])
    corners = [(south, west), (north, east)]
    return max(_DAY_TRIP_KM, *(compute_distance_km(_to_point(area), corner) for corner in corners))
