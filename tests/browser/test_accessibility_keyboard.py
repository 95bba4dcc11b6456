"""Keyboard navigation, screen reader announcements and reduced motion in JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect
from support.lab import COUNTING_CHAT, create_reply_cell
from support.paths import ROOT

GET_FOCUS_STATE = """() => {
    const held = document.activeElement;
    const isShown = held.matches(".atlas-composer textarea")
        ? getComputedStyle(held.closest(".atlas-composer-box")).boxShadow !== "none"
        : getComputedStyle(held).outlineStyle !== "none";
    return { isOurs: !!held.closest(".atlas-chat"), isShown, html: held.outerHTML.slice(0, 120) };
}"""
RECORD_ANNOUNCEMENTS = """() => {
    window.heard = [];
    const live = "[aria-live], [role=status], [role=alert], [role=log], output";
    new MutationObserver((changes) => {
        for (const { target, addedNodes, type } of changes) {
            const region = (target.closest ? target : target.parentElement)?.closest(live);
            if (!region?.closest(".atlas, .atlas-announcements") || region.ariaLive === "off") continue;
            for (const node of type === "childList" ? addedNodes : [target]) heard.push(node.textContent);
        }
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
}"""
RECORD_ANIMATIONS = """() => {
    window.moved = new Set();
    const note = ({ target, type }) => {
        if (target.closest(".atlas :not(canvas)")) moved.add(`${type} ${target.className}`);
    };
    for (const type of ["animationstart", "transitionrun"]) addEventListener(type, note, true);
    new MutationObserver(() => document.querySelector(".leaflet-pan-anim") && moved.add("pan"))
        .observe(document.body, { subtree: true, attributeFilter: ["class"] });
}"""


class Keyboard:
    """After every key, the focus must be in the chat and visible."""

    def __init__(self, lab_page):
        self.lab_page = lab_page

    def assert_focus_visible(self):
        def get_focus_state():
            return self.lab_page.page.evaluate(GET_FOCUS_STATE)

        self.lab_page.wait_until(
            lambda: get_focus_state()["isOurs"] and get_focus_state()["isShown"], get_focus_state
        )

    def press(self, key):
        self.lab_page.page.keyboard.press(key)
        self.assert_focus_visible()

    def focus_control(self, control, key="Tab"):
        expect(control).to_be_enabled()
        for _ in range(80):
            if control.evaluate("(control) => control === document.activeElement"):
                return
            self.press(key)
        raise AssertionError(f"{key} never reached {control}")

    def activate_control(self, control, key="Tab"):
        self.focus_control(control, key)
        self.press("Enter")


@pytest.mark.timeout(400)
def test_the_tour_by_keyboard_with_reduced_motion(notebook, page):
    cells = nbformat.read(ROOT / "notebooks/tour.ipynb", 4).cells
    page.emulate_media(reduced_motion="reduce")
    lab_page = notebook(next(cell.source for cell in cells if cell.cell_type == "code"))
    page.evaluate(RECORD_ANIMATIONS)
    lab_page.run_cell(0)
    lab_page.expect_text("Demo model")
    lab_page.wait_until(lambda: page.keyboard.press("Tab") or page.evaluate(GET_FOCUS_STATE)["isOurs"])
    keyboard = Keyboard(lab_page)

    keyboard.activate_control(lab_page.get_button("Plan a weekend in Lisbon, flying from Berlin"))
    keyboard.activate_control(lab_page.chat.get_by_role("button", name="Choose").nth(1))
    expect(lab_page.get_button("Approve")).to_be_visible()
    keyboard.press("Enter")  # a repeated Enter must not approve the next card
    keyboard.activate_control(lab_page.get_button("Edit"))
    expect(lab_page.get_card("Book flight").get_by_role("textbox").first).to_be_focused()
    keyboard.focus_control(lab_page.chat.get_by_label("Passengers"))
    keyboard.press("Control+a")
    keyboard.press("2")
    keyboard.activate_control(lab_page.get_button("Approve"))
    expect(lab_page.get_card("Book flight")).to_contain_text("2 passengers")
    expect(lab_page.get_card("Book flight")).to_be_focused()
    pins = lab_page.chat.locator(".atlas-pin")
    expect(pins).to_have_count(7)
    expect(lab_page.get_button("Stop")).to_have_count(0)

    stops = lab_page.chat.get_by_title("Show on the map")
    for index in (3, 4):  # the second keeps the zoom, so it pans
        keyboard.activate_control(stops.nth(index))
        expect(pins.nth(index)).to_be_in_viewport()
    keyboard.activate_control(lab_page.chat.get_by_role("button", name="Remove").nth(5))
    expect(pins).to_have_count(6)
    keyboard.assert_focus_visible()
    keyboard.focus_control(lab_page.chat.locator(".leaflet-container"))
    keyboard.press("ArrowLeft")
    keyboard.activate_control(lab_page.get_button("Show the whole trip"))

    keyboard.activate_control(lab_page.get_button("Help"), "Shift+Tab")
    keyboard.activate_control(lab_page.get_button("Next"))
    keyboard.activate_control(lab_page.get_button("Back"), "Shift+Tab")  # this disables the Back button
    for step in range(2, 7):
        keyboard.activate_control(lab_page.get_button("Next"))
        lab_page.expect_text(f"Step {step} of 6")
    keyboard.activate_control(lab_page.get_button("Settings"), "Shift+Tab")
    keyboard.focus_control(lab_page.chat.get_by_role("radio", name="Off"))
    keyboard.activate_control(lab_page.get_button("Library"), "Shift+Tab")
    for name in ("Save this chat", "Replay", "Back to the list", "Delete", "Delete for good"):
        keyboard.activate_control(lab_page.get_button(name))
    lab_page.expect_text("Nothing is saved yet")
    keyboard.activate_control(lab_page.get_button("Tools"), "Shift+Tab")
    for name in ("New tool", "Cancel"):
        keyboard.activate_control(lab_page.get_button(name))
    expect(lab_page.get_button("New tool")).to_be_focused()
    keyboard.activate_control(lab_page.get_button("Tools"), "Shift+Tab")
    keyboard.activate_control(lab_page.get_button("Inspector"), "Shift+Tab")
    keyboard.focus_control(lab_page.chat.get_by_role("tab", name="Waterfall"))
    keyboard.press("ArrowRight")
    keyboard.activate_control(lab_page.chat.get_by_role("listbox", name="Events"))
    keyboard.activate_control(lab_page.get_button("Close details"))
    assert page.evaluate("[...moved]") == []

    page.emulate_media(reduced_motion="no-preference")
    lab_page.chat.locator(".leaflet-container").press("ArrowRight")
    page.wait_for_function("moved.has('pan')")


def test_interrupts_and_turn_ends_are_announced_once_and_tokens_never(notebook, page):
    streaming = create_reply_cell("""
        for number in range(60):
            yield f"word{number} "
            await asyncio.sleep(0.02)
    """)
    lab_page = notebook(COUNTING_CHAT, "chat", streaming)
    lab_page.run_all()
    expect(page.locator(".atlas-chat")).to_have_count(3)
    page.evaluate(RECORD_ANNOUNCEMENTS)

    def expect_announcements(*lines):
        lab_page.wait_until(lambda: len(page.evaluate("heard")) >= len(lines))
        assert page.evaluate("heard.splice(0)") == list(lines)

    keyboard = Keyboard(lab_page)
    for decision in ("Approve", "Reject"):
        lab_page.message_input.fill("Rome")
        keyboard.activate_control(lab_page.get_button("Send"))
        expect(lab_page.message_input).to_be_focused()
        expect_announcements("Waiting for your decision: Book.")
        keyboard.activate_control(lab_page.get_button(decision), "Shift+Tab")
        expect_announcements("Concierge has replied.")
    lab_page.send_message("Rome")
    expect_announcements("Waiting for your decision: Book.")
    keyboard.activate_control(lab_page.get_button("Stop"))
    expect_announcements("Concierge: Stopped.")
    expect(lab_page.message_input).to_be_focused()

    echo = page.locator(".atlas-chat").last
    echo.get_by_role("textbox", name="Message").fill("Count")
    page.keyboard.press("Enter")
    expect(echo).to_contain_text("word59")
    expect_announcements("Echo has replied.")
