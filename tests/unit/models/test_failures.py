import socket

import pytest
from support.provider_rounds import run_round
from support.provider_server import DROP, HANG, HttpResponse, require

from atlas_widgets.errors import (
    AtlasTimeoutError,
    AuthError,
    ContextOverflowError,
    NetworkError,
    ProviderError,
    RateLimitError,
    ValidationError,
)


def create_error_response(status, message="No luck", headers=None, **fields):
    return HttpResponse(status, {"error": {"message": message, **fields}}, headers or {})


@pytest.mark.parametrize(
    ("response", "error_type", "pattern", "retryable"),
    [
        (create_error_response(400), ProviderError, "No luck", False),
        (
            create_error_response(400, "Over the maximum context length"),
            ContextOverflowError,
            "new conversation",
            False,
        ),
        (
            create_error_response(400, "Input exceeds the maximum number of tokens"),
            ContextOverflowError,
            "larger",
            False,
        ),
        (create_error_response(400, "The prompt is too long"), ContextOverflowError, "larger", False),
        (
            create_error_response(422, "`inputs` tokens + `max_new_tokens` must be <= 99"),
            ContextOverflowError,
            "larger",
            False,
        ),
        (
            create_error_response(400, "Reduce the length of the messages"),
            ContextOverflowError,
            "larger",
            False,
        ),
        (
            create_error_response(413, "Too large for 9 tokens per minute"),
            RateLimitError,
            "account's limit",
            False,
        ),
        (
            create_error_response(429, "Too large for 9 tokens per min"),
            RateLimitError,
            "account's limit",
            False,
        ),
        (create_error_response(403, "Flagged by moderation"), ProviderError, "Rephrase", False),
        (create_error_response(400, code="content_filter"), ProviderError, "Rephrase", False),
        (
            create_error_response(400, metadata={"raw": "no tools here"}),
            ProviderError,
            "No luck: no tools here",
            False,
        ),
        (create_error_response(413), ContextOverflowError, "larger", False),
        (create_error_response(402), RateLimitError, "billing", False),
        (create_error_response(403), AuthError, "Check the key", False),
        (create_error_response(404), ProviderError, "model's name", False),
        (create_error_response(429), RateLimitError, "Wait", True),
        (create_error_response(429, code="insufficient_quota"), RateLimitError, "billing", False),
        (create_error_response(503), ProviderError, "No luck", True),
        (create_error_response(504), AtlasTimeoutError, "No luck", True),
        (
            HttpResponse(502, b"<h1>Bad gateway</h1>", {"Content-Type": "text/html"}),
            ProviderError,
            "gateway",
            True,
        ),
        (
            HttpResponse(200, b"<h1>Sign in</h1>", {"Content-Type": "text/html"}),
            ProviderError,
            "base URL",
            False,
        ),
        ([], NetworkError, "cut", True),
        ([DROP], NetworkError, "connection", True),
    ],
)
def test_a_failure_is_typed_and_the_sdk_does_not_retry(response, error_type, pattern, retryable, server):
    server.queue_responses(response)
    with pytest.raises(error_type, match=pattern) as caught:
        run_round(server.create_model())
    assert (caught.value.retryable, len(server.requests)) == (retryable, 1)


