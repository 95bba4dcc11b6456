"""Logs from other AG-UI software."""

import random

import pytest
from support.agents import assert_valid_log

from atlas_widgets import Agent, AtlasError, Conversation, Usage
from atlas_widgets.events.records import Prompt
from atlas_widgets.events.wire import create_custom_event, create_event, to_models
from atlas_widgets.replay.normalise import Normaliser, normalise
from atlas_widgets.replay.replay import Replay


def create_run(*events, messages=None, resume=None, name="r", **finish_fields):
    ids = {"threadId": "t", "runId": name}
    input_fields = {} if messages is None else {"input": ids | {"messages": messages, "resume": resume}}
    return [
        create_event("RUN_STARTED", **ids, **input_fields),
        *events,
        create_event("RUN_FINISHED", **ids, **finish_fields),
    ]


def create_text_chunk(text, message_id="a"):
    return create_event("TEXT_MESSAGE_CHUNK", messageId=message_id, delta=text)


def create_call_chunk(call="c", args='{"nights": 3}'):
    return create_event("TOOL_CALL_CHUNK", toolCallId=call, toolCallName="book", delta=args)


def create_result_event(content="ok", call="c"):
    return create_event("TOOL_CALL_RESULT", messageId=f"for-{call}", toolCallId=call, content=content)


def create_message(role, name, content, **fields):
    return {"id": name, "role": role, "content": content, **fields}


def create_snapshot(*messages):
    return create_event("MESSAGES_SNAPSHOT", messages=list(messages))


def create_surface_event(*operations, **fields):
    content = {"a2ui_operations": list(operations)} if operations else {"status": "building"}
    return create_event(
        "ACTIVITY_SNAPSHOT", messageId="s", activityType="a2ui-surface", content=content, **fields
    )


USER_MESSAGE = create_message("user", "u", "Book")
CALL_MESSAGE = create_message(
    "assistant", "b", None, toolCalls=[{"id": "c", "function": {"name": "book", "arguments": "{}"}}]
)
RESULT_MESSAGE = create_message("tool", "for-c", "ok", toolCallId="c")
INTERRUPT = {"type": "interrupt", "interrupts": [{"id": "i", "reason": "tool_call", "toolCallId": "c"}]}
QUESTION = {"type": "interrupt", "interrupts": [{"id": "i", "reason": "confirm", "message": "Go on?"}]}
CREATE = {"version": "v0.9", "createSurface": {"surfaceId": "x", "catalogId": "basic"}}


@pytest.fixture
def reduce_events(read_log):
    def reduce_and_validate(events):
        log = read_log(events)
        if log.reducer.open_run_id is None:
            assert_valid_log(Replay(log.get_events()))
        return log.reducer

    return reduce_and_validate


def summarize_history(reducer):
    return [
        f"> {item.text}"
        if isinstance(item, Prompt)
        else item.text + "".join(f"[{call.name}: {call.output}]" for call in item.calls)
        for item in reducer.history
    ]


def test_chunks_become_rounds_with_usage(reduce_events):
    usage = [{"inputTokens": 10, "outputTokens": 4, "reasoningTokens": 1}, {"inputTokens": 5}]
    reducer = reduce_events(
        create_run(
            create_event("STEP_STARTED", stepName="a node"),
            create_event("REASONING_MESSAGE_CHUNK", messageId="a", delta="Hm."),
            create_event("REASONING_ENCRYPTED_VALUE", subtype="message", entityId="a", encryptedValue="sig"),
            create_text_chunk("One "),
            create_event("TEXT_MESSAGE_CHUNK", delta="moment."),
            create_call_chunk(args='{"nights"'),
            create_call_chunk("d"),
            create_event("TOOL_CALL_CHUNK", toolCallId="c", delta=": 2}"),
            create_result_event([{"type": "text", "text": "ok"}]),
            create_result_event("full", "d"),
            create_event("TEXT_MESSAGE_START", messageId="empty"),
            create_event("TEXT_MESSAGE_END", messageId="empty"),
            create_text_chunk("Done.", "z"),
            messages=[USER_MESSAGE],
            usage=usage,
        )
    )
    assert summarize_history(reducer) == ["> Book", "One moment.[book: ok][book: full]", "Done."]
    thought = reducer.history[1].parts[0]
    assert (thought.kind, thought.text, thought.signed_spans) == ("thought", "Hm.", [(0, 3, "sig")])
    assert reducer.calls["c"].args == {"nights": 2}
    assert reducer.turns[0].usage == Usage(15, 0, 4, 1)
    assert reducer.turns[0].cost is None


