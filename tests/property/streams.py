"""Strategies for AG-UI server runs. IDs come from a small pool so that they often collide."""

import itertools

from hypothesis import strategies as st
from support import remote
from support.remote import create_event

from .mutation import JSON, mutate_json

IDS = st.sampled_from(["a", "b", "c"])
_TEXT = st.sampled_from(["Hello", " ", "é😀", '{"n": 1}'])
_NAMES = st.sampled_from(["book", "count", "search"])
_ARGUMENTS = st.sampled_from([{}, {"ticket": 1, "nights": 1}])
_PATHS = st.sampled_from(["", "/n", "/list", "/list/0", "/list/-", "/list/0/n", "/a~1b"])
_PATCHES = st.lists(
    st.fixed_dictionaries(
        {
            "op": st.sampled_from(["add", "add", "remove", "replace", "move", "copy", "test"]),
            "path": _PATHS,
            "from": _PATHS,
            "value": st.sampled_from([1, True, None, [], {"n": 1}]),
        }
    ),
    max_size=2,
)


def create_surface(id="s"):
    components = [
        {"id": "root", "component": "Column", "children": ["words", "go"]},
        {"id": "words", "component": "Text", "text": {"path": "/words"}},
        {"id": "label", "component": "Text", "text": "Go"},
        {"id": "go", "component": "Button", "child": "label", "action": {"event": {"name": "go"}}},
    ]
    bodies = {
        "createSurface": {"catalogId": "urn:atlas-widgets:catalog:v0.9"},
        "updateComponents": {"components": components},
        "updateDataModel": {"path": "/words", "value": "Hello"},
    }
    return [{"version": "v0.9", kind: {"surfaceId": id, **body}} for kind, body in bodies.items()]


def _create_event_strategy(kind, **fields):
    return st.fixed_dictionaries({"type": st.just(kind), **fields}).map(lambda value: [value])


def _create_reasoning_events(text, id):
    return [
        create_event("REASONING_START", messageId=id),
        create_event("REASONING_MESSAGE_START", messageId=id, role="reasoning"),
        create_event("REASONING_MESSAGE_CONTENT", messageId=id, delta=text),
        create_event("REASONING_MESSAGE_END", messageId=id),
        create_event("REASONING_ENCRYPTED_VALUE", subtype="message", entityId=id, encryptedValue="signed"),
        create_event("REASONING_END", messageId=id),
    ]


def _create_subagent_events(id, call, text):
    return [
        create_event("SUBAGENT_STARTED", subagentRunId=id, name="scout", parentToolCallId=call),
        *remote.create_text_events(text, id, subagentRunId=id),
        *remote.create_call_events("search", {}, f"{id}-inner", subagentRunId=id),
        create_event("SUBAGENT_FINISHED", subagentRunId=id),
    ]


def _create_history(id, call, text):
    tool_call = {"id": call, "type": "function", "function": {"name": "book", "arguments": "{}"}}
    return [
        {"id": "u", "role": "user", "content": "Go on"},
        {"id": id, "role": "assistant", "content": text, "toolCalls": [tool_call]},
        {"id": f"{call}-result", "role": "tool", "toolCallId": call, "content": text},
    ]


_KINDS = st.sampled_from(["a2ui-surface", "progress"])
_CONTENTS = st.sampled_from([{"a2ui_operations": create_surface()}, {"list": [{"n": 1}]}])
_EVENT_GROUPS = st.one_of(
    st.builds(remote.create_text_events, _TEXT, IDS),
    st.builds(remote.create_call_events, _NAMES, _ARGUMENTS, IDS),
    st.builds(remote.create_call_events, _NAMES, _ARGUMENTS, IDS, parentMessageId=IDS),
    st.builds(remote.create_result_event, _TEXT, IDS).map(lambda value: [value]),
    st.builds(_create_reasoning_events, _TEXT, IDS),
    st.builds(_create_subagent_events, IDS, IDS, _TEXT),
    _create_event_strategy("TEXT_MESSAGE_CHUNK", messageId=IDS, delta=_TEXT),
    _create_event_strategy("TOOL_CALL_CHUNK", toolCallId=IDS, toolCallName=_NAMES, delta=_TEXT),
    _create_event_strategy("STATE_SNAPSHOT", snapshot=st.just({"n": 1, "list": [{"n": 2}]}) | JSON),
    _create_event_strategy("STATE_DELTA", delta=_PATCHES),
    _create_event_strategy("MESSAGES_SNAPSHOT", messages=st.builds(_create_history, IDS, IDS, _TEXT)),
    _create_event_strategy("ACTIVITY_SNAPSHOT", messageId=IDS, activityType=_KINDS, content=_CONTENTS),
    _create_event_strategy("ACTIVITY_DELTA", messageId=IDS, activityType=_KINDS, patch=_PATCHES),
    _create_event_strategy(
        "CUSTOM", name=st.sampled_from(["on_interrupt", "INTERRUPT_RESUMED", "run_finished"]), value=JSON
    ),
    _create_event_strategy("STEP_STARTED", stepName=IDS),
)
_INTERRUPTS = st.builds(remote.create_approval_interrupt, IDS) | st.fixed_dictionaries(
    {"id": IDS, "message": _TEXT}
)
_OUTCOMES = st.one_of(
    st.just({"type": "success"}),
    st.lists(_INTERRUPTS, min_size=1, max_size=2).map(
        lambda interrupts: remote.create_interrupt_outcome(*interrupts)
    ),
    st.just({"type": "cancelled"}),
)


@st.composite
def draw_run(draw):
    """Draw a run of well-formed event groups, sequential or interleaved; some runs are then mutated."""
    groups = draw(st.lists(_EVENT_GROUPS, max_size=6))
    if draw(st.booleans()):
        groups = itertools.zip_longest(*groups)
    usage = [{"inputTokens": 9, "outputTokens": 7}] * draw(st.integers(0, 2))
    events = [item for group in groups for item in group if item]
    run = remote.create_run(*events, outcome=draw(_OUTCOMES), usage=usage)
    return draw(mutate_json(run)) if draw(st.booleans()) else run
