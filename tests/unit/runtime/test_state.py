import contextlib
import copy
import datetime
import json

import jsonpatch
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.agents import assert_valid_log, create_conversation, serialize_events

from atlas_widgets import Agent, ToolContext
from atlas_widgets.errors import ValidationError
from atlas_widgets.testing import call


def get_logged_state(chat):
    assert_valid_log(chat)
    return chat.session.log.reducer.state


def test_parallel_tools_share_one_state():
    def note(ctx: ToolContext, n: int):
        ctx.state.setdefault("seen", []).append(n)

    chat = create_conversation([call("note", n=n) for n in range(30)], "ok", tools=[note])
    chat.ask("Go")
    assert sorted(chat.state["seen"]) == list(range(30))
    assert get_logged_state(chat) == chat.state


def test_changes_in_place_are_published_as_patches():
    chat = create_conversation()
    chat.state = {"big": "x" * 1000, "flag": 1}
    chat.state["day"] = datetime.date(2027, 1, 2)
    assert serialize_events(chat)[-2]["delta"] == [{"op": "add", "path": "/day", "value": "2027-01-02"}]
    chat.state["flag"] = True
    assert get_logged_state(chat)["flag"] is True


def test_all_six_operations():
    chat = create_conversation()
    chat.state = {"a": 1, "list": [1]}
    original_list = chat.state["list"]
    chat.patch_state(
        [
            {"op": "test", "path": "/a", "value": 1},
            {"op": "add", "path": "/list/-", "value": None},
            {"op": "copy", "from": "/a", "path": "/b"},
            {"op": "move", "from": "/a", "path": "/c"},
            {"op": "replace", "path": "/b", "value": 2},
            {"op": "remove", "path": "/list/0"},
        ]
    )
    assert chat.state == get_logged_state(chat) == {"list": [None], "b": 2, "c": 1}
    assert original_list is chat.state["list"]


@pytest.mark.parametrize(
    "invalid_operation",
    [
        {"op": "remove", "path": "/missing"},
        {"op": "test", "path": "/a", "value": 5},
        {"op": "fly", "path": "/a"},
        {"op": "add", "path": "a", "value": 1},
        {"op": "add", "path": "/a/b/c", "value": 1},
        {"op": "add", "path": "/b", "value": float("nan")},
        {"op": "replace", "path": "", "value": []},
        {"path": "/a"},
        "remove",
    ],
)
def test_an_invalid_patch_changes_nothing(invalid_operation):
    chat = create_conversation()
    chat.state = {"a": 1}
    with pytest.raises(ValidationError):
        chat.patch_state([{"op": "replace", "path": "/a", "value": 2}, invalid_operation])
    assert chat.state == get_logged_state(chat) == {"a": 1}


def test_a_value_that_is_not_json_is_undone_and_the_model_is_informed():
    def spoil(ctx):
        ctx.state.update(good=1, bad=object())

    chat = create_conversation(call("spoil"), "ok", tools=[spoil])
    assert "the change to 'bad' was undone" in chat.ask("Go").tool_calls[0].output
    assert chat.state == get_logged_state(chat) == {"good": 1}


def test_instructions_can_follow_the_state():
    chat = create_conversation("ok", agent=Agent("a", lambda state: f"The user is {state['user']}."))
    chat.state["user"] = "a guest"
    chat.ask("Hi")
    assert chat.model.requests[0].instructions == "The user is a guest."


def test_a_patch_leaves_everything_else_as_it_is():
    chat = create_conversation()
    chat.state.update(jobs=[job := {"done": False}], by_id={"17": "a"}, pair=(1, 2))
    chat.patch_state([{"op": "add", "path": "/jobs/0/progress", "value": 0.5}])
    chat.patch_state([{"op": "add", "path": "/pair/-", "value": 3}])
    job["done"] = True
    assert chat.state == {"jobs": [{"done": True, "progress": 0.5}], "by_id": {"17": "a"}, "pair": [1, 2, 3]}
    assert get_logged_state(chat)["jobs"] == chat.state["jobs"]


def test_a_change_that_looks_equal_is_not_lost_under_a_patch():
    chat = create_conversation()
    chat.state = {"flag": 1}
    chat.state["flag"] = True
    chat.patch_state([{"op": "add", "path": "/other", "value": 2}])
    assert json.dumps(get_logged_state(chat)) == json.dumps(chat.state) == '{"flag": true, "other": 2}'


def test_later_changes_leave_what_was_logged_alone():
    chat = create_conversation()
    chat.state = {"rows": [{"n": 0}]}
    chat.patch_state([{"op": "add", "path": "/more", "value": {"tags": []}}])
    before = serialize_events(chat)
    chat.patch_state([{"op": "add", "path": "/more/tags/-", "value": "a"}])
    chat.state["rows"][0]["n"] = 1
    assert serialize_events(chat)[: len(before)] == before
    assert get_logged_state(chat) == {"rows": [{"n": 1}], "more": {"tags": ["a"]}}


PATHS = st.sampled_from(["/a", "/a/0", "/a/1/0", "/a/2/-", "/a/-", "/b/1", "/b/1/0", "/b/2", "/c", "/c/x"])
STEPS = st.fixed_dictionaries(
    {
        "op": st.sampled_from(["add", "remove", "replace", "move", "copy"]),
        "path": PATHS,
        "from": PATHS,
        "value": st.sampled_from([7, [8], {"x": 9}]),
    }
)


@settings(deadline=None, derandomize=True, max_examples=300)
@given(st.lists(st.lists(STEPS, min_size=1, max_size=2), max_size=5))
def test_patches_act_on_tuples_as_on_their_json(patches):
    chat = create_conversation()
    chat.state.update(a=[0, [1], (2, 3)], b={"1": [4]}, c={"x": (5,)})
    expected = json.loads(json.dumps(chat.state))
    for patch in patches:
        with contextlib.suppress(ValidationError):
            chat.patch_state(patch)
            expected = jsonpatch.apply_patch(expected, copy.deepcopy(patch))
            assert chat.session.log.reducer.state == expected
        assert json.loads(json.dumps(chat.state)) == expected
