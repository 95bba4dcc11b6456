"""The architect's tools."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from atlas_widgets import Approval, Reply, Tool, ToolContext, ToolError, tool, ui

from ..itinerary import ClockTime, Day, Latitude, Longitude, Stop, get_stops
from . import memory
from .cards import build_recap_card
from .geocoding import GeocodeResult, Locator
from .plan import format_outlier_warning, insert_stop

StopCard = Callable[[Stop], ui.Component | ui.Surface]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


def create_proposal_tool(stop_card: StopCard, locator: Locator | None) -> Tool[..., Any]:
    def build_card_with_warning(stop: Stop, warning: str) -> ui.Surface:
        card = stop_card(stop)
        surface = card if isinstance(card, ui.Surface) else ui.Surface(card)
        callout = ui.Callout(warning, tone="warning") if warning else None
        return dataclasses.replace(surface, root=ui.Stack(surface.root, callout, gap="small"))

    def build_added_card(result: dict[str, Any]) -> ui.Surface:
        return build_card_with_warning(result["added"], result.get("warning", ""))

    def build_preview(ctx: ToolContext, **arguments: Any) -> ui.Surface:
        stop = _create_stop(**arguments)
        _register_proposal(stop, ctx)
        return build_card_with_warning(stop, format_outlier_warning(stop, get_stops(ctx.state)))

    approval = Approval(
        preview=build_preview, labels=("Add to trip", "Skip"), show_arguments=False, one_at_a_time=True
    )

    @tool(title="Next stop", icon="pin", requires_approval=approval, card=build_added_card)
    def propose_stop(
        name: Annotated[Name, Field(description="The place's own name, as a map has it.")],
        region: Annotated[Name, Field(description='Its town and country, such as "Sintra, Portugal".')],
        lat: Latitude,
        lng: Longitude,
        category: Annotated[Name, Field(description="One word, such as sight, museum, food or park.")],
        note: Annotated[str, Field(max_length=500, description="One sentence on why it suits this user.")],
        ctx: ToolContext,
        time: ClockTime = "",
        day: Day = 1,
    ) -> dict[str, Any]:
        """Show one real place on a card, and wait until the user adds it to the trip or skips it.

        Call it once in a reply. A rejection is a skip, and its note says what the user would like instead.
        """
        stop = _create_stop(name, region, lat, lng, category, note, time, day)
        _register_proposal(stop, ctx)  # again, since the user may have edited it
        # Geocode only after approval, to avoid requests for skipped places.
        located = (
            locator.locate_place(name, region, (lat, lng)) if locator else GeocodeResult((lat, lng), True)
        )
        if ctx.stopped.is_set():
            raise ToolError("Stopped before the place was added.")
        (stop["lat"], stop["lng"]), stop["approximate"] = located.point, located.approximate
        warning = f"{located.warning} {format_outlier_warning(stop, get_stops(ctx.state))}".strip()
        pinned: Stop = {**stop, "note": f"{note} {warning}".strip()}
        itinerary = insert_stop(ctx.state, pinned, locator.attribution if locator else None)
        ctx.patch_state([{"op": "add", "path": "/itinerary", "value": itinerary}])
        result = {"added": stop, "stops_in_plan": len(itinerary["stops"])}
        return result | ({"warning": warning} if warning else {})

    return propose_stop


def _create_stop(
    name: str, region: str, lat: float, lng: float, category: str, note: str, time: str, day: int
) -> Stop:
    stop = Stop(
        name=name, region=region, lat=lat, lng=lng, kind="stop", category=category, note=note, day=day
    )
    if time:
        stop["time"] = time
    return stop


def _register_proposal(stop: Stop, ctx: ToolContext) -> None:
    """Record the proposed `stop`. Raise `ToolError` if the trip is finished or it was already decided."""
    if memory.is_finished(ctx.history):
        raise ToolError("The trip is finished. Propose nothing more until the user asks.")
    if previous_call := memory.find_previous_decision(stop, ctx.history, ctx.state):
        verb = "skipped" if previous_call.status == "rejected" else "added"
        raise ToolError(
            f"The user has already {verb} {previous_call.args['name']}. Propose a different place."
        )
    memory.record_proposal(ctx.state, ctx.call_id, stop["name"])


def _build_recap(result: dict[str, Any], summary: str, ctx: ToolContext) -> ui.Component:
    return build_recap_card(summary, get_stops(ctx.state), functools.partial(memory.reset_plan, ctx.state))


@tool(title="Your trip", icon="flag", card=_build_recap)
def finish_trip(
    summary: Annotated[
        str, Field(description="One or two sentences of plain text. The card lists the stops.")
    ],
    ctx: ToolContext,
) -> dict[str, Any]:
    """Show the recap, when the days are full or the user has had enough. Then propose nothing until asked."""
    current_reply = next(message for message in reversed(ctx.history) if isinstance(message, Reply))
    if any(call.name == "propose_stop" for call in current_reply.calls):
        raise ToolError("Wait for the answer to your proposal, then call finish_trip on its own.")
    return {"finished": True, "stops": [stop["name"] for stop in get_stops(ctx.state)]}


def _needs_approval(ctx: ToolContext) -> bool:
    return not memory.has_clicked_start_over(ctx.history)


# The recap's `on_click` handler is not persisted, so in a resumed chat the click goes to the model.
@tool(
    title="Start over",
    icon="map",
    requires_approval=Approval(when=_needs_approval, labels=("Clear the plan", "Keep it")),
)
def start_over(ctx: ToolContext) -> str:
    """Clear the whole plan. Call it when the user clicks start_over, or asks to start again."""
    memory.reset_plan(ctx.state)
    return "The plan is cleared."
