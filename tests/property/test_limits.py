"""Over-limit input is rejected with a clear error in bounded memory and time; the conversation continues."""

import json
import os
import re
import subprocess
import sys

import pytest
from support.agents import create_conversation
from support.paths import ROOT

from atlas_widgets import Replay
from atlas_widgets.errors import ValidationError
from atlas_widgets.events.wire import create_event

from .past_limits import CASES, create_nested_value

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("limits")
    # Per-thread malloc arenas and BLAS threads would reserve unused address space.
    memory_settings = {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1"}
    child = subprocess.run(
        [sys.executable, "-m", "property.past_limits"],
        cwd=directory,
        env=os.environ | memory_settings | {"ATLAS_HOME": str(directory), "PYTHONPATH": str(ROOT / "tests")},
        capture_output=True,
    )
    assert child.returncode == 0, f"It died after {child.stdout[-300:]}: {child.stderr[-1000:]}"
    return dict(map(json.loads, child.stdout.splitlines()))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory")
@pytest.mark.parametrize("name", CASES)
def test_input_past_a_limit(name, outcomes):
    assert re.search(CASES[name].expected, outcomes[name].get("told") or ""), outcomes[name]


def test_state_at_the_limit_is_kept_and_loads_again(tmp_path):
    chat = create_conversation()
    chat.state["first"] = create_nested_value(99)
    chat.record()
    chat.patch_state([{"op": "add", "path": "/second", "value": create_nested_value(99)}])
    with pytest.raises(ValidationError, match="100 levels"):
        chat.patch_state([{"op": "move", "from": "/first", "path": "/second/-"}])
    chat.record().save(tmp_path / "deep.jsonl")
    (loaded := create_conversation()).load(Replay.load(tmp_path / "deep.jsonl"))
    assert loaded.state == {"first": create_nested_value(99), "second": create_nested_value(99)}


def test_many_copies_leave_a_record_that_loads(tmp_path):
    chat = create_conversation()
    chat.state = {"text": "x" * 1_000_000}
    for _ in range(20):
        chat.patch_state([{"op": "copy", "from": "/text", "path": "/spare"}])
    chat.record().save(tmp_path / "copies.jsonl")
    (loaded := create_conversation()).load(Replay.load(tmp_path / "copies.jsonl"))
    assert loaded.state == chat.state


def test_the_state_size_limit_applies_across_patches():
    chat = create_conversation()
    with pytest.raises(ValidationError, match="limit is 16,000,000"):
        for key in "abcd":
            chat.patch_state([{"op": "add", "path": f"/{key}", "value": "x" * 6_000_000}])
    assert list(chat.state) == ["a", "b"]


def test_a_loaded_state_over_the_limit_can_be_used_and_reduced():
    chat, run = create_conversation("Hello"), {"threadId": "t", "runId": "r"}
    deep = create_event("STATE_SNAPSHOT", snapshot={"deep": create_nested_value(150)})
    chat.load(
        Replay(
            [create_event("RUN_STARTED", {"turn": False}, **run), deep, create_event("RUN_FINISHED", **run)]
        )
    )
    assert chat.ask("Hi").text == "Hello"
    chat.state["more"] = create_nested_value(150)
    with pytest.raises(ValidationError, match="100 levels"):
        chat.record()
    assert chat.state == {"deep": create_nested_value(150)}
    chat.state["deep"] = []
    assert chat.record().wire[-2]["type"] == "STATE_DELTA"
