"""Histories that a server would reject unless they are repaired, which would fail every later turn."""

import json
import os
import re

from support.provider_server import require

from atlas_widgets import Replay
from atlas_widgets.events.wire import create_event


def test_a_capture_without_its_prompt_is_continued(server, create_conversation, tmp_path):
    run = {"threadId": "t", "runId": "r"}
    events = [
        create_event("RUN_STARTED", **run),
        create_event("TOOL_CALL_CHUNK", toolCallId="c", toolCallName="weather", delta="{}"),
        create_event("TOOL_CALL_RESULT", messageId="m", toolCallId="c", content="Sunny"),
        create_event("RUN_FINISHED", **run),
    ]
    (capture := tmp_path / "capture.txt").write_text("".join(f"data: {json.dumps(e)}\n\n" for e in events))
    server.queue_responses(server.create_text_stream("Ok"))
    chat = create_conversation(server.create_model())
    chat.load(Replay.load(capture))
    assert chat.ask("And tomorrow?").text == "Ok"
    body = server.requests[0].body
    assert (body.get("contents") or body["messages"][1:])[0]["role"] == "user"
    assert "Sunny" in json.dumps(body)


def test_an_invalid_tool_name_is_sanitized_in_the_history(openai, create_conversation):
    def get_tool_names(body):
        return [call["function"]["name"] for m in body["messages"] for call in m.get("tool_calls", ())]

    openai.extra_validator = lambda body: require(
        all(re.fullmatch(r"[\w-]+", n) for n in get_tool_names(body)), "Bad name"
    )
    openai.queue_responses(openai.create_call_stream("functions.look up"), openai.create_text_stream("Ok"))
    assert create_conversation(openai.create_model()).ask("hi").text == "Ok"
    assert get_tool_names(openai.requests[1].body) == ["functions_look_up"]


def test_an_undecodable_file_name_in_a_result(server, create_conversation):
    def files() -> str:
        return os.fsdecode(b"caf\xe9.txt")

    server.queue_responses(server.create_call_stream("files"), server.create_text_stream("Ok"))
    assert create_conversation(server.create_model(), files).ask("hi").text == "Ok"
