import select
import socket

import pytest
from support.agents import TIMEOUT_SECONDS, create_conversation, serialize_events

from atlas_widgets.errors import ValidationError
from atlas_widgets.testing import call
from atlas_widgets.tools.mcp import mcp_tools

from .servers import create_custom_server, run_tool

DRAFT_7_SCHEMA = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "definitions": {"size": {"enum": ["S", "L"]}},
    "properties": {
        "size": {"$ref": "#/definitions/size"},
        "count": {"type": ["number", "null"], "minimum": 1},
        "ctx": True,
        "note": {"type": "string", "default": None},
    },
    "required": ["size"],
    "additionalProperties": False,
}


def test_a_schema_from_another_sdk_makes_a_form_whose_edits_are_checked():
    with mcp_tools(create_custom_server("order", schema=DRAFT_7_SCHEMA)) as tools:
        chat = create_conversation(
            call("order", size="S", count=1, ctx=[1], note=None), "Done.", tools=[tools]
        )
        turn = chat.start("Go")
        interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
        [request] = [
            event["value"] for event in serialize_events(chat) if event.get("name") == "INTERRUPT_REQUESTED"
        ]
        kinds = {field["name"]: field["kind"] for field in request["fields"]}
        assert kinds == {"size": "choice", "count": "number", "ctx": "json"}
        for edit in ({"size": "M"}, {"count": "0"}, {"count": "NaN"}, {"colour": "red"}):
            with pytest.raises(ValidationError):
                interrupt.approve_form(edit)
        interrupt.approve_form({"size": "L", "count": ""})
        assert turn.wait(TIMEOUT_SECONDS).tool_calls[0].result["args"] == {
            "size": "L",
            "count": None,
            "ctx": [1],
        }


def test_a_remote_reference_is_not_fetched():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/size.json"
        with mcp_tools(
            create_custom_server("order", schema={"properties": {"size": {"$ref": url}}})
        ) as tools:
            assert f"refers to {url}" in run_tool(tools, "order", size=1).output
        assert select.select([listener], [], [], 0)[0] == []


def test_a_pattern_that_python_cannot_read_fails_only_the_calls_that_need_it():
    schema = {"properties": {"word": {"type": "string", "pattern": r"\p{L}"}}}
    with mcp_tools(create_custom_server("say", schema=schema)) as tools:
        assert "cannot read its pattern" in run_tool(tools, "say", word="a").output
        assert run_tool(tools, "say").status == "done"


def test_an_invalid_schema_is_refused_on_connecting():
    with pytest.raises(ValidationError, match="schema of MCP tool say is not valid"):
        mcp_tools(create_custom_server("say", schema={"properties": {"word": {"type": "text"}}}))
