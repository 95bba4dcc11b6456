"""axe-core audits of every Atlas view, in JupyterLab's light and dark themes."""

import nbformat
import pytest
from playwright.sync_api import expect
from support.paths import ROOT
from support.remote import (
    create_call_events,
    create_event,
    create_interrupt_outcome,
    create_run,
    create_run_started,
    create_text_events,
    run_remote_server,
)

pytestmark = pytest.mark.timeout(400)

AXE = (ROOT / "js/node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")
FIND_SERIOUS_VIOLATIONS = """async (root) => {
    // JupyterLab's body has no height, from which axe concludes that no text can be seen.
    document.body.style.minHeight = "100vh";
    const { violations, passes } = await axe.run(root, { iframes: false, preload: false });
    if (!passes.some(({ id }) => id === "color-contrast")) return ["axe judged the contrast of no text"];
    return violations.flatMap(({ id, nodes }) => nodes
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ html, failureSummary }) => `${id}: ${html.slice(0, 150)} ${failureSummary}`));
}"""

EVERY_CARD = r'''
import threading
from atlas_widgets import Agent, AtlasChat, ToolContext, tool
from atlas_widgets.models import Thought
from atlas_widgets.testing import ScriptedModel, call
go_on = threading.Event()

def rooms(city: str):
    return [{"room": "Garden", "price": 120}, {"room": "Attic", "price": 45}]

def broken():
    raise ValueError("No such hotel")

def slow(ctx: ToolContext):
    ctx.progress(0.4, "Reading")
    go_on.wait(120)

@tool(requires_approval=True)
def book(city: str, nights: int):
    return "Booked"

markdown = """## Prices
See [the list](https://example.org), `rate` and $x^2$.
> Out of season

- [x] Packed
- [ ] Paid

| Room | Price |
|---|--:|
| Garden | 120 |

$$\\sum_{n=1}^{3} n = 6$$

```python
def total(nights: int) -> str:  # in euros, and on a line that is long enough to scroll sideways in any chat
    return f"{nights * 120}" if nights is not None else "none"
```"""
booking = call("book", city="Rome", nights=3)
script = [
    [Thought("Hm"), markdown],
    [call("rooms", city="Rome"), call("broken"), booking],
    [call("slow"), booking],
    RuntimeError("Out of tea"),
]
agent = Agent("Concierge", tools=[rooms, broken, slow, book])
chat = AtlasChat(agent, model=ScriptedModel(script), height=1300)
chat'''


