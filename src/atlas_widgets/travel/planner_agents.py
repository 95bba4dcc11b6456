"""The planner and curator agents, and their instructions."""

from atlas_widgets import Agent

from .demo.model import DemoModel
from .demo.planner.rules import CURATOR, PLANNER, generate_response
from .instructions import Instructions, build_dynamic_instructions
from .planner.decisions import create_booking_tool, let_user_choose
from .planner.mapping import render_itinerary
from .planner.offers import ActivitySearch, FlightBooker, FlightSearch, HotelSearch
from .planner.samples import (
    create_sample_booking,
    generate_sample_activities,
    generate_sample_flights,
    generate_sample_hotels,
)
from .planner.searches import SearchTools

PLANNER_INSTRUCTIONS = f"""
You are {PLANNER}. You arrange flights and hotels, and put trips on a map.

You need a destination, and for flights an origin: ask if one is missing. Assume the rest and say what you
assumed. A weekend is two nights from the next Friday, and there is one traveller.

For a whole trip:
1. Call search_flights and search_hotels together, in one reply.
2. Call let_user_choose with the flights' ids, then book_flight for the one chosen. Pick a hotel yourself
   unless the user wants to choose.
3. Hand off to {CURATOR} for things to do. It hands back to you. A turn allows only those two handoffs.
4. Call render_itinerary with the airports, the hotel and the activities, in order of travel.
5. Close with a short summary in Markdown, with the costs.

For a smaller request take only the steps that it needs. A road trip has no flights: search hotels for each
night's city. If the user declines or rejects something, follow their note, and never repeat the same call.

The user sees each result as a card, so do not list it again. Take prices, times and ids from results only.
When a result has a notice, such as that it is sample data or that nothing was booked, pass that on.
"""

CURATOR_INSTRUCTIONS = f"""
You are {CURATOR}. You find things to do that suit the traveller.

Call find_activities for each city of the trip, all in one reply, with any interests that the user has shown.
The user sees the results as cards. In a sentence or two say what you would pick, and in the same reply hand
off to {PLANNER}, who draws the map. Flights, hotels and bookings are also for {PLANNER}.

If a handoff is refused, answer the user yourself. Never present sample data as real places.
"""

SAMPLE_PROMPTS = [
    "Plan a weekend in Lisbon, flying from Berlin",
    "What is there to do in Kyoto?",
    "Find flights from London to Tokyo and let me choose",
    "Plan a road trip from San Francisco to Los Angeles via Monterey",
]


def trip_planner(
    *,
    instructions: Instructions | None = None,
    curator_instructions: Instructions | None = None,
    delay: float = 0.8,
    flights: FlightSearch = generate_sample_flights,
    hotels: HotelSearch = generate_sample_hotels,
    activities: ActivitySearch = generate_sample_activities,
    book: FlightBooker = create_sample_booking,
) -> Agent:
    """Create an agent that finds flights and hotels, books with approval, and hands off for activities.

    Args:
        instructions: Replaces TripPlanner's instructions. The date and current plan are appended to a string.
        curator_instructions: Replaces ExperienceCurator's instructions in the same way.
        delay: The approximate duration of a sample search in seconds. 0 also disables the demo model's delay.
        flights: Takes `(origin, destination, day)` and returns a list of `Flight`.
        hotels: Takes `(city, check_in, nights)` and returns a list of `Hotel`.
        activities: Takes `(city, interests, limit)` and returns a list of `Activity`.
        book: Takes `(flight, passengers)` and returns a `Booking`. It runs only after the user approves.
    """
    searches = SearchTools(flights, hotels, activities, delay)
    curator = Agent(
        CURATOR,
        build_dynamic_instructions(
            CURATOR_INSTRUCTIONS if curator_instructions is None else curator_instructions
        ),
        description="Finds things to do in a city.",
        tools=[searches.find_activities],
    )
    planner = Agent(
        PLANNER,
        build_dynamic_instructions(PLANNER_INSTRUCTIONS if instructions is None else instructions),
        description="Finds flights and hotels, and puts your trip on a map.",
        tools=[
            searches.search_flights,
            searches.search_hotels,
            let_user_choose,
            create_booking_tool(book),
            render_itinerary,
        ],
        handoffs=[curator],
        max_rounds=10,
        sample_prompts=SAMPLE_PROMPTS,
        demo_model=DemoModel(generate_response, delay=delay),
    )
    curator.handoffs.append(planner)
    return planner
