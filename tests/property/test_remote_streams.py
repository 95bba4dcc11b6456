"""For any events or interrupts from a remote agent, the log stays valid and can be saved and loaded."""

import contextlib
import functools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import remote

from atlas_widgets import AtlasChat, Conversation, Replay
from atlas_widgets.agui import RemoteAgent
from atlas_widgets.agui.client.interrupts import RemoteInterruptAdapter
from atlas_widgets.errors import ValidationError
from atlas_widgets.events.argument_fields import parse_form
from atlas_widgets.events.records import ToolCall
from atlas_widgets.events.wire import create_custom_event
from atlas_widgets.normalization.limits import MAX_JSON_DEPTH
from atlas_widgets.normalization.validation import validate_atlas_payloads
from atlas_widgets.utils.json_values import MAX_DATA_DEPTH

from . import invariants
from .mutation import JSON, mutate_json
from .page import Page
from .past_limits import create_nested_value
from .seeding import create_settings
from .shop import Shop
from .streams import draw_run

pytestmark = pytest.mark.timeout(900)
ARGUMENTS_ARE_NOT_JSON = "AGUI204"  # the log stores invalid tool arguments unchanged
CHOICES = [{"const": "a", "title": "A"}, {"const": 1, "title": "One"}]
SCHEMAS = [
    remote.APPROVAL_SCHEMA,
    {"type": "boolean"},
    {"type": "string", "enum": ["a", "b"], "description": "Which?"},
    {"oneOf": CHOICES},
    {"properties": {"a": {"items": {"$ref": "#/other"}}}, "other": {"type": "unheard of"}},
    {"properties": {"a": {"$ref": "#/other"}}, "other": {"description": 1}},
    {"$schema": [], "properties": {"a": {}}},
    {"properties": {"a": {"$ref": "#/properties/a"}, "b": {"$ref": "#"}, "c": {"$ref": "#/nowhere"}}},
    {"properties": {"a": {"$ref": "#/required"}, "b": {"$ref": "#/required/0"}}, "required": ["a"]},
    {"properties": {"a": {"$ref": "#/other"}}, "other": {"type": "string", "enum": ["S"], "anyOf": [{}]}},
    {"$schema": "http://json-schema.org/draft-04/schema#", "$id": "a", "properties": {"a": {"enum": [1]}}},
    {"properties": {"room": {"anyOf": CHOICES}}, "required": ["room"]},
    {"properties": {"approved": True, "editedArgs": {"properties": {"nights": {"type": "integer"}}}}},
    {
        "type": "object",
        "$defs": {"size": {"enum": ["S", "M"], "default": "S"}, "loop": {"$ref": "#/$defs/size"}},
        "properties": {
            "size": {"$ref": "#/$defs/size"},
            "other": {"anyOf": [{"$ref": "#/$defs/loop"}, {"type": "null"}], "description": "Another"},
            "nights": {"type": ["integer", "null"], "minimum": 1, "multipleOf": 0.5, "default": 2},
            "tags": {"type": "array", "items": {"type": "string", "pattern": "^a"}},
        },
        "required": ["size"],
    },
]
DEEP_RUN_FACTORIES = {
    "result": lambda deep: remote.create_run(result=deep),
    "schema": lambda deep: remote.create_run(
        outcome=remote.create_interrupt_outcome({"id": "i", "responseSchema": {"default": deep}})
    ),
    "metadata": lambda deep: remote.create_run(
        outcome=remote.create_interrupt_outcome({"id": "i", "metadata": deep})
    ),
    "custom": lambda deep: remote.create_run(remote.create_event("CUSTOM", name="NOTICE", value=deep)),
    "question": lambda deep: remote.create_run(
        remote.create_event("CUSTOM", name="on_interrupt", value=deep)
    ),
    "state": lambda deep: remote.create_run(remote.create_event("STATE_SNAPSHOT", snapshot=deep)),
    "activity": lambda deep: remote.create_run(
        remote.create_event("ACTIVITY_SNAPSHOT", messageId="a", activityType="progress", content=deep)
    ),
    "messages": lambda deep: remote.create_run(
        remote.create_event(
            "MESSAGES_SNAPSHOT", messages=[{"id": "m", "role": "user", "content": "Hi", "metadata": deep}]
        )
    ),
}


@pytest.fixture(scope="module")
def server():
    with remote.run_remote_server() as server:
        yield server


