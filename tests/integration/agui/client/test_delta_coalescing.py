"""Coalescing of deltas that arrive in one network read."""

import json

import pytest
from support.agents import serialize_events, wait_until
from support.remote import create_event, create_run, create_run_started

from atlas_widgets.errors import NetworkError


def create_start_event(message):
    return create_event("TEXT_MESSAGE_START", messageId=message, role="assistant")


def create_deltas(message, chunks):
    return [create_event("TEXT_MESSAGE_CONTENT", messageId=message, delta=chunk) for chunk in chunks]


def create_end_event(message):
    return create_event("TEXT_MESSAGE_END", messageId=message)


def create_single_write_handler(events, *, then_hang=False):
    def send_response(handler):
        handler.send_response(200)
        handler.send_header("Content-Type", "text/event-stream")
        handler.end_headers()
        handler.wfile.write("".join(f"data: {json.dumps(entry)}\n\n" for entry in events).encode())
        if then_hang:
            handler.rfile.read(1)

    return send_response


def test_deltas_are_coalesced_per_message(connect):
    first, second = create_deltas("a", "1" * 200), create_deltas("b", "2" * 200)
    events = [
        create_start_event("a"),
        create_start_event("b"),
        *first,
        *second,
        *create_deltas("a", "34"),
        create_end_event("a"),
        create_end_event("b"),
    ]
    chat, _ = connect(create_single_write_handler(create_run(*events)))
    written_types = []
    chat.session.log.listeners.append(lambda entry: written_types.append(entry["type"]))
    [reply] = chat.ask("Go").record.replies
    assert [part.text for part in reply.parts] == ["1" * 200 + "34", "2" * 200]
    assert written_types.count("TEXT_MESSAGE_CONTENT") < 50


def test_deltas_are_flushed_while_the_server_is_idle(connect):
    chat, _ = connect(
        create_single_write_handler(
            [create_run_started(), create_start_event("a"), *create_deltas("a", "Hello")], then_hang=True
        )
    )
    turn = chat.start("Go")
    wait_until(lambda: any(entry.get("delta") == "Hello" for entry in serialize_events(chat)))
    chat.cancel()
    assert turn.wait(20).text == "Hello"


def test_deltas_are_flushed_when_the_stream_is_truncated(connect):
    chat, _ = connect(
        create_single_write_handler(
            [create_run_started(), create_start_event("a"), *create_deltas("a", "Hello")]
        )
    )
    with pytest.raises(NetworkError):
        chat.ask("Go")
    assert chat.turns[0].record.replies[0].text == "Hello"


def test_each_invalid_delta_is_reported(connect):
    events = [
        create_start_event("a"),
        *create_deltas("a", ["H", "i", 7, "!"]),
        create_end_event("a"),
        *create_deltas("a", ["", ""]),
    ]
    chat, _ = connect(create_single_write_handler(create_run(*events)))
    assert chat.ask("Go").text == "Hi!"
    assert sum(entry.get("name") == "PROTOCOL_NOTE" for entry in serialize_events(chat)) == 3
