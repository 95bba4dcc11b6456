"""Appends the current date and itinerary to an agent's instructions in each round."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from .itinerary import format_stop_label, get_stops, group_stops_by_day

Instructions = str | Callable[..., str]


def _describe_plan(state: Mapping[str, Any]) -> str:
    """Describe the itinerary in `state`. Stops removed in the panel are not recorded in the messages."""
    days = group_stops_by_day(get_stops(state))
    lines = [f"- {day}: {'; '.join(map(format_stop_label, stops))}" for day, stops in days.items()]
    plan = "\n".join(["The plan on the map now holds:", *lines]) if lines else "The plan on the map is empty."
    return f"{plan}\nThe user can remove stops at any time, so trust this over earlier messages."


def build_dynamic_instructions(
    instructions: Instructions, *context_providers: Callable[[Mapping[str, Any]], str]
) -> Instructions:
    """Append the date, plan and extra context to `instructions` each round. Return a callable unchanged."""
    if callable(instructions):
        return instructions

    def render_instructions(state: Mapping[str, Any]) -> str:
        today = f"Today is {date.today():%A, %Y-%m-%d}."
        parts = [
            instructions.strip(),
            today,
            _describe_plan(state),
            *(provider(state) for provider in context_providers),
        ]
        return "\n\n".join(filter(None, parts))

    return render_instructions
