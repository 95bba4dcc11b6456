import errno
import json
import os
import subprocess
import sys

import pytest
from ag_ui.core import Event
from pydantic import TypeAdapter
from support.agents import assert_valid_log, create_conversation
from support.paths import ROOT

from atlas_widgets import Usage
from atlas_widgets.errors import StorageError, ValidationError
from atlas_widgets.normalization import limits
from atlas_widgets.normalization.validation import CUSTOM_PAYLOADS
from atlas_widgets.replay import json_stream
from atlas_widgets.replay import jsonl as jsonl
from atlas_widgets.replay.replay import Replay


def create_replay(text="Hello", **options):
    conversation = create_conversation(text)
    conversation.ask(text)
    return Replay(conversation.session.log.get_events(), **options)


def test_version_1_loads_completely(version_1, read_log):
    written = [json.loads(line) for line in version_1.read_bytes().splitlines()]
    replay = Replay.load(version_1)
    assert written[0]["metadata"]["atlas"].pop("format") == 1
    assert written[0]["metadata"]["atlas"].pop("title") == replay.title == "São Paulo"
    assert replay.wire == written
    assert_valid_log(replay)
    reducer = read_log(replay.wire).reducer
    assert [turn.finish_reason for turn in reducer.turns] == ["STOP", "CANCELLED", "ERROR"]
    assert {call.name: call.status for call in reducer.calls.values()} == {
        "handoff_to": "done",
        "book": "done",
        "pick_room": "done",
        "weather": "error",
        "receipt": "done",
        "export": "done",
    }
    assert reducer.calls["call_1"].signature == "c2lnLTI="
    assert reducer.state == {"guests": 2, "booked": {"city": "São Paulo", "nights": 2}}
    assert reducer.usage == Usage(500, 100, 150, 50)
    assert repr(replay) == f"<Replay 'São Paulo': 3 turns, {len(written)} events>"


@pytest.mark.parametrize("text", ["Hi", "a\u2028b\x85c\r\nd\x00", "half \ud83d", "data: [DONE]\n: 🙂"])
def test_a_saved_log_is_ag_ui_and_loads_equal(tmp_path, text):
    replay = create_replay(text, title=text, modules={"Chart": "export default 'code'"})
    replay.save(path := tmp_path / "chat.jsonl")
    loaded = Replay.load(str(path))
    assert (loaded.wire, loaded.events, loaded.title) == (replay.wire, replay.events, text)
    assert loaded.modules == {}
    assert b"export default" not in path.read_bytes()
    lines = [TypeAdapter(Event).validate_python(json.loads(line)) for line in path.read_bytes().splitlines()]
    assert len(lines) == len(replay.wire)


def test_an_empty_conversation_is_one_short_run(tmp_path):
    Replay([], title="Nothing yet").save(path := tmp_path / "chat.jsonl")
    assert len(path.read_bytes().splitlines()) == 2
    loaded = Replay.load(path)
    assert (loaded.wire, loaded.title) == ([], "Nothing yet")


def test_pages_and_notebooks_give_back_the_log_but_no_code(tmp_path):
    first, second = (
        create_replay("One", title="First", modules={"Chart": "export default 1"}),
        create_replay("Two"),
    )
    first.save(page := tmp_path / "chat.html")
    loaded = Replay.load(page)
    assert (loaded.wire, loaded.title, loaded.modules) == (first.wire, "First", {})

    html_outputs = [
        first._repr_html_().splitlines(keepends=True),
        "<p>Other output</p>",
        second._repr_html_(),
    ]
    cells = [
        {"source": ""},
        *({"outputs": [{"text": ""}, {"data": {"text/html": html}}]} for html in html_outputs),
    ]
    (notebook := tmp_path / "trip.ipynb").write_text(json.dumps({"nbformat": 4, "cells": cells}))
    replays = Replay.from_notebook(notebook)
    assert [(replay.wire, replay.modules) for replay in replays] == [(first.wire, {}), (second.wire, {})]
    with pytest.raises(StorageError, match="from_notebook"):
        Replay.load(notebook)


