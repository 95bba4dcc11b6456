"""The travel example, built on the public API alone. See docs/travel.md."""

from .architect_agent import trip_architect
from .cities import City, find_city
from .exports import to_dataframe, to_geojson, to_ics
from .itinerary import Itinerary, Stop
from .planner.offers import Activity, Booking, Flight, Hotel
from .planner_agents import trip_planner

__all__ = [
    "Activity",
    "Booking",
    "City",
    "Flight",
    "Hotel",
    "Itinerary",
    "Stop",
    "find_city",
    "to_dataframe",
    "to_geojson",
    "to_ics",
    "trip_architect",
    "trip_planner",
]
