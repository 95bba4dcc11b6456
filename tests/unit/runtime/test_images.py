import base64
import io
import random

import pytest
from matplotlib.figure import Figure
from PIL import Image
from support.images import create_image_bytes, create_rotated_photo, decode_image, is_upright

from atlas_widgets import Agent, Conversation
from atlas_widgets.errors import ValidationError
from atlas_widgets.events.records import Reply
from atlas_widgets.testing import ScriptedModel, call
from atlas_widgets.tools.results.images import MAX_IMAGE_BYTES, encode_image, is_image


def test_a_files_type_is_detected_from_its_content_and_its_bytes_are_unchanged(tmp_path):
    (path := tmp_path / "really-jpeg.png").write_bytes(create_image_bytes(kind="JPEG"))
    data = base64.b64encode(path.read_bytes()).decode()
    assert (
        encode_image(path)
        == encode_image(str(path))
        == {"mimeType": "image/jpeg", "data": data, "name": path.name}
    )


def test_large_images_and_figures_are_scaled_down():
    assert decode_image(encode_image(create_image_bytes((3136, 1000)))).size == (1568, 500)
    (figure := Figure(figsize=(400, 100))).subplots().plot([1, 2])
    assert 1000 < decode_image(encode_image(figure)).width <= 1568
    assert is_image(figure) and not is_image("figure.png")


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_noise_fits_the_size_limit(mode):
    noise = Image.frombytes(mode, (1568, 1568), random.Random(0).randbytes(1568**2 * len(mode)))
    image = encode_image(noise)
    assert len(base64.b64decode(image["data"])) <= MAX_IMAGE_BYTES and decode_image(image).mode == mode


@pytest.mark.parametrize("mode", ["1", "L", "P", "CMYK", "F", "I;16", "LA"])
def test_any_mode_is_accepted_and_the_original_is_unchanged(mode):
    original = Image.new(mode, (3136, 10))
    assert (decode_image(encode_image(original)).size, original.size) == ((1568, 5), (3136, 10))


def test_a_photo_is_turned_upright():
    assert is_upright(decode_image(encode_image(create_rotated_photo())))


@pytest.mark.parametrize(
    ("create_image", "cause"),
    [
        (lambda: b"", "it is empty"),
        (lambda: b"hello", "no known image"),
        (lambda: b"%PDF-1.7", "application/pdf"),
        (lambda: create_image_bytes((400, 400))[:200], "could not be read"),
        (lambda: bytes(50_000_001), "over 50 MB"),
        (lambda: Image.new("1", (9000, 9000)), "9,000 × 9,000 pixels"),
        (lambda: Figure(figsize=(1920, 1080)), "pixels; the limit"),
        (lambda: "no/such.png", "such.png cannot be used: there is no file"),
        (lambda: 17, "not a path"),
    ],
)
def test_a_validation_error_names_the_cause(create_image, cause):
    with pytest.raises(ValidationError, match=cause):
        encode_image(create_image())


@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("size", [(8, 6), (3000, 10)])
def test_a_photo_is_sent_without_its_metadata(image_format, size):
    exif = Image.Exif()
    exif.get_ifd(0x8825)[2], exif[0x013B] = (38.0, 43.0, 0.0), "A. Photographer"  # latitude, artist
    Image.new("RGB", size).save(file := io.BytesIO(), image_format, exif=exif, comment="At home")
    sent = base64.b64decode(encode_image(file.getvalue())["data"])
    assert (b"Photographer" in sent, b"At home" in sent) == (False, False)
    assert not Image.open(io.BytesIO(sent)).getexif()


def test_an_invalid_prompt_starts_no_turn():
    with Conversation(Agent("a"), model=ScriptedModel([])) as chat:
        for images, cause in [
            ([create_image_bytes()] * 5, "up to 4"),
            ([b"x"], "no known image"),
            ([], "not empty"),
        ]:
            with pytest.raises(ValidationError, match=cause):
                chat.start("", images=images)
        assert chat.turns == []


def test_a_function_model_gets_images():
    async def stream_reply(messages):
        yield str([decode_image(image).size for image in messages[-1]["images"]])

    with Conversation(Agent("a"), model=stream_reply) as chat:
        turn = chat.ask(images=create_image_bytes())
        assert turn.text == chat.ask("Again", images=turn.images).text == "[(8, 6)]"


def test_old_results_lose_their_images_to_fit_the_window():
    class SmallContextModel(ScriptedModel):
        def context_window(self):
            return 3500

    def draw():
        return Image.new("RGB", (8, 6))

    model = SmallContextModel([call("draw"), call("draw"), "Done"])
    with Conversation(Agent("a", tools=[draw]), model=model) as chat:
        turn = chat.ask("Draw twice")
    sent = [item.calls[0] for item in model.requests[-1].messages if isinstance(item, Reply)]
    assert [len(item.pictures) for item in sent] == [0, 1]
    assert [len(item.pictures) for item in turn.tool_calls] == [1, 1]
