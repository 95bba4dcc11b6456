"""Helpers shared by the runtime tests."""

import time

from ag_ui_validate import ValidatorOptions, create_validator

from atlas_widgets import Agent, AtlasChat, Conversation, tool
from atlas_widgets.testing import ScriptedModel

TIMEOUT_SECONDS = 20


def create_conversation(*script, tools=(), agent=None, **options):
    return Conversation(agent or Agent("helper", tools=tools), model=ScriptedModel(script), **options)


def create_chat_conversation(*script, tools=(), **options):
    """Return the conversation of an `AtlasChat`, which displays storage errors instead of raising."""
    return AtlasChat(Agent("helper", tools=tools), model=ScriptedModel(script), **options).conversation


def create_counting_tool(**options):
    """Return a `book` tool (approval required by default) and the list that records its arguments."""
    runs = []

    def book(city: str, nights: int = 1) -> str:
        runs.append((city, nights))
        return f"{nights} nights in {city}"

    return tool(book, **{"requires_approval": True, **options}), runs


def wait_until(predicate):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not predicate():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.002)


def serialize_events(source):
    return [event.model_dump(by_alias=True, mode="json") for event in source.events]


def assert_valid_log(conversation, *, allow=()):
    """Assert that the log is valid AG-UI and that every tool call has exactly one result."""
    events = serialize_events(conversation)
    validator = create_validator(ValidatorOptions(severity_overrides=dict.fromkeys(allow, "off")))
    diagnostics = [
        diagnostic for event in events for diagnostic in validator.feed(event)
    ] + validator.finalize()
    assert [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"] == []
    call_ids_by_type = {
        kind: sorted(event["toolCallId"] for event in events if event["type"] == kind)
        for kind in ("TOOL_CALL_START", "TOOL_CALL_RESULT")
    }
    assert call_ids_by_type["TOOL_CALL_START"] == call_ids_by_type["TOOL_CALL_RESULT"]
