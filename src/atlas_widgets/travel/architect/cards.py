"""The stop card and the recap."""

from collections.abc import Callable

from atlas_widgets import ui

from ..itinerary import Stop
from ..plan_view import build_days_view

ADD_ANOTHER_STOP = "add_another_stop"
START_OVER = "start_over"


def build_stop_card(stop: Stop) -> ui.Component:
    schedule_label = " · ".join(filter(None, [f"Day {stop['day']}", stop.get("time")]))
    return ui.Stack(
        ui.Row(ui.Overline(stop["category"], weight=1), ui.Badge(schedule_label), align="center"),
        ui.Heading(stop["name"]),
        ui.PlainText(stop["note"]),
        ui.PlainText(stop["region"], variant="caption"),
        gap="small",
    )


def build_recap_card(summary: str, stops: list[Stop], start_over: Callable[[], None]) -> ui.Component:
    """An `action` goes to the agent as a prompt; `on_click` runs in Python, with no model round."""
    return ui.Stack(
        ui.PlainText(summary),
        build_days_view(stops) if stops else ui.PlainText("The plan has no stops.", variant="caption"),
        ui.Row(
            ui.Button("Add another stop", action=ADD_ANOTHER_STOP, variant="primary"),
            ui.Button("Start over", action=START_OVER, on_click=start_over),
        ),
    )
