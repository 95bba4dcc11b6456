"""The card for each tool. Back-end text uses `PlainText`, so it is never parsed as Markdown."""

from collections.abc import Iterable
from typing import Any

from atlas_widgets import ui

from ..cities import find_city_by_airport
from ..formatting import format_count, format_price, format_short_date
from ..itinerary import Itinerary
from ..plan_view import build_days_view
from .offers import Flight, Offer, format_flight_times, format_journey, has_samples

Result = dict[str, Any]


def build_flights_card(result: Result) -> ui.Component:
    heading = _build_heading(
        f"{result['origin']} → {result['destination']}",
        f"{result['origin_airport']} to {result['destination_airport']}",
        result["flights"],
    )
    rows = [
        _build_offer_row(
            format_flight_times(flight),
            f"{flight['name']} · {format_journey(flight)}",
            _format_offer_price(flight),
        )
        for flight in result["flights"]
    ]
    footer = _build_caption(f"{format_short_date(result['date'])} · local times · one way, per person")
    return ui.Stack(heading, ui.Divider(), rows, footer, gap="small")


def build_hotels_card(result: Result) -> ui.Component:
    stay = (
        f"{format_count(result['nights'], 'night')} from {format_short_date(result['check_in'])} · "
        "prices per night"
    )
    rows = [
        _build_offer_row(
            hotel["name"], f"{'★' * hotel['stars']} · {hotel['description']}", _format_offer_price(hotel)
        )
        for hotel in result["hotels"]
    ]
    return ui.Stack(_build_heading(result["city"], stay, result["hotels"]), ui.Divider(), rows, gap="small")


def build_activities_card(result: Result) -> ui.Component:
    activities = result["activities"]
    tiles = [
        ui.Stack(
            ui.Overline(f"{activity['category']} · {activity['time']}"),
            ui.PlainText(activity["name"], variant="strong"),
            _build_caption(f"{activity['description']} · {_format_offer_price(activity)}"),
            gap="none",
        )
        for activity in activities
    ]
    heading = _build_heading(
        result["city"], f"{format_count(len(activities), 'idea')} · prices per person", activities
    )
    return ui.Stack(heading, ui.Divider(), ui.Grid(tiles, columns=2), gap="small")


def build_booking_preview(flight: Flight, *, is_sample: bool) -> ui.Component:
    """Show the per-seat fare, which stays correct if the user edits `passengers`."""
    return ui.Stack(
        _build_flight_heading(flight),
        _build_offer_row(
            format_flight_times(flight),
            f"{flight['name']} · {format_journey(flight)}",
            f"{_format_offer_price(flight)} each",
        ),
        _build_caption("This is a sample booking: approving books nothing.") if is_sample else None,
        gap="small",
    )


def build_booking_card(result: Result) -> ui.Component:
    flight = result["flight"]
    details = (
        f"{flight['name']} · {format_flight_times(flight)} · "
        f"{format_count(result['passengers'], 'passenger')}"
    )
    return ui.Stack(
        _build_flight_heading(flight),
        _build_offer_row(
            f"Reference {result['reference']}", details, format_price(result["total"], flight["currency"])
        ),
        ui.Callout(result["notice"]) if "notice" in result else ui.Callout("Booked.", tone="success"),
        gap="small",
    )


def build_itinerary_card(itinerary: Itinerary) -> ui.Component:
    return ui.Stack(
        build_days_view(itinerary["stops"]),
        _build_caption(itinerary["note"]) if "note" in itinerary else None,
        gap="small",
    )


def _build_flight_heading(flight: Flight) -> ui.Component:
    route = f"{flight['origin']} → {flight['destination']} · {format_short_date(flight['departs'])}"
    return _build_heading(
        route, f"{_get_city_label(flight['origin'])} to {_get_city_label(flight['destination'])}", [flight]
    )


def _get_city_label(code: str) -> str:
    """Return the city label for `code`, or `code` itself if airportsdata lacks it (a railway station)."""
    city = find_city_by_airport(code)
    return city.label if city else code


def _build_heading(title: str, detail: str, offers: Iterable[Offer]) -> ui.Component:
    badge = ui.Badge("Sample data", tone="warning") if has_samples(offers) else None
    return ui.Row(_build_title_block(title, detail), badge, align="start")


def _build_offer_row(title: str, detail: str, price: str) -> ui.Component:
    return ui.Row(_build_title_block(title, detail), ui.PlainText(price, variant="strong"), align="center")


def _build_title_block(title: str, detail: str) -> ui.Component:
    return ui.Stack(ui.PlainText(title, variant="strong"), _build_caption(detail), gap="none", weight=1)


def _build_caption(text: str) -> ui.Component:
    return ui.PlainText(text, variant="caption")


def _format_offer_price(offer: Offer) -> str:
    return format_price(offer["price"], offer["currency"]) if offer["price"] else "Free"
