"""Stores search results in shared state.

Later tools accept only an offer ID, so a model cannot present a fabricated price or flight to the user.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from atlas_widgets import ToolError

from ..cities import City
from .offers import Offer

OfferKind = Literal["flight", "hotel", "activity"]


def store_offers(state: dict[str, Any], kind: OfferKind, city: City, offers: Iterable[Offer]) -> None:
    metadata = {"kind": kind, "city": city.label, "timezone": city.airport["tz"]}
    state.setdefault("offers", {}).update({offer["id"]: {**offer, **metadata} for offer in offers})


def get_offer(state: Mapping[str, Any], offer_id: str, *kinds: OfferKind) -> Any:
    """Return the offer `offer_id`, with its `kind`, `city` and `timezone`. It must be one of `kinds`."""
    offers_by_id = {key: offer for key, offer in state.get("offers", {}).items() if offer["kind"] in kinds}
    if offer_id not in offers_by_id:
        hint = (
            f"The latest ids are {', '.join(list(offers_by_id)[-8:])}." if offers_by_id else "Search first."
        )
        raise ToolError(f"No search has returned a {' or '.join(kinds)} with the id {offer_id!r}. {hint}")
    return offers_by_id[offer_id]
