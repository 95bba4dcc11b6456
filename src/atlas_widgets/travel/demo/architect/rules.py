"""Generates the architect's next response: proposes the best-ranked place for the first free slot."""

from typing import Any, NamedTuple

from atlas_widgets import ToolCall
from atlas_widgets.models import Request

from ...architect.cards import START_OVER
from ...architect.memory import find_previous_decision
from ...formatting import escape_markdown, format_count, get_town
from ...geometry import compute_distance_km
from ...history import get_error_message, parse_result
from ...itinerary import Stop, get_stops
from ..model import REAL_MODEL_HINT, Call, DemoResponse, create_fallback_response
from .places import format_known_towns, load_places_by_region
from .plan_request import PlanRequest

# Preferred categories by time slot. A day is full at three stops; the evening slot is for additional stops.
_CATEGORIES_BY_TIME = frozendict(
    {
        "10:00": ["sight", "museum"],
        "13:00": ["food"],
        "16:00": ["viewpoint", "park", "museum"],
        "19:00": ["food", "nightlife", "viewpoint"],
    }
)
_STOPS_PER_DAY = 3
_LATE_SLOT_TIME = "21:00"
_MAX_DAY_COUNT = 30


class Slot(NamedTuple):
    day: int
    time: str


def generate_response(request: Request) -> DemoResponse:
    plan_request = PlanRequest.from_request(request)
    if text_response := _create_text_response(plan_request):
        return text_response
    last_call = plan_request.recent_calls[-1] if plan_request.recent_calls else None
    if last_call and last_call.status == "error":
        return DemoResponse(
            f"`{last_call.name}` failed, so I have stopped: {escape_markdown(get_error_message(last_call))}"
        )
    if plan_request.intent == "start_over":
        return _create_reset_response(last_call)
    if last_call and last_call.name == "finish_trip":
        return DemoResponse("You can add another stop, remove one in the plan panel, or start over.")
    stops, added = get_stops(request.state), parse_result(last_call)
    warning = escape_markdown(added.get("warning", "")) if added else ""
    slot = _find_free_slot(plan_request, stops)
    if plan_request.intent == "finish" or slot is None or (added and plan_request.after_recap):
        return _create_finish_response(stops, warning)
    places = [
        place
        for place in load_places_by_region()[plan_request.region]
        if plan_request.excluded.isdisjoint((place["category"], place["name"]))
        and not find_previous_decision(place, request.messages, request.state)
    ]
    if not places:
        return _create_finish_response(
            stops, f"I know no more places in {get_town(plan_request.region)}. {REAL_MODEL_HINT}"
        )
    return _create_proposal_response(
        plan_request, _select_place(places, plan_request, slot, stops), slot, warning
    )


def _create_reset_response(reset_call: ToolCall | None) -> DemoResponse:
    if reset_call is None:
        return DemoResponse(calls=[Call(START_OVER, {})])
    if reset_call.status == "done":
        return DemoResponse(f"The map is clear. Where would you like to go? I know {format_known_towns()}.")
    return DemoResponse("All right, the plan stays as it is.")


def _create_text_response(plan_request: PlanRequest) -> DemoResponse | None:
    match plan_request.intent:
        case "greeting":
            return DemoResponse(f"Where would you like to go? I know {format_known_towns()}.")
        case "musing":
            town, days = get_town(plan_request.region), format_count(plan_request.days, "day")
            return DemoResponse(
                f"{town} is a good choice. Shall I plan {days} there, or how many would you like?"
            )
        case "other_city":
            return DemoResponse(
                f"I am a demo model, and know places in {format_known_towns()} only. {REAL_MODEL_HINT}"
            )
        case "remove":
            return DemoResponse("Only you can remove a stop: use its button in the plan panel, over the map.")
        case "thanks":
            return DemoResponse("Any time. Have a good trip!")
        case "unclear":
            return create_fallback_response(
                "Plan three days in Lisbon", "More local food", "No museums", "That's enough"
            )
    return None