@pytest.mark.parametrize(
    ("response", "seconds"),
    [
        (create_error_response(429, headers={"Retry-After": "7"}), 7),
        (create_error_response(503, headers={"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}), 0),
        (create_error_response(429, details=[{"retryDelay": "2.5s"}]), 2.5),
        (create_error_response(429, headers={"Retry-After": "soon"}), None),
    ],
)
def test_retry_after_is_read_from_the_response(response, seconds, server):
    server.queue_responses(response)
    with pytest.raises((RateLimitError, ProviderError)) as caught:
        run_round(server.create_model())
    assert caught.value.retry_after == seconds


def test_a_server_that_is_not_running(server):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(NetworkError, match=f"{host}.*running"):
            run_round(server.create_model(base_url=f"http://{host}"))


def test_a_connection_that_never_opens_is_reported_at_the_first_try(server, create_conversation, monkeypatch):
    monkeypatch.setattr("atlas_widgets.models.http.CONNECT_TIMEOUT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as unresponsive_server:
        model = server.create_model(base_url=f"https://127.0.0.1:{unresponsive_server.getsockname()[1]}")
        turn = create_conversation(model).start("hi").wait(30)
    assert (type(turn.error), len(turn.record.replies)) == (NetworkError, 1)
    assert "no answer in 0.1 s. The key was not checked" in str(turn.error)


def test_a_round_with_no_output_is_retried(server, create_conversation):
    server.queue_responses(
        create_error_response(429, headers={"Retry-After": "0"}), [DROP], server.create_text_stream("Ok")
    )
    assert create_conversation(server.create_model()).ask("hi").text == "Ok"
    assert server.requests[0].body == server.requests[2].body


@pytest.mark.parametrize("ending", [[], [DROP]], ids=["silently", "abruptly"])
def test_a_disconnect_after_output_is_an_error_and_the_next_turn_works(ending, server, create_conversation):
    server.queue_responses([server.create_first_event("Half"), *ending], server.create_text_stream("Ok"))
    chat = create_conversation(server.create_model())
    turn = chat.start("hi").wait(30)
    assert (type(turn.error), turn.text, len(server.requests)) == (NetworkError, "Half", 1)
    assert chat.ask("again").text == "Ok"


def test_a_disconnect_after_the_last_chunk_loses_nothing(server, create_conversation):
    server.queue_responses([*server.create_usage_stream("Whole", 10, 5)[:2], DROP])
    turn = create_conversation(server.create_model()).ask("hi")
    assert (turn.text, turn.usage.output_tokens) == ("Whole", 5)


@pytest.mark.parametrize("data", [b"out of memory", b'{"message": "out of memory"}'])
def test_an_error_event_is_quoted(data, openai):
    openai.queue_responses([b"event: error\ndata: %s\n\n" % data])
    with pytest.raises(ProviderError, match="reported an error: out of memory"):
        run_round(openai.create_model())


def test_a_wrong_path_that_is_answered_with_200_is_not_retried(openai):
    openai.queue_responses(create_error_response(200, "Unexpected endpoint"))
    with pytest.raises(ProviderError, match="usually ends in /v1") as caught:
        run_round(openai.create_model())
    assert not caught.value.retryable


def test_a_query_in_the_base_url_follows_the_path(openai):
    openai.validate_request = lambda request: None
    openai.queue_responses(openai.create_text_stream("Ok"))
    assert run_round(openai.create_model(base_url=f"{openai.url}/v1?api-version=7")).text == "Ok"
    [request] = openai.requests
    assert (request.path, request.headers["content-type"]) == (
        "/v1/chat/completions?api-version=7",
        "application/json",
    )


@pytest.mark.parametrize("limit", ["first_chunk_timeout", "chunk_timeout"])
def test_a_stalled_stream_times_out_and_is_closed(limit, server, create_conversation):
    server.queue_responses([server.create_first_event("Half"), HANG] if limit == "chunk_timeout" else [HANG])
    with pytest.raises(AtlasTimeoutError):
        create_conversation(server.create_model(), retries=0, **{limit: 1}).ask("hi")
    assert server.client_disconnected.wait(30)


def test_rounds_share_a_connection(server, create_conversation):
    server.queue_responses(server.create_text_stream("One"), server.create_text_stream("Two"))
    chat = create_conversation(server.create_model())
    assert [chat.ask("hi").text, chat.ask("hi").text] == ["One", "Two"]
    assert len({request.client_port for request in server.requests}) == 1


def test_retry_after_a_disconnect_sends_the_same_request(server, create_conversation):
    server.queue_responses([server.create_first_event("Half"), DROP], server.create_text_stream("Ok"))
    chat = create_conversation(server.create_model())
    chat.start("hi").wait(30)
    assert chat.retry().wait(30).text == "Ok"
    assert server.requests[0].body == server.requests[1].body


def test_a_key_in_the_urls_query_is_redacted(openai):
    openai.validate_request = lambda request: require(False, f"Cannot POST {request.path}", 404)
    with pytest.raises(ProviderError, match=r"api-version=2027-01-01&api-key=\[redacted\]"):
        run_round(
            openai.create_model(base_url=f"{openai.url}/v1?api-version=2027-01-01&api-key=in-the-query")
        )


@pytest.mark.parametrize(
    ("options", "pattern"),
    [
        ({"base_url": "http://127.0.0.1:PORT/v1"}, "not a valid URL"),
        ({"api_key": b"bytes"}, "api_key must be"),
    ],
)
def test_a_mistaken_argument_is_named_immediately(options, pattern, server):
    with pytest.raises(ValidationError, match=pattern):
        server.create_model(**options)
