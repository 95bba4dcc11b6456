import pytest
from support.agents import TIMEOUT_SECONDS, serialize_events
from support.agui_verifiers import assert_verified
from support.pydantic_agent import run_pydantic_server

from atlas_widgets import Conversation
from atlas_widgets.agui import RemoteAgent


@pytest.mark.parametrize(
    ("decide", "expected_refunds", "expected_text"),
    [
        (lambda interrupt: interrupt.approve(), [(0, 0)], "Refunded 0"),
        (lambda interrupt: interrupt.approve({"amount": 7.5}), [(0, 7.5)], "Refunded 7.5"),
        (lambda interrupt: interrupt.reject("Out of warranty"), [], "Out of warranty"),
    ],
)
def test_approve_edit_and_reject(decide, expected_refunds, expected_text):
    with run_pydantic_server() as (url, refunds):
        chat = Conversation(RemoteAgent(url), on_interrupt=decide)
        turn = chat.ask("Refund it")
        assert (
            refunds == expected_refunds
            and expected_text in turn.text
            and expected_text in turn.tool_calls[0].output
        )
        assert turn.usage.input_tokens > 0
        assert chat.ask("Thanks").finish_reason == "STOP" and refunds == expected_refunds
    assert [row for turn in chat.turns for row in turn.timeline() if row["kind"] == "event"] == []
    assert_verified(serialize_events(chat))


def test_it_calls_a_notebook_tool_and_continues_after_stop():
    def weather(city: str) -> str:
        return f"Sunny in {city}"

    with run_pydantic_server() as (url, refunds):
        chat = Conversation(
            RemoteAgent(url, tools=[weather]), on_interrupt=lambda interrupt: interrupt.approve()
        )
        assert "Sunny in a" in chat.ask("Go").text and len(refunds) == 1

        chat = Conversation(RemoteAgent(url))
        turn = chat.start("Refund it")
        turn.next_interrupt(TIMEOUT_SECONDS)
        chat.cancel()
        assert chat.ask("Never mind").finish_reason == "STOP" and len(refunds) == 1
