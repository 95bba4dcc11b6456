import json
from typing import Literal

import pytest
from pydantic import BaseModel
from support.provider_gemini import (
    SKIP_SIGNATURE,
    add_signature,
    create_call_part,
    create_event,
    get_signature,
)
from support.provider_rounds import run_round
from support.provider_server import require

import atlas_widgets
from atlas_widgets.errors import ProviderError
from atlas_widgets.events.records import Prompt, Reply, TextPart, ToolCall
from atlas_widgets.models import Usage


def find(city: str) -> str:
    return f"Found {city}"


def normalize_signatures(parts):
    return [{**part, "thoughtSignature": get_signature(part)} for part in parts]


def test_a_reply_is_sent_back_as_one_turn_with_its_signature_in_place(gemini, create_conversation):
    parts = [
        {"text": "Looking."},
        add_signature(create_call_part("find", "id-1", city="Oslo"), "a"),
        create_call_part("find", city="Rome"),
    ]
    gemini.queue_responses(
        [*map(create_event, parts), create_event({"text": ""}, finish="STOP")],
        gemini.create_text_stream("Ok"),
    )
    gated = atlas_widgets.tool(requires_approval=True)(find)
    chat = create_conversation(
        gemini.create_model(), gated, on_interrupt=lambda interrupt: interrupt.approve({"city": "Bern"})
    )
    assert chat.ask("hi").finish_reason == "STOP"
    _, reply, results = gemini.requests[1].body["contents"]
    assert normalize_signatures(reply["parts"]) == normalize_signatures(parts)
    assert [part["functionResponse"].get("id") for part in results["parts"]] == ["id-1", None]
    assert all("Found Bern" in part["functionResponse"]["response"]["output"] for part in results["parts"])


def test_signed_text_and_thinking_are_never_merged(gemini, create_conversation):
    summary = {"text": "Hm. ", "thought": True}
    preserved_parts = [
        add_signature({"text": "Yes.", "thought": True}, "a"),
        {"text": "One "},
        add_signature({"text": "two 😊"}, "b"),
        {"text": " three"},
        add_signature({"text": ""}, "c"),
    ]
    gemini.queue_responses(
        [*map(create_event, [summary, *preserved_parts]), create_event(finish="STOP")],
        gemini.create_text_stream("Ok"),
    )
    chat = create_conversation(gemini.create_model())
    turn = chat.ask("hi")
    assert (turn.thoughts, turn.text) == ("Hm. Yes.", "One two 😊 three")
    chat.ask("more")
    assert normalize_signatures(gemini.requests[1].body["contents"][1]["parts"]) == normalize_signatures(
        preserved_parts
    )


@pytest.mark.parametrize("source", ["gemini", "openai"])
def test_another_models_calls_skip_the_validator(source, gemini, create_conversation, request):
    other = request.getfixturevalue(source)
    other.queue_responses(other.create_call_stream("find", city="Oslo"), other.create_text_stream("Found"))
    chat = create_conversation(other.create_model("gemini-4-neon"), find)
    chat.ask("hi")
    gemini.queue_responses(gemini.create_text_stream("Ok"))
    chat.model = gemini.create_model()
    chat.ask("more")
    assert get_signature(gemini.requests[-1].body["contents"][1]["parts"][0]) == SKIP_SIGNATURE


def test_a_call_may_follow_another_reply_and_a_failure_is_marked(gemini):
    failed = ToolCall("c1", "find", status="error", output="No such city")
    gemini.queue_responses(gemini.create_text_stream("Ok"))
    run_round(
        gemini.create_model(), Prompt("hi"), Reply(parts=[TextPart("text", "Well")]), Reply(parts=[failed])
    )
    [result] = gemini.requests[0].body["contents"][2]["parts"]
    assert result["functionResponse"]["response"] == {"error": "No such city"}


