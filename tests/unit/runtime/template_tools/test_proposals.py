import pytest
from support.agents import (
    TIMEOUT_SECONDS,
    assert_valid_log,
    create_conversation,
    serialize_events,
    wait_until,
)

from atlas_widgets import AtlasError, Replay, tool
from atlas_widgets.testing import call

DRAFT = {
    "name": "get_rate",
    "description": "An exchange rate.",
    "parameters": [{"name": "to"}],
    "template": '{"to": "{{to}}", "rate": 1.1}',
}
CODE_TOOL = tool(lambda: 1, name="own")


def create_proposal_call(**change):
    return call("propose_tool", **DRAFT | change)


def create_synthesis_chat(*script, **options):
    return create_conversation(*script, tools=[CODE_TOOL], tool_synthesis=True, **options)


def create_approving_chat(*script, **options):
    return create_synthesis_chat(*script, on_interrupt=lambda interrupt: interrupt.approve(), **options)


def test_it_is_off_by_default_and_can_be_switched_between_turns():
    chat, changes = create_conversation(create_proposal_call(), "ok", "ok"), []
    chat.session.change_listeners.append(lambda: changes.append(chat.tool_synthesis))
    assert "no tool named 'propose_tool'" in chat.ask("Go").tool_calls[0].output
    chat.tool_synthesis = True
    assert changes[-1] is True
    chat.ask("Again")
    assert [spec.name for spec in chat.model.requests[-1].tools] == ["propose_tool"]


def test_an_edited_proposal_is_callable_in_the_next_round_and_saved():
    chat = create_synthesis_chat(create_proposal_call(), call("rate", to="USD"), "ok", stored_tools=True)
    turn = chat.start("Go")
    interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    for edit, cause in [
        ({"template": "{"}, "Line 1"),
        ({"name": "own"}, "already a tool"),
        ({"parameters": []}, "names no parameter"),
    ]:
        with pytest.raises(AtlasError, match=cause):
            interrupt.approve(args=edit)
    assert (chat.pending, list(chat.tools)) == ([interrupt], [])
    interrupt.approve(args={"name": "rate", "template": {"{{to}}": 2}})
    proposal, tool_use = turn.wait(TIMEOUT_SECONDS).tool_calls
    assert 'name from "get_rate" to "rate"' in proposal.output
    assert "saved in the library" in proposal.output
    assert tool_use.result["result"] == {"USD": 2}
    assert list(create_conversation(stored_tools=True).tools) == ["rate"]
    assert_valid_log(chat)


def test_a_rejected_proposal_makes_no_tool():
    chat = create_synthesis_chat(
        create_proposal_call(),
        call("get_rate", to="USD"),
        "ok",
        on_interrupt=lambda interrupt: interrupt.reject(),
    )
    assert [tool_call.status for tool_call in chat.ask("Go").tool_calls] == ["rejected", "error"]
    assert list(chat.tools) == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "own"}, "already a tool"),
        ({"name": "propose_tool"}, "already a tool"),
        ({"template": '{"a": "{{amount}}"}'}, "names no parameter"),
        ({"template": 5}, "JSON text"),
        ({"parameters": [{"name": "to", "type": "object"}]}, "parameters.0.type"),
        ({"code": "print(1)"}, "code: Extra inputs"),
    ],
)
def test_an_invalid_draft_is_an_error_to_the_model_and_nobody_is_asked(change, cause):
    [tool_call] = create_synthesis_chat(create_proposal_call(**change), "ok").ask("Go").tool_calls
    assert (tool_call.status, tool_call.pause) == ("error", None)
    assert cause in tool_call.output


def test_a_draft_needs_no_parameters():
    chat = create_approving_chat(
        call("propose_tool", name="ping", description="Ping.", template={"up": True}), "ok"
    )
    chat.ask("Go")
    assert chat.tools["ping"]()["result"] == {"up": True}


@pytest.mark.parametrize("in_one_round", [False, True])
def test_a_turn_has_two_proposals_and_invalid_ones_do_not_count(in_one_round):
    drafts = [
        create_proposal_call(template="{"),
        create_proposal_call(name="a"),
        create_proposal_call(name="a"),
        create_proposal_call(name="b"),
        create_proposal_call(name="c"),
    ]
    chat = create_approving_chat(
        *([drafts] if in_one_round else drafts), "ok", create_proposal_call(name="c"), "ok"
    )
    calls = chat.ask("Go").tool_calls
    assert [tool_call.pause is not None for tool_call in calls] == [False, True, False, True, False]
    assert "2 tools in a turn" in calls[-1].output
    chat.ask("Again")
    assert list(chat.tools) == ["a", "b", "c"]


def test_rejected_proposals_count():
    chat = create_synthesis_chat(
        create_proposal_call(),
        create_proposal_call(),
        create_proposal_call(),
        "ok",
        on_interrupt=lambda interrupt: interrupt.reject(),
    )
    assert [tool_call.status for tool_call in chat.ask("Go").tool_calls] == ["rejected", "rejected", "error"]


def test_without_storage_it_is_kept_for_the_kernel_with_a_notice(atlas_home):
    atlas_home.write_text("a file is in the way")
    chat = create_approving_chat(create_proposal_call(), call("get_rate", to="USD"), "ok", stored_tools=True)
    proposal, tool_use = chat.ask("Go").tool_calls
    [notice] = [
        event["value"]["message"] for event in serialize_events(chat) if event.get("name") == "NOTICE"
    ]
    assert ("this kernel only" in proposal.output, tool_use.status) == (True, "done")
    assert "get_rate could not be saved" in notice
    assert_valid_log(chat)


def test_an_open_proposal_survives_a_file(tmp_path):
    with create_synthesis_chat(create_proposal_call()) as first:
        first.start("Go").next_interrupt(TIMEOUT_SECONDS)
        first.record().save(tmp_path / "open.jsonl")
    chat = create_synthesis_chat(call("get_rate", to="USD"), "ok")
    chat.load(Replay.load(tmp_path / "open.jsonl"))
    wait_until(lambda: chat.pending)
    chat.pending[0].approve()
    assert [tool_call.status for tool_call in chat.turns[-1].wait(TIMEOUT_SECONDS).tool_calls] == [
        "done",
        "done",
    ]
