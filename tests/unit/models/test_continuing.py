import pytest
from support.provider_gemini import add_signature, create_call_part, create_event, get_signature

from atlas_widgets import Replay, tool

SIGNED_CALL = add_signature(create_call_part("book", city="Rome"), "first")


@tool(requires_approval=True)
def book(city: str) -> str:
    return f"Booked {city}"


@pytest.fixture
def saved_replay(gemini, create_conversation, tmp_path):
    """A replay, loaded from a file, with two approved calls in one reply. Only the first is signed."""
    gemini.queue_responses(
        [create_event(SIGNED_CALL, create_call_part("book", city="Oslo"), finish="STOP")],
        gemini.create_text_stream("Done"),
    )
    chat = create_conversation(
        gemini.create_model(), book, on_interrupt=lambda interrupt: interrupt.approve()
    )
    chat.ask("Book both")
    chat.record().save(tmp_path / "chat.jsonl")
    return Replay.load(tmp_path / "chat.jsonl")


def test_a_loaded_conversation_sends_the_signature_back_unchanged(saved_replay, gemini, create_conversation):
    chat = create_conversation(gemini.create_model(), book)
    chat.load(saved_replay)
    gemini.queue_responses(gemini.create_text_stream("Welcome"))
    assert chat.ask("Thanks").text == "Welcome"
    before, after = (request.body["contents"] for request in gemini.requests[-2:])
    assert after[:3] == before
    assert [(part["functionCall"]["args"]["city"], get_signature(part)) for part in after[1]["parts"]] == [
        ("Rome", get_signature(SIGNED_CALL)),
        ("Oslo", b""),
    ]


def test_it_continues_with_the_other_provider_and_back(saved_replay, gemini, openai, create_conversation):
    chat = create_conversation(
        openai.create_model(), book, on_interrupt=lambda interrupt: interrupt.approve()
    )
    chat.load(saved_replay)
    openai.queue_responses(
        openai.create_call_stream("book", city="Bern"), openai.create_text_stream("Also done")
    )
    assert chat.ask("And Bern").text == "Also done"
    messages = openai.requests[0].body["messages"]
    assert [m["content"] for m in messages if m["role"] == "tool"] == ["Booked Rome", "Booked Oslo"]
    assert SIGNED_CALL["thoughtSignature"] not in str(messages)

    chat.model = gemini.create_model()
    gemini.queue_responses(gemini.create_text_stream("Welcome"))
    assert chat.ask("Thanks").text == "Welcome"
    assert get_signature(gemini.requests[-1].body["contents"][1]["parts"][0]) == get_signature(SIGNED_CALL)
