"""HTTP behavior: truncated streams, cancellation, error responses, redirects and secrets."""

import socket

import pytest
from support.agents import TIMEOUT_SECONDS, create_counting_tool, serialize_events, wait_until
from support.remote import (
    HANG,
    create_call_events,
    create_event,
    create_result_event,
    create_run,
    create_run_started,
    create_text_events,
    run_remote_server,
)

from atlas_widgets import AtlasChat, Conversation
from atlas_widgets.agui import RemoteAgent
from atlas_widgets.errors import (
    AtlasTimeoutError,
    AuthError,
    NetworkError,
    ProviderError,
    RateLimitError,
    ValidationError,
)

TOKEN = "owl-token-5512-secret"
HEADERS = {"Authorization": f"Bearer {TOKEN}"}


def create_redirect_handler(target):
    def send_response(handler):
        handler.send_response(307)
        handler.send_header("Location", target)
        handler.end_headers()

    return send_response


@pytest.mark.parametrize(
    "end", [[], [create_event("RUN_FINISHED", outcome={"type": "interrupt", "interrupts": []})]]
)
def test_a_truncated_stream_is_an_error_and_runs_no_tool(connect, end):
    book, runs = create_counting_tool(requires_approval=False)
    chat, _ = connect(
        [
            create_run_started(),
            *create_text_events("Half")[:2],
            *create_call_events("book", {"city": "Rome"}),
            *end,
        ],
        create_run(*create_text_events("Whole")),
        tools=[book],
    )
    turn = chat.start("Go").wait(TIMEOUT_SECONDS)
    assert (turn.finish_reason, turn.text, runs) == ("ERROR", "Half", [])
    assert isinstance(turn.error, NetworkError) and "cut off" in str(turn.error)
    assert chat.retry().wait(TIMEOUT_SECONDS).text == "Whole"


def test_a_retry_tells_the_agent_what_its_tools_had_done(connect):
    chat, server = connect(
        [
            create_run_started(),
            *create_call_events("a", call="a"),
            create_result_event("ok", "a"),
            *create_call_events("b", call="b"),
        ],
        create_run(),
    )
    chat.start("Go").wait(TIMEOUT_SECONDS)
    chat.retry().wait(TIMEOUT_SECONDS)
    tool_results = [
        message["content"][:15] for message in server.inputs[1]["messages"] if message["role"] == "tool"
    ]
    assert tool_results == ["ok", "Outcome unknown"]


def test_stop_closes_the_connection(connect):
    chat, server = connect(
        [create_run_started(), *create_text_events("Thinking")[:2], HANG],
        create_run(*create_text_events("Hi")),
    )
    turn = chat.start("Go")
    wait_until(lambda: turn.text)
    chat.cancel()
    assert (
        server.client_disconnected.wait(TIMEOUT_SECONDS)
        and turn.wait(TIMEOUT_SECONDS).finish_reason == "CANCELLED"
    )
    assert chat.ask("Hello").text == "Hi"


def test_a_run_that_the_agent_cancels_or_leaves_open_ends_the_turn(connect):
    chat, server = connect(
        create_run(outcome={"type": "cancelled"}), [*create_run(*create_text_events("Hi")), HANG]
    )
    assert [chat.ask("Go").finish_reason, chat.ask("Again").finish_reason] == ["CANCELLED", "STOP"]
    assert server.client_disconnected.wait(TIMEOUT_SECONDS)


def test_an_idle_stream_times_out(connect):
    chat, _ = connect([create_run_started(), HANG], timeout=0.2)
    with pytest.raises(AtlasTimeoutError, match=r"sent nothing for 0\.2 s"):
        chat.ask("Go")


@pytest.mark.parametrize(
    ("status", "body", "kind", "cause"),
    [
        (
            401,
            f'{{"detail": "{TOKEN} is wrong"}}',
            AuthError,
            r"\(401\): \[redacted\] is wrong. Check headers=",
        ),
        (404, "", ProviderError, "AG-UI endpoint"),
        (429, "Slow down", RateLimitError, "Slow down"),
        (500, "Boom", ProviderError, "Boom"),
        (200, "<html>Sign in</html>", ProviderError, "text/event-stream"),
    ],
)
def test_an_http_error_names_its_cause(connect, status, body, kind, cause):
    chat, _ = connect(lambda handler: handler.send_body(status, body.encode()), headers=HEADERS)
    with pytest.raises(kind, match=cause):
        chat.ask("Go")


def test_a_server_that_is_not_running_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(NetworkError, match=r"127\.0\.0\.1:\d+ could not be reached"):
            Conversation(RemoteAgent(f"http://127.0.0.1:{unused.getsockname()[1]}")).ask("Go")


def test_an_event_past_the_limit_is_refused(connect):
    chat, _ = connect(create_run(*create_text_events("x" * 16_000_001)))
    with pytest.raises(ProviderError, match="exceeded the 16000000 byte limit"):
        chat.ask("Go")


def test_headers_follow_a_redirect_only_on_the_same_server(connect):
    with run_remote_server(create_run()) as other:
        chat, server = connect(
            create_redirect_handler("/agent/"),
            create_run(*create_text_events("Hi")),
            create_redirect_handler(other.url),
            headers=HEADERS,
        )
        assert chat.ask("Go").text == "Hi"
        assert server.headers[1]["Authorization"] == HEADERS["Authorization"]
        with pytest.raises(ProviderError, match="headers are not sent"):
            chat.ask("Again")
        assert other.inputs == []


def test_headers_and_keys_in_the_url_stay_out_of_the_chat():
    with run_remote_server(
        create_run(*create_text_events(f"You sent {TOKEN} and url-key-9911"), f"bad {TOKEN}")
    ) as server:
        agent = RemoteAgent(f"{server.url}/?api_key=url-key-9911", headers=HEADERS)
        chat = AtlasChat(agent)
        chat.ask("Go")
        serialized_chat = str(
            [
                serialize_events(chat),
                chat.get_state(),
                chat._build_chat_info(),
                agent,
                chat.record()._repr_html_(),
            ]
        )
        assert TOKEN not in serialized_chat and "url-key-9911" not in serialized_chat
        assert chat._build_chat_info()["model"] == f"AG-UI at {server.url.removeprefix('http://')}"
        assert chat._build_chat_info()["settings"]["need"] is None
        chat.close()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"url": "localhost:8000"}, "must start with http"),
        ({"headers": {"Authorization": "Bearer a\nX-Other: b"}}, "one line"),
        ({"headers": {"Bearer abc": "Authorization"}}, "A name in headers"),
        ({"headers": "token"}, "takes a dict"),
        ({"timeout": 0}, "above 0"),
        ({"forwarded_props": {"when": object()}}, "must be JSON"),
    ],
)
def test_bad_arguments_are_named(options, cause):
    with pytest.raises(ValidationError, match=cause):
        RemoteAgent(**{"url": "http://127.0.0.1:1", **options})


def test_a_header_that_is_no_credential_is_kept_out_of_errors_but_changes_no_data(connect):
    chat, server = connect(
        lambda handler: handler.send_body(400, b"No env production"), headers={"X-Env": "production"}
    )
    with pytest.raises(ProviderError, match=r"No env \[redacted\]"):
        chat.ask("Check production")
    assert server.inputs[0]["messages"][0]["content"] == "Check production"
