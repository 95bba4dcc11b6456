import json

import pytest
from PIL import Image
from support.images import create_image_bytes, decode_image
from support.provider_rounds import run_round
from support.provider_server import require

from atlas_widgets import Prompt
from atlas_widgets.errors import ProviderError
from atlas_widgets.replay.normalise import normalise
from atlas_widgets.tools.results.images import encode_images


def draw():
    return Image.new("RGB", (5, 5))


def get_image_sizes(server, body=None):
    return [decode_image(image).size for image in server.get_images(body or server.requests[-1].body)]


def reject_images(server, error_message="This model does not support image input.", status=400):
    server.extra_validator = lambda body: require(not server.get_images(body), error_message, status)


@pytest.mark.parametrize("text", ["What are these?", ""])
def test_a_prompts_images_arrive_in_order_and_stay_in_the_history(server, create_conversation, text):
    server.queue_responses(server.create_text_stream("Two"), server.create_text_stream("Red"))
    chat = create_conversation(server.create_model())
    chat.ask(text, images=[create_image_bytes((3, 2), "GIF"), create_image_bytes((4, 2), "JPEG")])
    chat.ask("Their colour?")
    assert (get_image_sizes(server), server.rejection_messages) == ([(3, 2), (4, 2)], [])


def test_a_tools_image_follows_its_result(server, create_conversation):
    server.queue_responses(server.create_call_stream("draw"), server.create_text_stream("Black"))
    assert create_conversation(server.create_model(), draw).ask("Draw").text == "Black"
    assert (get_image_sizes(server), server.rejection_messages) == ([(5, 5)], [])


def test_a_text_only_model_gets_a_tools_text_and_is_sent_images_only_once(server, create_conversation):
    reject_images(server)
    server.queue_responses(
        server.create_call_stream("draw"),
        server.create_call_stream("draw"),
        server.create_text_stream("Drawn"),
    )
    assert create_conversation(server.create_model(), draw).ask("Draw twice").text == "Drawn"
    assert len(server.rejection_messages) == 1 and "returned these images" not in json.dumps(
        server.requests[-1].body
    )


@pytest.mark.parametrize(
    ("error_message", "status"),
    [
        ("Invalid content type. image_url is only supported by certain models.", 400),
        ("No endpoints found that support image input", 404),
        ("messages[1].content must be a string", 400),
        ("Request Entity Too Large", 413),
    ],
)
def test_a_users_rejected_image_fails_its_own_turn_alone(server, create_conversation, error_message, status):
    reject_images(server, error_message, status)
    server.queue_responses(server.create_text_stream("Hello"))
    chat = create_conversation(server.create_model())
    with pytest.raises(ProviderError, match="did not take the images"):
        chat.ask("Look", images=create_image_bytes())
    assert chat.retry().wait().finish_reason == "ERROR"
    assert chat.ask("Never mind").text == "Hello"
    assert "cannot be shown them" in json.dumps(server.requests[-1].body)
    with pytest.raises(ProviderError, match="did not take the images"):
        chat.ask("And this?", images=create_image_bytes())


@pytest.mark.parametrize("is_text_only", [True, False])
def test_a_round_says_whether_earlier_images_were_omitted(server, is_text_only):
    if is_text_only:
        reject_images(server)
    server.queue_responses(server.create_text_stream("Hello"))
    result = run_round(
        server.create_model(),
        Prompt("Look", pictures=encode_images(create_image_bytes())),
        Prompt("Never mind"),
    )
    assert (result.text, result.lacks_images) == ("Hello", is_text_only)


def test_the_user_is_informed_once_that_earlier_images_are_omitted(server, create_conversation):
    reject_images(server)
    server.queue_responses(server.create_text_stream("One"), server.create_text_stream("Two"))
    chat = create_conversation(server.create_model())
    chat.start("Look", images=create_image_bytes()).wait()
    assert [chat.ask(prompt).text for prompt in ("Never mind", "Go on")] == ["One", "Two"]
    notices = [item["value"] for item in normalise(chat.record().wire) if item.get("name") == "NOTICE"]
    assert len(notices) == 1 and "images of earlier prompts" in notices[0]["message"]


def test_one_rejected_image_does_not_keep_later_ones_out(server, create_conversation):
    server.extra_validator = lambda body: require(
        (1, 1) not in get_image_sizes(server, body), "The image is too small."
    )
    server.queue_responses(server.create_text_stream("Better"))
    chat = create_conversation(server.create_model())
    assert "too small" in str(chat.start("Look", images=create_image_bytes((1, 1))).wait().error)
    assert (chat.ask("This one", images=create_image_bytes()).text, get_image_sizes(server)) == (
        "Better",
        [(8, 6)],
    )


def test_retry_on_a_vision_model_sends_the_image(gemini, openai, create_conversation):
    reject_images(openai)
    gemini.queue_responses(gemini.create_text_stream("Red"))
    chat = create_conversation(openai.create_model())
    chat.start("Look", images=create_image_bytes()).wait()
    chat.model = gemini.create_model()
    assert (chat.retry().wait().text, get_image_sizes(gemini)) == ("Red", [(8, 6)])


def test_an_echoed_image_stays_out_of_the_error_and_the_log(server, create_conversation, caplog):
    server.extra_validator = lambda body: require(False, f"Bad input: {server.get_images(body)}")
    turn = (
        create_conversation(server.create_model()).start("Look", images=create_image_bytes((300, 300))).wait()
    )
    assert "Bad input" in caplog.text and turn.images[0]["data"][:40] not in f"{turn.error}{caplog.text}"