def _find_free_slot(plan_request: PlanRequest, stops: list[Stop]) -> Slot | None:
    """Return the first free slot, if any. A new region's days follow those of the previous regions."""
    region_days = [stop.get("day", 1) for stop in stops if stop.get("region") == plan_request.region]
    other_region_days = [stop.get("day", 1) for stop in stops if stop.get("region") != plan_request.region]
    first_day = 1 + max(
        (day for day in other_region_days if not region_days or day < min(region_days)), default=0
    )
    days = range(first_day, first_day + min(plan_request.days, _MAX_DAY_COUNT))
    day = next((day for day in days if region_days.count(day) < _STOPS_PER_DAY), None)
    if day is None:
        if not (plan_request.after_recap or plan_request.next_stop_preferences):
            return None
        day = min(days, key=region_days.count)
    used_times = {stop.get("time") for stop in stops if stop.get("day") == day}
    return Slot(day, next((time for time in _CATEGORIES_BY_TIME if time not in used_times), _LATE_SLOT_TIME))


def _select_place(
    places: list[dict[str, Any]], plan_request: PlanRequest, slot: Slot, stops: list[Stop]
) -> dict[str, Any]:
    """Rank `places` by the user's preferences, then the slot's categories, then distance."""
    day_points = [(stop["lat"], stop["lng"]) for stop in stops if stop.get("day") == slot.day]
    slot_categories = _CATEGORIES_BY_TIME.get(slot.time, ["nightlife"])
    # Not for a day's first stop.
    preferred_categories = plan_request.preferred_categories if day_points else []

    def rank_place(place: dict[str, Any]) -> tuple[bool, bool, bool, bool, float]:
        category = place["category"]
        return (
            not _matches_preferences(place, plan_request.next_stop_preferences),
            category == "nightlife" and "nightlife" not in (*preferred_categories, *slot_categories),
            category not in preferred_categories,
            category not in slot_categories,
            compute_distance_km(day_points[-1], (place["lat"], place["lng"])) if day_points else 0,
        )

    return min(places, key=rank_place)


def _matches_preferences(place: dict[str, Any], preferences: list[str]) -> bool:
    return place["category"] in preferences or place["name"] in preferences


def _create_proposal_response(
    plan_request: PlanRequest, place: dict[str, Any], slot: Slot, warning: str
) -> DemoResponse:
    time = _LATE_SLOT_TIME if place["category"] == "nightlife" else slot.time
    proposal = [Call("propose_stop", place | {"time": time, "day": slot.day})]
    if plan_request.recent_calls:
        return DemoResponse(warning, proposal)
    if plan_request.intent == "unclear_note":
        return DemoResponse(
            f"I don't understand that note, so here is another idea. {REAL_MODEL_HINT}", proposal
        )
    if plan_request.next_stop_preferences:
        is_match = _matches_preferences(place, plan_request.next_stop_preferences)
        return DemoResponse(
            "How about this?" if is_match else "I have no more of those. How about this?", proposal
        )
    town, days = get_town(plan_request.region), format_count(plan_request.days, "day")
    thought = f"The plan is for {days} in {town}, with {_STOPS_PER_DAY} stops a day. Day {slot.day} has room."
    deferral_note = (
        f"I plan one city at a time, so ask for {escape_markdown(plan_request.ignored_cities)} afterwards. "
    )
    text = (
        f"{deferral_note if plan_request.ignored_cities else ''}Add it, skip it, or tell me what you "
        "would prefer."
    )
    return DemoResponse(text, proposal, thought=thought)


def _create_finish_response(stops: list[Stop], text: str) -> DemoResponse:
    days = format_count(len({stop.get("day") for stop in stops}), "day")
    summary = "Nothing has been added yet."
    if stops:
        summary = f"{format_count(len(stops), 'stop')} over {days}, starting at {stops[0]['name']}."
    return DemoResponse(text, [Call("finish_trip", {"summary": summary})])
