"""Images and dictation in the composer."""

import io
import random

import pytest
from PIL import Image
from playwright.sync_api import expect
from support.images import create_image_bytes, create_rotated_photo, decode_image, is_upright
from support.lab import COUNTING_CHAT, PANEL, create_reply_cell

IMAGE_CHAT = "seen = []\n" + create_reply_cell("""
    seen.append(messages[-1].get("images", []))
    while messages[-1]["content"] == "Hold":
        await asyncio.sleep(0.05)
    yield f"Turn {len(seen)} has {len(seen[-1])}"
""")
COPY_IMAGE = """async (bytes) => {
    const image = new Blob([new Uint8Array(bytes)], { type: "image/png" });
    await navigator.clipboard.write([new ClipboardItem({ "image/png": image })]);
}"""
RECOGNITION = """window.SpeechRecognition = class {
    start() { window.listening = this; }
    stop() { this.onend(); }
    abort() { if (window.listening === this) window.listening = null; }
}"""


def select_files(lab_page, **files):
    with lab_page.page.expect_file_chooser() as chooser:
        lab_page.get_button("Attach images").click()
    chooser.value.set_files(
        [{"name": name, "mimeType": "image/png", "buffer": data} for name, data in files.items()]
    )


def drop_files(lab_page, *paths):
    """Dispatch native drag events, which also reach the notebook's own handlers."""
    lab_page.message_input.scroll_into_view_if_needed()
    box, devtools = (
        lab_page.message_input.bounding_box(),
        lab_page.page.context.new_cdp_session(lab_page.page),
    )
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send(
            "Input.dispatchDragEvent", {"type": step, "x": box["x"] + 9, "y": box["y"] + 9, "data": data}
        )


def expect_attached(lab_page, count):
    expect(lab_page.chat.locator(".atlas-tray img")).to_have_count(count)
    expect(lab_page.chat.locator(".atlas-tray [aria-busy]")).to_have_count(0)


def test_pasted_dropped_and_picked_images_reach_the_model(notebook, page, tmp_path):
    lab_page = notebook(IMAGE_CHAT)
    lab_page.run_cell(0)
    lab_page.message_input.fill("What are these?")
    page.evaluate(COPY_IMAGE, list(create_image_bytes((30, 20))))
    lab_page.message_input.press("Control+V")
    expect_attached(lab_page, 1)
    (tmp_path / "photo.jpg").write_bytes(create_rotated_photo())
    (tmp_path / "notes.pdf").write_bytes(b"%PDF-1.7")
    drop_files(lab_page, tmp_path / "photo.jpg", tmp_path / "notes.pdf")
    lab_page.expect_text("notes.pdf was not attached: its type is application/pdf")
    select_files(
        lab_page,
        broken=b"junk",
        large=create_image_bytes((4704, 3000)),
        spare=create_image_bytes(),
        fifth=create_image_bytes(),
    )
    lab_page.expect_text("broken was not attached: it is damaged")
    lab_page.expect_text("fifth was not attached: a message takes up to 4 images")
    lab_page.get_button("Remove spare").click()
    expect(lab_page.message_input).to_have_value("What are these?")
    lab_page.get_button("Send").click()
    lab_page.expect_text("Turn 1 has 3")
    expect_attached(lab_page, 0)
    expect(lab_page.chat.locator(".atlas-thumbnails img")).to_have_count(3)

    lab_page.get_button("Ask again").click()
    lab_page.expect_text("Turn 2 has 3")
    first, second = lab_page.evaluate("seen")
    pasted, photo, large = map(decode_image, first)
    assert (pasted.size, is_upright(photo), large.size, second) == ((30, 20), True, (1568, 1000), first)
    cells = page.evaluate(f"{PANEL}.content.model.toJSON().cells")
    assert [cell["source"] for cell in cells] == [IMAGE_CHAT] and first[0]["data"] not in str(cells)
    assert page.blocked == []


@pytest.mark.parametrize("kernel", ["python3", "ipykernel6"])
def test_four_large_images_reach_a_blocked_cell_with_a_rejection(notebook, kernel):
    lab_page = notebook(COUNTING_CHAT, 'print(chat.ask("Book it", show=False).finish_reason)', kernel=kernel)
    noise = Image.frombytes("RGB", (1000, 1000), random.Random(0).randbytes(3_000_000))
    noise.save(file := io.BytesIO(), "PNG")
    lab_page.run_all()
    lab_page.get_button("Approve").wait_for()
    select_files(lab_page, **dict.fromkeys("abcd", file.getvalue()))
    expect_attached(lab_page, 4)
    lab_page.send_message("One of these instead")
    lab_page.expect_cell_output(1, "STOP")
    expect(lab_page.chat.locator(".atlas-thumbnails img")).to_have_count(4)
    assert lab_page.evaluate(
        "[runs, len(chat.turns), len(chat.model.requests[-1].messages[-1].pictures)]"
    ) == [
        [],
        1,
        4,
    ]
    assert "One of these instead" in lab_page.evaluate("chat.turns[0].tool_calls[0].output")


def test_stop_and_a_send_error_restore_the_attachments(notebook):
    lab_page = notebook(IMAGE_CHAT)
    lab_page.run_cell(0)
    lab_page.send_message("Hold")
    select_files(lab_page, one=create_image_bytes())
    expect_attached(lab_page, 1)
    lab_page.send_message("Next")
    expect(lab_page.chat.locator(".atlas-unsent", has_text="Queued")).to_contain_text("Next (1 image)")
    lab_page.get_button("Stop").click()
    expect_attached(lab_page, 1)
    lab_page.evaluate("chat.conversation.close()")
    lab_page.get_button("Send").click()
    expect(lab_page.chat.locator(".atlas-refusal")).to_contain_text("closed")
    expect_attached(lab_page, 1)
    expect(lab_page.message_input).to_have_value("Next")


def test_dictation_starts_on_a_click_and_only_fills_the_box(notebook, page):
    def emit_transcript(*phrases):
        page.evaluate(
            "(all) => listening.onresult({ results: all.map((transcript) => [{ transcript }]) })", phrases
        )

    page.add_init_script(RECOGNITION)
    lab_page = notebook(IMAGE_CHAT)
    lab_page.run_cell(0)
    lab_page.message_input.fill("Please")
    microphone = lab_page.get_button("Dictate")
    assert "vendor" in microphone.get_attribute("title") and not page.evaluate("window.listening")
    microphone.click()
    emit_transcript("fine")
    emit_transcript("find", " Rome")
    expect(lab_page.message_input).to_have_value("Please find Rome")
    lab_page.message_input.press("Enter")
    lab_page.expect_text("Turn 1 has 0")
    page.wait_for_function("listening === null")

    microphone.click()
    expect(microphone).to_have_attribute("aria-pressed", "true")
    page.evaluate("listening.onerror({ error: 'not-allowed' })")
    lab_page.expect_text("does not allow this page to use the microphone")
    expect(microphone).to_have_attribute("aria-pressed", "false")


def test_without_speech_recognition_there_is_no_microphone(notebook, page):
    page.add_init_script("window.SpeechRecognition = window.webkitSpeechRecognition = undefined")
    lab_page = notebook(IMAGE_CHAT)
    lab_page.run_cell(0)
    expect(lab_page.get_button("Attach images")).to_be_visible()
    expect(lab_page.get_button("Dictate")).to_have_count(0)
