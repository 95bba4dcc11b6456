from datetime import UTC, datetime

import pytest

from atlas_widgets import Conversation


@pytest.fixture(autouse=True)
def fixed_clock(time_machine):
    """Start every test at the same time, because the agents read the current date."""
    time_machine.move_to(datetime(2027, 3, 10, 12, tzinfo=UTC))


def accept_interrupt(interrupt):
    return interrupt.select(interrupt.options[0].id) if interrupt.options else interrupt.approve()


@pytest.fixture
def create_conversation():
    """Return a conversation factory. `answers` resolve the interrupts in order; later ones are accepted."""
    conversations = []

    def open_conversation(agent, *answers, **options):
        remaining = iter(answers)
        options.setdefault(
            "on_interrupt", lambda interrupt: (next(remaining, None) or accept_interrupt)(interrupt)
        )
        conversations.append(Conversation(agent, **options))
        return conversations[-1]

    yield open_conversation
    for conversation in conversations:
        conversation.close()


@pytest.fixture
def get_cards():
    """Return a function that lists the components of each card in `turn`."""

    def get_turn_cards(turn):
        surfaces = [
            event.content["a2ui_operations"] for event in turn.events if event.type == "ACTIVITY_SNAPSHOT"
        ]
        return [operations[1]["updateComponents"]["components"] for operations in surfaces]

    return get_turn_cards
