"""The tools that wait for the user: choosing an offer, and booking a flight."""

from typing import Annotated, Any

from pydantic import Field

from atlas_widgets import Approval, Choice, Option, Tool, ToolContext, ToolError, tool, ui

from ..formatting import format_price
from . import cards
from .back_end import validate_booking
from .offer_store import get_offer
from .offers import FlightBooker, format_flight_times, format_journey, has_samples
from .samples import create_sample_booking
from .searches import SAMPLE_NOTICE

SAMPLE_BOOKING_NOTICE = "Nothing was booked and nothing was charged: this is sample data."
MAX_PASSENGER_COUNT = 9


@tool(title="Your choice", icon="list")
def let_user_choose(
    question: Annotated[str, Field(description='Short, such as "Which flight suits you?"')],
    option_ids: Annotated[list[str], Field(min_length=1, description="Ids from a search, all of one kind.")],
    ctx: ToolContext,
) -> Choice:
    """Show flights, hotels or activities side by side, and wait until the user picks one or declines."""
    offers = [get_offer(ctx.state, key, "flight", "hotel", "activity") for key in dict.fromkeys(option_ids)]
    if len({offer["kind"] for offer in offers}) > 1:
        raise ToolError("Compare one kind of offer at a time.")
    comparable = len(offers) > 1 and len({offer["currency"] for offer in offers}) == 1
    cheapest = min(offers, key=lambda offer: offer["price"]) if comparable else None
    options = [
        Option(
            offer["id"],
            offer["name"],
            _format_offer_details(offer),
            badge="Cheapest" if offer is cheapest else None,
        )
        for offer in offers
    ]
    return Choice(question, options, note=SAMPLE_NOTICE if has_samples(offers) else "")


def _format_offer_details(offer: Any) -> dict[str, str]:
    price = format_price(offer["price"], offer["currency"])
    match offer["kind"]:
        case "flight":
            return {"Times": format_flight_times(offer), "Journey": format_journey(offer), "Price": price}
        case "hotel":
            return {"Stars": "★" * offer["stars"], "About": offer["description"], "Per night": price}
        case _:
            return {"Starts": offer["time"], "About": offer["description"], "Price": price}


def create_booking_tool(book: FlightBooker) -> Tool[..., Any]:
    def build_preview(flight_id: str, ctx: ToolContext) -> ui.Component:
        flight = get_offer(ctx.state, flight_id, "flight")
        return cards.build_booking_preview(flight, is_sample=book is create_sample_booking)

    @tool(
        title="Book flight",
        icon="ticket",
        requires_approval=Approval(preview=build_preview),
        card=cards.build_booking_card,
    )
    def book_flight(
        flight_id: Annotated[str, Field(description="The id of a flight from a search.")],
        ctx: ToolContext,
        passengers: Annotated[int, Field(ge=1, le=MAX_PASSENGER_COUNT)] = 1,
    ) -> dict[str, Any]:
        """Book a flight. The user approves or rejects it on a card, so do not ask in words as well."""
        flight = get_offer(ctx.state, flight_id, "flight")
        booking = validate_booking(book(flight, passengers))
        return ({"notice": SAMPLE_BOOKING_NOTICE} if booking.get("sample") else {}) | {
            "reference": booking["reference"],
            "flight": flight,
            "passengers": passengers,
            "total": round(flight["price"] * passengers, 2),
        }

    return book_flight