def test_a_run_with_input_is_emitted_without_buffering():
    normaliser = Normaliser()
    normaliser.feed(create_run(messages=[USER_MESSAGE])[0])
    assert normaliser.feed(create_text_chunk("Hi"))[-1]["delta"] == "Hi"


@pytest.mark.parametrize("reply_id", ["a", "renamed"])
@pytest.mark.parametrize("has_input", [True, False])
def test_snapshots_repeat_nothing_and_the_prompt_comes_first(reduce_events, reply_id, has_input):
    first = [
        create_message("system", "s", "Obey"),
        USER_MESSAGE,
        CALL_MESSAGE,
        RESULT_MESSAGE,
        create_message("assistant", reply_id, "Done."),
    ]
    second = [
        *first,
        create_message("user", "u2", "Book"),
        create_message("assistant", reply_id * 2, "Done."),
    ]
    events = create_run(
        create_call_chunk(),
        create_result_event(),
        create_text_chunk("Done."),
        create_snapshot(*first),
        messages=first[:2] if has_input else None,
    )
    events += create_run(
        create_text_chunk("Done.", "aa"),
        create_snapshot(*second),
        messages=second[:-1] if has_input else None,
    )
    reducer = reduce_events(events)
    assert summarize_history(reducer) == ["> Book", "[book: ok]", "Done.", "> Book", "Done."]
    assert (len(reducer.turns), reducer.loaded_instructions) == (2, "")


def test_history_that_was_never_streamed_becomes_turns(reduce_events):
    full_snapshot = create_snapshot(
        USER_MESSAGE,
        CALL_MESSAGE,
        RESULT_MESSAGE,
        create_message("assistant", "a", "Done."),
        create_message("user", "v", "Thanks"),
    )
    for events in (
        [full_snapshot],
        create_run(full_snapshot),
        create_run(messages=full_snapshot["messages"]),
    ):
        reducer = reduce_events(events)
        assert summarize_history(reducer) == ["> Book", "[book: ok]", "Done.", "> Thanks"]
        assert [turn.finish_reason for turn in reducer.turns] == ["STOP", "STOP"]
    only_text_streams = create_run(
        create_text_chunk("Done."), create_snapshot(*full_snapshot["messages"][:-1])
    )
    assert summarize_history(reduce_events(only_text_streams)) == ["> Book", "[book: ok]", "Done."]


def test_inputs_that_hold_only_the_new_prompt(reduce_events):
    second_prompt = create_message("user", "v", "Book")
    events = create_run(
        create_call_chunk(), create_result_event("one"), messages=[USER_MESSAGE]
    ) + create_run(create_call_chunk(), create_result_event("two"), messages=[second_prompt])
    assert summarize_history(reduce_events(events)) == ["> Book", "[book: one]", "> Book", "[book: two]"]


@pytest.mark.parametrize(
    ("answer", "action", "status", "nights"),
    [
        ({"payload": {"approved": True}}, "approved", "done", 3),
        ({"payload": {"approved": True, "editedArgs": {"nights": 2}}}, "approved", "done", 2),
        ({"payload": {"approved": False, "reason": "No"}}, "rejected", "rejected", 3),
        ({"status": "cancelled"}, "cancelled", "cancelled", 3),
    ],
)
def test_an_interrupt_and_its_resumption_are_one_turn(reduce_events, answer, action, status, nights):
    interrupted_run = create_run(create_call_chunk(), messages=[USER_MESSAGE], outcome=INTERRUPT)
    waiting = reduce_events(interrupted_run)
    assert waiting.open_run_id
    assert (waiting.calls["c"].status, waiting.calls["c"].pause["args"]) == ("waiting", {"nights": 3})

    resume = [{"interruptId": "i", "status": "resolved"} | answer]
    reducer = reduce_events(
        interrupted_run
        + create_run(
            create_call_chunk(),
            create_result_event(),
            create_text_chunk("Done."),
            messages=[USER_MESSAGE, CALL_MESSAGE],
            resume=resume,
        )
    )
    assert (summarize_history(reducer), len(reducer.turns)) == (["> Book", "[book: ok]", "Done."], 1)
    call = reducer.calls["c"]
    assert (call.decision["action"], call.status, call.args) == (action, status, {"nights": nights})