def test_a_model_without_thinking(gemini, create_conversation):
    gemini.needs_signatures = False
    gemini.extra_validator = lambda body: require(
        "thinking" not in json.dumps(body), "Thinking is not enabled"
    )
    gemini.queue_responses(
        [create_event(create_call_part("find", city="Oslo"), finish="STOP")], gemini.create_text_stream("Ok")
    )
    assert (
        create_conversation(gemini.create_model("gemini-2.0-flash"), find, retries=0).ask("hi").text == "Ok"
    )
    assert gemini.rejection_messages == ["Thinking is not enabled"]


class Room(BaseModel):
    guest_name: str
    beds: int = 1


def test_schemas_and_arguments_arrive_untouched(gemini, create_conversation):
    def book(room: Room, stars: Literal[3, 4], extra_fees: dict[str, float], note: str | None = None) -> str:
        return f"{room.guest_name} {stars} {extra_fees} {note}"

    def clock() -> str:
        return "noon"

    args = {"room": {"guest_name": "Ada"}, "stars": 4, "extra_fees": {"late_checkIn": 1.5}, "note": None}
    gemini.queue_responses(gemini.create_call_stream("book", **args), gemini.create_text_stream("Ok"))
    turn = create_conversation(gemini.create_model(), book, clock).ask("hi")
    assert turn.tool_calls[0].result == "Ada 4 {'late_checkIn': 1.5} None"
    declared = json.dumps(gemini.requests[0].body["tools"])
    assert all(text in declared for text in ('"guest_name"', '"enum": [3, 4]', '"additionalProperties"'))


def test_a_malformed_call_is_retried_counted_and_then_shown(gemini, create_conversation):
    gemini.queue_responses(*[[create_event(finish="MALFORMED_FUNCTION_CALL", promptTokenCount=10)]] * 3)
    turn = create_conversation(gemini.create_model(), find).start("hi").wait(30)
    assert "MALFORMED_FUNCTION_CALL" in str(turn.error)
    assert (len(gemini.requests), turn.usage.input_tokens, turn.tool_calls) == (3, 30, [])


def test_usage_is_cumulative_and_output_includes_thinking(gemini):
    first = create_event(
        {"text": "a"}, promptTokenCount=1000, cachedContentTokenCount=800, thoughtsTokenCount=900
    )
    second = create_event({"text": "b"}, candidatesTokenCount=50)
    gemini.queue_responses(
        [first, second, create_event(finish="STOP"), {"usageMetadata": {"candidatesTokenCount": 100}}]
    )
    assert run_round(gemini.create_model()).usage == Usage(1000, 800, 1000, 900)


@pytest.mark.parametrize("reason", ["MAX_TOKENS", "CONTINUATION"])
def test_running_out_of_tokens_makes_no_hidden_request(reason, gemini):
    last = create_event({"text": "So"}, finish=reason)
    last["candidates"][0]["continuationToken"] = "bW9yZQ=="
    gemini.queue_responses([last])
    assert (run_round(gemini.create_model()).finish, len(gemini.requests)) == ("MAX_TOKENS", 1)


@pytest.mark.parametrize(
    ("last", "pattern", "retryable"),
    [
        ({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}, "blocked the prompt", False),
        (create_event(finish="SAFETY"), "SAFETY", False),
        (create_event(finish="MISSING_THOUGHT_SIGNATURE"), "refused the history", False),
        ({"error": {"code": 503, "message": "Overloaded"}}, "Overloaded", True),
    ],
)
def test_a_failure_inside_a_200(last, pattern, retryable, gemini):
    gemini.queue_responses([last])
    with pytest.raises(ProviderError, match=pattern) as caught:
        run_round(gemini.create_model())
    assert caught.value.retryable == retryable


def test_vertex_settings_and_other_keys_are_ignored(gemini, monkeypatch):
    for name in ("GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_ENTERPRISE", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "true")
    gemini.queue_responses(gemini.create_text_stream("Ok"))
    assert run_round(gemini.create_model()).text == "Ok"


def test_an_alias_uses_the_beta_api(gemini):
    gemini.queue_responses(gemini.create_text_stream("Ok"))
    assert run_round(gemini.create_model("gemini-flash-latest")).text == "Ok"