class Audit:
    """Collects accessibility violations, so that one run reports all of them."""

    def __init__(self, lab_page, theme):
        self.lab_page, self.violations = lab_page, []
        lab_page.execute_command("apputils:change-theme", theme=f"JupyterLab {theme}")
        expect(lab_page.page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
        expect(lab_page.page.locator("#jupyterlab-splash")).to_have_count(0)

    def __call__(self, label, root=None):
        root = root or self.lab_page.chat
        root.scroll_into_view_if_needed()
        if not root.evaluate("() => 'axe' in window"):
            root.evaluate(f"() => {{ {AXE}\n}}")
        self.violations += [f"{label}: {violation}" for violation in root.evaluate(FIND_SERIOUS_VIOLATIONS)]


@pytest.fixture(params=["Dark", "Light"])
def open_audited(request, notebook, page):
    """A factory of (notebook, `Audit`) pairs. The viewport is tall, as axe skips off-screen elements."""
    page.set_viewport_size({"width": 1400, "height": 1600})

    def start(*cells):
        lab_page = notebook(*cells)
        return lab_page, Audit(lab_page, request.param)

    return start


def test_cards_panels_and_records(open_audited):
    lab_page, audit = open_audited(EVERY_CARD)
    lab_page.run_cell(0)
    lab_page.expect_text("Send a message to begin")
    audit("empty chat")
    lab_page.send_message("Prices?")
    expect(lab_page.chat.locator("math")).to_have_count(2)
    expect(lab_page.chat.locator(".atlas-code-keyword").first).to_be_visible()
    audit("Markdown")

    lab_page.send_message("Book")
    lab_page.expect_text("No such hotel")
    audit("done, failed and waiting")
    lab_page.get_button("Edit").click()
    lab_page.get_button("Say why").click()
    audit("editing")
    lab_page.get_button("Reject").click()
    lab_page.expect_text("40%")
    expect(lab_page.get_button("Approve")).to_be_visible()
    audit("declined and running")
    lab_page.get_button("Stop").click()
    lab_page.expect_text("Still running")
    lab_page.send_message("Again")
    lab_page.expect_text("Out of tea")
    audit("stopped, still running and an error")

    lab_page.chat.get_by_title("Cost meter").click()
    lab_page.expect_text("All time")
    audit("cost meter")
    for drawer, text in [("Tools", "Written in code"), ("Settings", "Tool synthesis"), ("Help", "Step 1")]:
        lab_page.get_button(drawer).click()
        lab_page.expect_text(text)
        audit(drawer)
    lab_page.get_button("Tools").click()
    lab_page.get_button("Load the weather example").click()
    expect(lab_page.chat.locator("output pre")).to_be_visible()
    audit("tool builder")
    lab_page.get_button("Library").click()
    lab_page.get_button("Save this chat").click()
    expect(lab_page.get_button("Replay")).to_be_visible()
    audit("Library")

    record = lab_page.get_cell(0).locator(".atlas-record")
    record.locator("summary").first.click()
    audit("saved record", record)
    assert audit.violations == []


def test_the_trip_its_inspector_and_its_replay(open_audited):
    trip = """
        from atlas_widgets import AtlasChat
        from atlas_widgets.travel import trip_planner
        chat = AtlasChat(trip_planner(delay=0), height=900)
        chat"""
    lab_page, audit = open_audited(trip, "chat.record()")
    lab_page.run_cell(0)
    lab_page.expect_text("Connect a real model")
    audit("sample prompts")
    lab_page.get_button("Plan a weekend in Lisbon, flying from Berlin").click()
    choose = lab_page.chat.get_by_role("button", name="Choose").first
    expect(choose).to_be_visible()
    expect(lab_page.chat.locator(".atlas-skeleton")).to_have_count(0)
    audit("choice")
    choose.click()
    lab_page.expect_text("approving books nothing")
    audit("approval with a preview")
    lab_page.get_button("Approve").click()
    expect(lab_page.chat.locator(".atlas-pin")).to_have_count(7)
    expect(lab_page.get_button("Stop")).to_have_count(0)
    audit("map and plan")

    lab_page.get_button("Inspector").click()
    inspector = lab_page.chat.get_by_role("region", name="Inspector")
    for tab in ("Waterfall", "Events", "State", "Agents"):
        inspector.get_by_role("tab", name=tab).click()
        if tab != "Agents":
            inspector.locator(".atlas-listing").press("Home")
        audit(tab, inspector)

    lab_page.run_cell(1)
    lab_page.get_cell(1).locator("iframe").scroll_into_view_if_needed()
    audit("player", lab_page.get_cell(1).frame_locator("iframe").locator(".atlas-replay"))
    lab_page.get_cell(1).locator(".atlas-record summary").first.click()
    audit("transcript", lab_page.get_cell(1).locator(".atlas-record"))
    assert audit.violations == []


def test_onboarding_the_gallery_and_a_remote_agent(open_audited):
    cells = nbformat.read(ROOT / "notebooks/gallery.ipynb", 4).cells
    first, *gallery_cells = [cell.source for cell in cells if cell.cell_type == "code"]
    fields = {"name": {"type": "string", "description": "As on the ticket"}, "seats": {"type": "integer"}}
    schema = {"properties": fields | {"cabin": {"enum": ["Economy", "First"]}}, "required": ["name"]}
    with run_remote_server(
        create_run(
            outcome=create_interrupt_outcome(
                {"id": "q", "reason": "booking", "message": "Who?", "responseSchema": schema}
            )
        ),
        create_run(*create_text_events("Thank you")),
        [
            create_run_started(),
            create_event("TEXT_MESSAGE_END", messageId="stray"),
            *create_call_events("pay", call="p"),
            *create_text_events("Paying")[:2],
        ],
    ) as server:
        remote = f"""
            from atlas_widgets.agui import RemoteAgent
            AtlasChat(RemoteAgent({server.url!r}), inspector=True, height=500)"""
        lab_page, audit = open_audited(first.replace('"gallery")', '"gallery"), height=1300'), remote)
        lab_page.run_cell(0)
        expect(lab_page.chat.get_by_label("API key")).to_be_visible()
        audit("onboarding")
        for number, source in enumerate(gallery_cells, 1):
            lab_page.evaluate("chat.load([{'role': 'user', 'content': 'Next'}]) and None")
            card = lab_page.chat.locator(".atlas-shown")
            expect(card).to_have_count(0)
            lab_page.evaluate(f"exec({source!r}, globals())")
            expect(card.locator(".atlas-ui-surface")).to_be_visible()
            expect(card.locator("[aria-busy=true]")).to_have_count(0)
            audit(f"gallery {number}", card)

        lab_page.execute_command("notebook:clear-cell-output")
        lab_page.run_cell(1)
        lab_page.expect_text("No usage yet")
        lab_page.send_message("Book")
        lab_page.get_button("Submit").click()
        lab_page.expect_text("'name' is a required property")
        audit("remote form")
        lab_page.chat.get_by_label("Name", exact=True).fill("Ada")
        lab_page.get_button("Submit").click()
        lab_page.expect_text("Thank you")
        expect(lab_page.get_card("Booking")).not_to_contain_text("{")
        lab_page.send_message("Pay")
        lab_page.expect_text("Outcome unknown")
        lab_page.chat.get_by_text("Violation").click()
        audit("violation")
    assert audit.violations == []
