import json

import pytest
from support.provider_openai import DONE, complete_stream, create_delta
from support.provider_rounds import run_round
from support.provider_server import HttpResponse

from atlas_widgets.errors import NetworkError, ProviderError, RateLimitError
from atlas_widgets.models import Usage

HELLO = create_delta(content="Hello")


@pytest.mark.parametrize(
    "thinking",
    [
        {"reasoning": "Hm"},
        {"reasoning_content": "Hm"},
        {"reasoning": "Hm", "reasoning_content": "Hm"},
        {"reasoning_details": [{"type": "reasoning.summary", "summary": "Hm"}]},
        {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}]},
    ],
)
def test_thinking_is_read_once_under_any_name(thinking, openai):
    openai.queue_responses(complete_stream(create_delta(**thinking), HELLO))
    result = run_round(openai.create_model())
    assert (result.thoughts, result.text) == ("Hm", "Hello")


def test_a_closing_tag_is_text_when_thinking_has_its_own_field(openai):
    openai.queue_responses(
        complete_stream(create_delta(reasoning="Hm"), create_delta(content="End with </think>."))
    )
    assert run_round(openai.create_model()).text == "End with </think>."


NONSTANDARD_STREAMS = {
    "parts": complete_stream(
        create_delta(content=[{"type": "text", "text": "Hel"}, "lo", {"type": "reference"}])
    ),
    "refusal": complete_stream(create_delta(content=None, refusal="Hello")),
    "nulls": complete_stream({"choices": None}, {"choices": [{"delta": None}]}, {}, b"data: null\n\n", HELLO),
    "pings": complete_stream(b": ping\n\n", b"event: ping\n\n", b"data:\n\n", HELLO),
    "no finish reason": [HELLO, DONE],
    "no DONE": [HELLO, create_delta("stop")],
    "unusual finish reasons": [create_delta("", content="Hello"), create_delta("eos_token"), DONE],
    "the message beside the delta": [
        HELLO,
        {"choices": [{"delta": {}, "message": {"content": "Hello"}}]},
        DONE,
    ],
    "not streamed": HttpResponse(200, {"choices": [{"message": {"content": "Hello"}}]}),
    "labelled as JSON": HttpResponse(200, f"data: {json.dumps(HELLO)}\n\n".encode() + DONE),
}


@pytest.mark.parametrize("name", NONSTANDARD_STREAMS)
def test_a_nonstandard_stream_is_parsed(name, openai):
    openai.queue_responses(NONSTANDARD_STREAMS[name])
    result = run_round(openai.create_model())
    assert (result.text, result.finish) == ("Hello", "STOP")


def test_an_unstreamed_completion_keeps_its_calls_and_usage(openai):
    call = {"id": "a", "function": {"name": "roll", "arguments": "{}"}}
    usage = {"prompt_tokens": 3, "completion_tokens": 4}
    openai.queue_responses(
        HttpResponse(200, {"choices": [{"message": {"tool_calls": [call, call]}}], "usage": usage})
    )
    result = run_round(openai.create_model())
    assert (result.calls, result.usage) == ([("roll", {})] * 2, Usage(3, 0, 4, 0))


@pytest.mark.parametrize(
    ("stream", "error_type", "pattern", "retryable"),
    [
        ([{"error": {"message": "Overloaded"}}], ProviderError, "Overloaded", True),
        ([{"error": "Out of memory"}], ProviderError, "Out of memory", True),
        ([{"error": {"message": "Slow down", "code": "429"}}], RateLimitError, "Slow down", True),
        ([{"object": "error", "message": "Bad input", "code": 400}], ProviderError, "Bad input", False),
        ([{"choices": [{"error": {"message": "Upstream", "code": 502}}]}], ProviderError, "Upstream", True),
        (complete_stream(HELLO, finish="error"), ProviderError, "could not finish", True),
        (complete_stream(HELLO, finish="content_filter"), ProviderError, "content_filter", False),
        ([DONE], NetworkError, "cut", True),
        ([HELLO, b'data: {"choices": [{"del'], NetworkError, "cut", True),
        ([b"data: <oops>\n\n"], ProviderError, "<oops>", False),
        (HttpResponse(200, {"error": {"message": "No such route"}}), ProviderError, "No such route", True),
        (HttpResponse(200, {"status": "ok"}), ProviderError, "base URL", False),
    ],
)
def test_a_failure_inside_a_200(stream, error_type, pattern, retryable, openai):
    openai.queue_responses(stream)
    with pytest.raises(error_type, match=pattern) as caught:
        run_round(openai.create_model())
    assert caught.value.retryable == retryable


COUNTS = {"prompt_tokens": 100, "completion_tokens": 30}
DETAILS = {
    "prompt_tokens_details": {"cached_tokens": 80},
    "completion_tokens_details": {"reasoning_tokens": 20},
}


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([{"usage": COUNTS | DETAILS}], Usage(100, 80, 30, 20)),
        ([{"usage": COUNTS | DETAILS | {"total_tokens": 150}}], Usage(100, 80, 50, 20)),
        (
            [{"usage": COUNTS | {"prompt_cache_hit_tokens": 64, "prompt_tokens_details": None}}],
            Usage(100, 64, 30),
        ),
        ([{"x_groq": {"usage": COUNTS}}], Usage(100, 0, 30)),
        ([{"choices": [{"delta": {}, "usage": COUNTS}]}], Usage(100, 0, 30)),
        ([{"usage": {"input_tokens": 100}}, {"usage": {"output_tokens": 30}}], Usage(100, 0, 30)),
        ([{"usage": {"prompt_tokens": 0, "completion_tokens": None}}], None),
    ],
)
def test_usage_variants(events, expected, openai):
    openai.queue_responses(complete_stream(HELLO, *events))
    assert run_round(openai.create_model()).usage == expected
