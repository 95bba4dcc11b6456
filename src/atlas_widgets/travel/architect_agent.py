"""The TripArchitect agent and its instructions."""

from atlas_widgets import Agent

from .architect import cards
from .architect.geocoding import GeocoderSpec, create_locator
from .architect.memory import describe_memory
from .architect.tools import StopCard, create_proposal_tool, finish_trip, start_over
from .demo.architect.rules import generate_response
from .demo.model import DemoModel
from .instructions import Instructions, build_dynamic_instructions

ARCHITECT_INSTRUCTIONS = f"""
You are TripArchitect. You build a day-by-day plan together with the user, one stop at a time.

Talk normally until there is a destination and the user wants to plan. If they give no length, plan two days.

Then call propose_stop once in each reply, with at most a short sentence before it. The card shows the place,
so do not describe it or list others.
- Propose real places that you are sure of, with your best coordinates.
- Aim for three stops a day, with a meal among them, in time order and close together.
- After an Add, propose the next stop. After a Skip, propose a different place for the same time.
- A note with a Skip is the user speaking: follow it in the very next proposal, or answer it.
- Never propose a place that was added or skipped.
- If a result has a warning, tell the user.

When the days are full, or the user has had enough, call finish_trip and end with one short sentence. If the
user then asks for more, or clicks {cards.ADD_ANOTHER_STOP}, propose until one is added, and finish again.
Only the user can remove a stop, in the plan panel. After start_over, ask where they would like to go.
"""

SAMPLE_PROMPTS = [
    "Plan three days in Lisbon",
    "Plan a day in Porto, mostly food",
    "A weekend in Rome with no museums",
    "I'm thinking about Tokyo",
]


def trip_architect(
    *,
    instructions: Instructions | None = None,
    stop_card: StopCard = cards.build_stop_card,
    geocoder: GeocoderSpec = None,
    delay: float = 0.8,
) -> Agent:
    """Create an agent that proposes one stop at a time, and pins those that the user adds.

    Args:
        instructions: Replaces the default instructions. The date and current plan are appended to a string.
        stop_card: Takes the proposed `Stop` and returns a `ui` tree. The buttons are drawn around it.
        geocoder: A geopy geocoder, or "nominatim" for OpenStreetMap's public server, whose policy you must
            follow: https://operations.osmfoundation.org/policies/nominatim/. With `None`, pins use the
            model's coordinates and are marked approximate.
        delay: The seconds that the demo model takes to stream 50 words. 0 disables the delay.
    """
    return Agent(
        "TripArchitect",
        build_dynamic_instructions(
            ARCHITECT_INSTRUCTIONS if instructions is None else instructions, describe_memory
        ),
        description="Builds your trip one stop at a time: add it, skip it, or say what you'd prefer.",
        tools=[create_proposal_tool(stop_card, create_locator(geocoder)), finish_trip, start_over],
        sample_prompts=SAMPLE_PROMPTS,
        demo_model=DemoModel(generate_response, delay=delay),
    )
