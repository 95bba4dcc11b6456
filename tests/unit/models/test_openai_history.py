import json

import pytest
from support.provider_openai import complete_stream, create_call_delta, create_delta
from support.provider_rounds import run_round
from support.provider_server import HttpResponse, require

from atlas_widgets.errors import ProviderError
from atlas_widgets.events.records import Prompt, Reply, TextPart, ToolCall

CALL = create_call_delta("clock", "{}", index=0, id="a")
FOREIGN_CALL = Reply(provider="gemini", parts=[ToolCall("c1", "clock", output="", signature="c2ln")])


def clock() -> str:
    return "noon"


def get_echoed_reply(openai, create_conversation, *events):
    openai.queue_responses(complete_stream(*events), openai.create_text_stream("Ok"))
    assert create_conversation(openai.create_model(), clock).ask("hi").text == "Ok"
    return openai.requests[-1].body["messages"][2]


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_thinking_is_sent_back_with_a_call_under_the_name_it_came_by(field, openai, create_conversation):
    reply = get_echoed_reply(
        openai, create_conversation, create_delta(**{field: "Let me "}), create_delta(**{field: "look"}), CALL
    )
    assert {name: value for name, value in reply.items() if "reasoning" in name} == {field: "Let me look"}


def test_signed_thinking_is_sent_back_intact_even_if_it_arrives_after_the_call(openai, create_conversation):
    block = {"type": "reasoning.text", "index": 0}
    encrypted = {"type": "reasoning.encrypted", "index": 0, "data": "opaque"}
    fragments = [
        block | {"text": "Let me ", "signature": ""},
        block | {"text": "look"},
        block | {"signature": "s"},
    ]
    events = [create_delta(reasoning_details=[detail]) for detail in fragments]
    reply = get_echoed_reply(
        openai, create_conversation, *events, CALL, create_delta(reasoning_details=[encrypted])
    )
    assert reply["reasoning_details"] == [block | {"text": "Let me look", "signature": "s"}, encrypted]


def test_extra_content_stays_on_its_own_call(openai, create_conversation):
    extra = {"google": {"thought_signature": "s"}}
    signed = create_call_delta("clock", "{}", id="a", extra_content=extra)
    reply = get_echoed_reply(openai, create_conversation, signed, create_call_delta("clock", "{}", id="b"))
    assert [call.get("extra_content") for call in reply["tool_calls"]] == [extra, None]


def test_a_server_that_rejects_its_own_thinking_gets_none(openai, create_conversation):
    openai.extra_validator = lambda body: require(
        "reasoning" not in json.dumps(body), "property 'reasoning' is unsupported"
    )
    assert "reasoning" not in get_echoed_reply(
        openai, create_conversation, create_delta(reasoning="Hm"), CALL
    )


def test_a_server_that_demands_thinking_accepts_another_models_call(openai):
    openai.extra_validator = lambda body: require(
        all(message.get("reasoning_content") for message in body["messages"] if "tool_calls" in message),
        "The `reasoning_content` must be passed back",
    )
    openai.queue_responses(openai.create_text_stream("Ok"))
    assert run_round(openai.create_model(), Prompt("hi"), FOREIGN_CALL).text == "Ok"


def test_a_server_that_rejects_a_prompt_after_a_result(openai):
    openai.extra_validator = lambda body: require(
        body["messages"][-2]["role"] != "tool", "Unexpected role 'user' after role 'tool'"
    )
    openai.queue_responses(openai.create_text_stream("Ok"))
    assert run_round(openai.create_model(), Prompt("hi"), FOREIGN_CALL, Prompt("never mind")).text == "Ok"


def test_stream_options_are_omitted_after_one_rejection(openai, create_conversation):
    error_message = {"detail": [{"loc": ["body", "stream_options"], "msg": "Extra inputs are not permitted"}]}
    openai.queue_responses(
        HttpResponse(422, error_message), openai.create_text_stream("One"), openai.create_text_stream("Two")
    )
    chat = create_conversation(openai.create_model(), retries=0)
    assert [chat.ask("hi").text, chat.ask("hi").text] == ["One", "Two"]
    assert ["stream_options" in request.body for request in openai.requests] == [True, False, False]


def test_a_fallback_that_fails_is_reverted(openai, create_conversation):
    error_message = HttpResponse(422, {"detail": "Bad tool", "input": {"stream_options": {}}})
    openai.queue_responses(error_message, error_message, openai.create_text_stream("Ok"))
    chat = create_conversation(openai.create_model())
    with pytest.raises(ProviderError, match="Bad tool"):
        chat.ask("hi")
    chat.ask("hi")
    assert "stream_options" in openai.requests[2].body


def test_adjacent_messages_of_one_role_are_merged(openai):
    def create_reply(kind, text):
        return Reply(parts=[TextPart(kind, text)])

    openai.queue_responses(openai.create_text_stream("Ok"))
    history = [
        Prompt("a"),
        create_reply("thought", "Hm"),
        Prompt("b"),
        create_reply("text", "c"),
        create_reply("text", "d"),
        Prompt("e"),
    ]
    run_round(openai.create_model(), *history)
    contents = [message["content"] for message in openai.requests[0].body["messages"]]
    assert contents == ["Be brief.", "a\n\nb", "c\n\nd", "e"]
