"""A plan's stops by day, for the cards of both agents."""

from atlas_widgets import ui

from .itinerary import Stop, format_stop_label, group_stops_by_day


def build_days_view(stops: list[Stop]) -> ui.Component:
    days = [
        ui.Stack(ui.Overline(day), ui.BulletList([format_stop_label(stop) for stop in day_stops]), gap="none")
        for day, day_stops in group_stops_by_day(stops).items()
    ]
    return ui.Grid(days, columns=2 if len(days) > 1 else 1)
