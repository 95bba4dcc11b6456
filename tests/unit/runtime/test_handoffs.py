import pytest
from support.agents import assert_valid_log, create_conversation

from atlas_widgets import Agent, tool
from atlas_widgets.errors import ValidationError
from atlas_widgets.testing import call


def create_handoff_call(agent):
    return call("handoff_to", agent=agent, reason="Their field")


def create_agent_pair(*, is_mutual=True, **options):
    billing = Agent("Billing", "You bill.", tools=[tool(lambda: 12, name="balance")], **options)
    desk = Agent("Desk", "You greet.", handoffs=[billing], **options)
    if is_mutual:
        billing.handoffs.append(desk)
    return desk


def get_request_agents(chat):
    return [request.agent for request in chat.model.requests]


def test_the_receiver_answers_with_its_own_instructions_and_tools():
    chat = create_conversation(
        [call("balance"), create_handoff_call("Billing")], call("balance"), "12", agent=create_agent_pair()
    )
    assert [tool_call.status for tool_call in chat.ask("Go").tool_calls] == ["error", "done", "done"]
    request = chat.model.requests[1]
    assert (request.instructions, [spec.name for spec in request.tools]) == (
        "You bill.",
        ["balance", "handoff_to"],
    )
    assert_valid_log(chat)


def test_only_declared_targets_and_two_a_turn():
    chat = create_conversation(
        create_handoff_call("Boss"),
        [create_handoff_call("Billing"), create_handoff_call("Billing")],
        create_handoff_call("Desk"),
        create_handoff_call("Billing"),
        "Me",
        agent=create_agent_pair(),
    )
    assert [tool_call.status for tool_call in chat.ask("Go").tool_calls] == [
        "error",
        "done",
        "error",
        "done",
        "error",
    ]
    assert get_request_agents(chat) == ["Desk", "Desk", "Billing", "Desk", "Desk"]


def test_the_receiver_gets_a_round_even_at_the_limit():
    turn = create_conversation(
        create_handoff_call("Billing"), "Billing here", agent=create_agent_pair(max_rounds=1)
    ).ask("Go")
    assert (turn.text, turn.finish_reason) == ("Billing here", "STOP")


@pytest.mark.parametrize(("is_mutual", "expected_agent"), [(True, "Billing"), (False, "Desk")])
def test_the_next_turn_stays_with_the_receiver_only_if_it_can_hand_back(is_mutual, expected_agent):
    chat = create_conversation(
        create_handoff_call("Billing"), "Hello", "Again", agent=create_agent_pair(is_mutual=is_mutual)
    )
    chat.ask("One")
    chat.ask("Two")
    assert get_request_agents(chat)[-1] == expected_agent


def test_names_must_be_distinct():
    with pytest.raises(ValidationError, match="both named A"):
        Agent("A", handoffs=[Agent("A")])