@functools.cache
def get_shop_and_agent(url):
    """Cached, because each new `RemoteAgent` reloads the system's CA certificates."""
    shop = Shop()
    return shop, RemoteAgent(url, tools=shop.create_tools())


@create_settings(80, shrinks=False)
@given(
    script=st.lists(draw_run(), min_size=1, max_size=3), answer=st.sampled_from(["approve", "reject", "stop"])
)
def test_any_stream_leaves_a_valid_log_that_the_page_agrees_with(server, tmp_path_factory, script, answer):
    server.runs[:] = [*script, *[remote.create_run(*remote.create_text_events("Done", "z"))] * 6]
    shop, agent = get_shop_and_agent(server.url)
    approval_count = len(shop.runs)
    with contextlib.closing(AtlasChat(agent, record=False)) as chat:
        page, conversation = Page(chat), chat.conversation
        for _ in range(len(script) + 1):
            for interrupt in chat.pending:
                approval_count += answer == "approve"
                page.send_action(type=answer, toolCallId=interrupt.id, edits={}, note="No")
            if chat.status == "idle":
                page.send_action(type="say", text="Go on")
            invariants.wait_until_quiescent(conversation)
            invariants.assert_no_unexpected_error(conversation, page.action_errors)
            invariants.assert_view_matches(page.synchronize_view(), conversation)
            assert len(shop.runs) <= approval_count
        chat.cancel()
        invariants.wait_until_quiescent(conversation)
        path = tmp_path_factory.getbasetemp() / "remote.jsonl"
        invariants.assert_valid_and_round_trips(conversation, path, allow=[ARGUMENTS_ARE_NOT_JSON])
        with Conversation(agent) as loaded:
            loaded.load(Replay.load(path))
            invariants.assert_totals_match(page.synchronize_view(), loaded)


@pytest.mark.parametrize("location", DEEP_RUN_FACTORIES)
def test_data_just_within_a_replays_depth_leaves_a_record_that_loads(location, server, tmp_path):
    with Conversation(
        get_shop_and_agent(server.url)[1], on_interrupt=lambda interrupt: interrupt.reject()
    ) as chat:
        for depth in [
            *range(MAX_DATA_DEPTH, MAX_DATA_DEPTH + 10, 3),
            *range(MAX_JSON_DEPTH - 8, MAX_JSON_DEPTH),
        ]:
            server.runs[:] = [
                DEEP_RUN_FACTORIES[location]({"deep": create_nested_value(depth - 1)}),
                remote.create_run(),
            ]
            chat.start("Go").wait(invariants.TIMEOUT_SECONDS)
        invariants.assert_no_unexpected_error(chat)
        chat.record().save(tmp_path / "deep.jsonl")
        assert Replay.load(tmp_path / "deep.jsonl").wire == chat.record().wire


@create_settings(400)
@given(
    schema=st.sampled_from(SCHEMAS) | st.sampled_from(SCHEMAS).flatmap(mutate_json),
    is_about_a_call=st.booleans(),
    field_text=st.sampled_from(["", "2", "S", "true", "[1]", "1e999", "1" * 400]),
    default=JSON,
)
def test_any_response_schema_makes_a_card_that_can_be_answered(schema, is_about_a_call, field_text, default):
    call = ToolCall("c", "book", provider_id="c" if is_about_a_call else None)
    call.original_args = {"nights": 1, "other": default}
    call.interrupt = {"id": "i", "message": "Well?", "responseSchema": schema, "metadata": {"about": default}}
    call.pause, proposal = RemoteInterruptAdapter(call).build_request()
    # A replay with an invalid event fails to load.
    validate_atlas_payloads(create_custom_event("INTERRUPT_REQUESTED", call.pause))

    decisions = [{"action": "selected", "optionId": row["id"]} for row in call.pause["options"]]
    for field in call.pause["fields"]:
        with contextlib.suppress(ValidationError):
            edit = parse_form(proposal.signature.schema, call.pause["args"], {field["name"]: field_text})
            revised = proposal.signature.apply_edit(proposal.arguments, proposal.requested_args, edit)
            decisions.append({"action": "approved", "args": revised.json_values})
    for call.decision in decisions:
        assert RemoteInterruptAdapter(call).build_resume_entry()["status"] == "resolved"

    call.decision = {"action": "rejected", "note": "No"}
    rejection = RemoteInterruptAdapter(call).build_resume_entry()
    assert (
        rejection["status"] == "cancelled" or not rejection["payload"] or not rejection["payload"]["approved"]
    )
