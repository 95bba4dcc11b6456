import pytest
from support.images import create_image_bytes

from atlas_widgets import Agent, Conversation, Replay
from atlas_widgets.errors import AtlasError, ValidationError
from atlas_widgets.events.wire import create_custom_event
from atlas_widgets.replay.html.transcript import render_runs
from atlas_widgets.replay.normalise import normalise
from atlas_widgets.storage.library import Library
from atlas_widgets.testing import ScriptedModel, call
from atlas_widgets.tools.results.images import encode_image

IMAGE = encode_image(create_image_bytes(), "<b>.png")


def look():
    return "seen"


AGENT = Agent("a", tools=[look])


@pytest.fixture
def recording():
    with Conversation(AGENT, model=ScriptedModel([call("look"), "Red"])) as chat:
        chat.ask(images=IMAGE)
        return chat.record()


def insert_event(wire, name, value):
    """Insert a custom event before the first tool result. "CALL" in `value` is replaced by the call's ID."""
    index = [each["type"] for each in wire].index("TOOL_CALL_RESULT")
    value = {key: wire[index]["toolCallId"] if item == "CALL" else item for key, item in value.items()}
    return [
        *wire[:index],
        create_custom_event(name, value) | {"timestamp": wire[index]["timestamp"]},
        *wire[index:],
    ]


def test_a_valid_log_is_unchanged_and_its_transcript_only_names_the_image(recording):
    wire = insert_event(recording.wire, "PICTURES", {"owner": "CALL", "pictures": [IMAGE]})
    wire = insert_event(wire, "TOOL_UPDATE", {"toolCallId": "CALL", "fraction": 0.5, "printed": "private"})
    assert normalise(wire) == wire
    markup = render_runs(wire)
    assert "1 image attached: &lt;b&gt;.png" in markup
    assert IMAGE["data"] not in markup and "private" not in markup


def test_dangling_events_are_dropped(recording):
    closed_prompt = next(each["messageId"] for each in recording.wire if each.get("role") == "user")
    wire = insert_event(recording.wire, "TOOL_UPDATE", {"toolCallId": "nobody"})
    for owner in ("nobody", closed_prompt):
        wire = insert_event(wire, "PICTURES", {"owner": owner, "pictures": [IMAGE]})
    assert normalise(wire) == recording.wire


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PICTURES", {"owner": "CALL", "pictures": [IMAGE | {"data": "not base64!!"}]}),
        ("PICTURES", {"owner": "CALL", "pictures": [IMAGE | {"mimeType": "image/svg+xml"}]}),
        ("PICTURES", {"pictures": []}),
        ("TOOL_UPDATE", {"toolCallId": "CALL", "fraction": 2.0}),
    ],
)
def test_malformed_events_are_rejected(recording, name, value):
    with pytest.raises(ValidationError, match=name):
        normalise(insert_event(recording.wire, name, value))


def test_images_survive_a_file_and_the_library(recording, tmp_path):
    recording.save(tmp_path / "chat.jsonl")
    for replay in (Replay.load(tmp_path / "chat.jsonl"), Library().open(Library().save(recording))):
        with Conversation(AGENT, model=(model := ScriptedModel(["Yes"]))) as chat:
            chat.load(replay)
            chat.ask("Still there?")
            assert chat.turns[0].images == model.requests[0].messages[0].pictures == [IMAGE]


def test_a_rerun_needs_as_many_images(recording):
    with Conversation(AGENT, model=recording.as_model()) as chat:
        assert chat.ask(images=IMAGE).text == "Red"
    with Conversation(AGENT, model=recording.as_model()) as chat:
        error = chat.start(images=[IMAGE, IMAGE]).wait().error
        assert isinstance(error, AtlasError) and "number of images" in str(error)