def test_files_without_a_replay(tmp_path, version_1):
    (notebook := tmp_path / "plain.ipynb").write_text('{"cells": [{"outputs": []}]}')
    assert Replay.from_notebook(notebook) == []
    (page := tmp_path / "plain.html").write_text("<p>Hello</p>")
    with pytest.raises(StorageError, match="holds no replays"):
        Replay.load(page)
    with pytest.raises(StorageError, match="not a notebook"):
        Replay.from_notebook(version_1)
    with pytest.raises(StorageError, match=r"absent\.jsonl cannot be read: No such file"):
        Replay.load(tmp_path / "absent.jsonl")


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "chat.jsonl").write_text("old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(StorageError, match=r"chat\.jsonl was not saved: No space left"):
        create_replay().save(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_saving_keeps_a_link_and_the_permissions(tmp_path):
    (private := tmp_path / "private.jsonl").touch(mode=0o600)
    (link := tmp_path / "link.jsonl").symlink_to(private)
    create_replay().save(link)
    assert link.is_symlink()
    assert private.stat().st_mode & 0o777 == 0o600
    assert Replay.load(private).wire


def test_invalid_save_paths_are_rejected(tmp_path):
    with pytest.raises(ValidationError, match=r"\.jsonl or \.html"):
        create_replay().save(tmp_path / "chat.json")
    with pytest.raises(StorageError, match="No such file or directory"):
        create_replay().save(tmp_path / "absent" / "chat.jsonl")
    assert list(tmp_path.iterdir()) == []


def to_sse(lines, frame="data: {}\n\n"):
    return "".join(frame.format(line) for line in lines)


def indent_json(line):
    return json.dumps(json.loads(line), indent=2)


FORMATS = {
    "bom": lambda lines: "\n".join(lines).encode("utf-8-sig"),
    "powershell": lambda lines: "\r\n".join(lines).encode("utf-16"),
    "blank lines": lambda lines: "\n" + "\n \n".join(lines) + "\n\n",
    "array": lambda lines: f"[{','.join(lines)}]",
    "indented array": lambda lines: indent_json(f"[{','.join(lines)}]"),
    "jq": lambda lines: "\n".join(map(indent_json, lines)),
    "sse": lambda lines: to_sse(lines).rstrip(),
    "sse, filtered": lambda lines: to_sse(lines, "data:{}\n"),
    "sse, many lines": lambda lines: to_sse(indent_json(line).replace("\n", "\ndata: ") for line in lines),
    "sse, from two requests": lambda lines: "".join(
        "HTTP/2 200\ncontent-type: text/event-stream\n\n" + to_sse(part) for part in (lines[:9], lines[9:])
    ),
    "sse, with everything": lambda lines: (
        "HTTP/1.1 200 OK\ncontent-type: text/event-stream\n\nretry: 500\n\nevent: ping\ndata: {}\n\n"
        + to_sse(lines, ": keep-alive\n\nid: 7\nevent: message\ndata: {}\n\n")
        + "data: [DONE]\n\n"
    ).replace("\n", "\r\n"),
}


@pytest.mark.parametrize("form", FORMATS)
def test_other_forms_of_a_log(tmp_path, version_1, form):
    content = FORMATS[form](version_1.read_text("utf-8").splitlines())
    (path := tmp_path / "capture.txt").write_bytes(content.encode() if isinstance(content, str) else content)
    assert Replay.load(path).wire == Replay.load(version_1).wire


@pytest.mark.parametrize("frame", [b"%s\n", b"data: %s\n"])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"type": "RAW", "event": "cut', "not JSON"),
        (b'{"type": "RAW", "event": 1,', "not JSON"),
        (b"<<<<<<< HEAD", "not JSON"),
        (b'{"type": "RAW", "event": "caf\xe9"}', "not UTF-8"),
        (b'{"type": "run_finished"}', "not a type of AG-UI event"),
        (b'{"role": "user"}', "not an AG-UI event"),
        (b'{"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": 5}', "at delta: .*string"),
        (b'{"type": "STEP_STARTED", "stepName": "s"}', "at metadata.atlas"),
        (b'{"type": "RAW", "event": 1e999}', "the number inf"),
        pytest.param(b'{"type": "RAW", "event": %s}' % (b"9" * 5000), "too long", id="long"),
        pytest.param(b'{"type": "RAW", "event": %s}' % (b"[" * 300 + b"]" * 300), "levels deep", id="deep"),
        pytest.param(b"[" * 100_000, "too deeply", id="deeper"),
    ],
)
def test_corruption_is_reported_with_its_line(tmp_path, version_1, frame, line, cause):
    lines = version_1.read_bytes().splitlines()
    lines.insert(2, line)
    (path := tmp_path / "chat.jsonl").write_bytes(b"".join(frame % item for item in lines))
    with pytest.raises(StorageError, match=rf"chat\.jsonl cannot be read: line 3: .*{cause}"):
        Replay.load(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "line 1: it holds no events"),
        ('{"type": "NEW", "metadata": {"atlas": {"format": 2}}}', "line 1: it is in format 2.*Upgrade"),
        ('{"type": "NEW", "metadata": {"atlas": {"format": "1"}}}', "line 1: the format version is '1'"),
        ('[{"type": "NEW"},\n', "line 1: the file ends inside its JSON array"),
        ('[{"type": "NEW"}, 7]', "line 1: in event 2, this is not an AG-UI event"),
    ],
)
def test_unreadable_files(content, cause):
    with pytest.raises(StorageError, match=cause):
        jsonl.parse_log(content.encode())


def test_limits(tmp_path, version_1, monkeypatch):
    (huge := tmp_path / "huge.jsonl").touch()
    os.truncate(huge, limits.MAX_REPLAY_BYTES + 1)
    with pytest.raises(StorageError, match="larger than the limit"):
        Replay.load(huge)
    replay = Replay.load(version_1)
    monkeypatch.setattr(json_stream, "MAX_EVENT_COUNT", 10)
    with pytest.raises(StorageError, match="line 11: a replay holds at most"):
        Replay.load(version_1)
    monkeypatch.setattr(jsonl, "MAX_EVENT_COUNT", 10)
    with pytest.raises(StorageError, match="Record fewer turns"):
        replay.save(tmp_path / "chat.jsonl")


def test_importing_loads_no_heavy_library():
    code = "import sys, atlas_widgets.replay.replay; print({'pydantic', 'ag_ui'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_specification_is_complete_and_its_example_opens():
    text = (ROOT / "docs" / "replay-format.md").read_text("utf-8")
    assert [name for name in CUSTOM_PAYLOADS if f"`{name}`" not in text] == []
    wire, title = jsonl.parse_log(text.split("```json\n")[1].split("```")[0].encode())
    assert (len(wire), title) == (10, "Hello")