def test_a_capture_without_the_answer_claims_no_decision(reduce_events):
    reducer = reduce_events(
        create_run(create_call_chunk(), outcome=INTERRUPT)
        + create_run(create_result_event(), create_text_chunk("Done."))
    )
    assert (summarize_history(reducer), len(reducer.turns)) == (["[book: ok]", "Done."], 1)
    assert reducer.calls["c"].decision is None


def test_a_question_without_a_call_gets_one(reduce_events):
    resume = [{"interruptId": "i", "status": "resolved", "payload": "yes"}]
    reducer = reduce_events(
        create_run(messages=[USER_MESSAGE], outcome=QUESTION)
        + create_run(create_text_chunk("Done."), messages=[USER_MESSAGE], resume=resume)
    )
    assert summarize_history(reducer) == ["> Book", '[confirm: "yes"]', "Done."]
    assert reducer.history[1].calls[0].pause["args"] == {"question": "Go on?"}


def test_a_new_prompt_cancels_an_interrupt(reduce_events):
    later = create_run(
        create_text_chunk("Fine."),
        messages=[USER_MESSAGE, CALL_MESSAGE, create_message("user", "v", "Forget it")],
    )
    reducer = reduce_events(
        create_run(create_call_chunk(), messages=[USER_MESSAGE], outcome=INTERRUPT) + later
    )
    assert [turn.finish_reason for turn in reducer.turns] == ["CANCELLED", "STOP"]
    assert reducer.calls["c"].decision["action"] == "cancelled"


def test_a_call_for_the_client_takes_its_result_from_the_next_run(reduce_events):
    first_run = create_run(create_call_chunk(), messages=[USER_MESSAGE])
    assert reduce_events(first_run).calls["c"].status == "cancelled"
    for later in (
        create_run(create_text_chunk("Done."), messages=[USER_MESSAGE, CALL_MESSAGE, RESULT_MESSAGE]),
        create_run(create_result_event(), create_text_chunk("Done.")),
    ):
        reducer = reduce_events(first_run + later)
        assert (summarize_history(reducer), len(reducer.turns)) == (["> Book", "[book: ok]", "Done."], 1)


def test_failed_and_truncated_runs(reduce_events):
    truncated_run = create_run(create_text_chunk("Half"), create_call_chunk(), messages=[USER_MESSAGE])[:-1]
    reducer = reduce_events(truncated_run)
    assert reducer.open_run_id
    assert (reducer.turns[0].replies[0].finish_reason, reducer.calls["c"].output) == ("ERROR", None)
    failure = create_event("RUN_ERROR", message="Overloaded")
    for events in ([*truncated_run, failure, create_run()[-1]], [failure]):
        assert [turn.finish_reason for turn in reduce_events(events).turns] == ["ERROR"]
    assert [
        turn.finish_reason
        for turn in reduce_events(truncated_run + create_run(create_text_chunk("Hi"))).turns
    ] == ["ERROR", "STOP"]


def test_a_replaced_surface_stays_one_card(reduce_events):
    one, two = ({"version": "v0.9", "updateDataModel": {"surfaceId": "x", "value": n}} for n in (1, 2))
    patch = [{"op": "add", "path": "/a2ui_operations/-", "value": one}]
    reducer = reduce_events(
        create_run(
            create_surface_event(),
            create_surface_event(CREATE, replace=True),
            create_surface_event(CREATE, one, replace=True),
            create_surface_event(two, replace=False),
            create_surface_event(CREATE, two),
            create_event("ACTIVITY_DELTA", messageId="s", activityType="a2ui-surface", patch=patch),
            create_surface_event(CREATE, one),
        )
    )
    (card,) = reducer.surfaces.values()
    deletion = {"version": "v0.9", "deleteSurface": {"surfaceId": "x"}}
    assert card.operations == [CREATE, one, two, one, deletion, CREATE, one]


def test_unknown_events_are_kept_and_do_nothing(reduce_events):
    spoofed_events = [
        create_custom_event("INTERRUPT_REQUESTED", {"toolCallId": "c"}),
        create_custom_event("agent_handoff", {"target": "other"}),
        create_custom_event("run_finished", {}),
        create_event("FROM_THE_FUTURE", detail=1),
        create_event("STATE_SNAPSHOT", snapshot=[1]),
    ]
    events = create_run(
        create_call_chunk(),
        *spoofed_events,
        create_custom_event("app.progress", {"done": 1}),
        create_result_event(),
        messages=[USER_MESSAGE],
    )
    reducer, wire = reduce_events(events), normalise(events)
    assert (reducer.calls["c"].pause, reducer.agent, summarize_history(reducer)) == (
        None,
        "agent",
        ["> Book", "[book: ok]"],
    )
    assert [item["event"] for item in wire if item["type"] == "RAW"] == spoofed_events
    assert [item["name"] for item in wire if item["type"] == "CUSTOM"] == ["app.progress"]


def test_legacy_and_nonstandard_event_formats(reduce_events):
    events = create_run(create_text_chunk("Hi"), messages=[USER_MESSAGE])
    assert normalise(item.model_dump(mode="json") for item in to_models(events)) == normalise(events)
    thinking = create_event("THINKING_TEXT_MESSAGE_CONTENT", delta="Hm.", timestamp=1.7e12)
    reply = reduce_events(
        create_run(thinking, thinking, create_text_chunk("Hi") | {"timestamp": "noon"})
    ).history[0]
    assert (reply.written("thought"), reply.text) == ("Hm.Hm.", "Hi")
    assert (
        normalise([create_text_chunk("Hi") | {"timestamp": 1_700_000_000.25}])[0]["timestamp"]
        == 1_700_000_000_250
    )


def test_events_in_any_order_are_readable(read_log):
    resume = [{"interruptId": "i", "status": "resolved"}]
    pool = [
        *create_run(
            create_text_chunk("a"),
            create_text_chunk("b", "b"),
            create_call_chunk(),
            create_call_chunk("d", "{"),
            create_result_event(),
            create_result_event("x", "d"),
        ),
        *create_run(
            create_snapshot(USER_MESSAGE, CALL_MESSAGE, RESULT_MESSAGE),
            create_surface_event(CREATE),
            messages=[USER_MESSAGE],
            outcome=INTERRUPT,
        ),
        *create_run(
            messages=[USER_MESSAGE, CALL_MESSAGE], resume=resume, outcome=QUESTION, usage=[{"inputTokens": 1}]
        ),
        create_event("RUN_ERROR", message="Failed"),
        create_event("TEXT_MESSAGE_START", messageId="a", role="user"),
        create_event("REASONING_MESSAGE_START", messageId="a"),
        create_event("TEXT_MESSAGE_END", messageId="a"),
        create_event("REASONING_ENCRYPTED_VALUE", subtype="tool-call", entityId="c", encryptedValue="sig"),
    ]
    rng = random.Random(7)
    for _ in range(300):
        log = read_log(
            [*rng.choices(pool, k=20), *create_run(create_text_chunk("The end", "last"), name="last")]
        )
        assert log.reducer.open_run_id is None
        assert log.reducer.history[-1].text.endswith("The end")


@pytest.mark.parametrize("scale", [10**-3, 1, 10**3, 10**6])
def test_timestamps_in_any_unit_become_milliseconds(scale):
    events = [item | {"timestamp": 1_800_000_000_000 * scale} for item in create_run(create_text_chunk("Hi"))]
    assert {item["timestamp"] for item in normalise(events)} == {1_800_000_000_000}


def test_media_from_before_version_1_are_named(reduce_events):
    parts = [{"type": "text", "text": "See"}, {"type": "binary", "mimeType": "image/png", "data": "AA=="}]
    prompt = create_message("user", "u", parts)
    events = create_run(create_text_chunk("A cat"), create_snapshot(prompt), messages=[prompt])
    assert [item.text for item in reduce_events(normalise(events)).history] == ["See\n[image]", "A cat"]


def test_a_rerun_says_that_a_capture_lacks_its_prompt():
    model = Replay(normalise(create_run(create_text_chunk("Sunny")))).as_model()
    with Conversation(Agent("a"), model=model) as chat, pytest.raises(AtlasError, match="no prompt before"):
        chat.ask("Weather?")
