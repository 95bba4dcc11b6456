"""Remote agents in JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect
from support.paths import ROOT
from support.pydantic_agent import run_pydantic_server
from support.remote import (
    create_event,
    create_interrupt_outcome,
    create_run,
    create_run_started,
    create_text_events,
    run_remote_server,
)


def create_remote_chat_cell(url):
    return f"""
    from atlas_widgets import AtlasChat
    from atlas_widgets.agui import RemoteAgent
    chat = AtlasChat(RemoteAgent({url!r}), inspector=True)
    chat"""


def test_a_pydantic_ai_agent_is_approved_edited_and_rejected(notebook):
    with run_pydantic_server() as (url, refunds):
        lab_page = notebook(create_remote_chat_cell(url))

        def request_refund():
            lab_page.run_cell(0)
            lab_page.expect_text("No usage yet")
            lab_page.send_message("Refund it")
            expect(lab_page.get_button("Approve")).to_be_visible()

        request_refund()
        lab_page.get_button("Approve").dblclick()
        lab_page.expect_text('"Refunded 0"')
        request_refund()
        lab_page.get_button("Edit").click()
        lab_page.chat.get_by_label("Amount").fill("seven")
        lab_page.get_button("Approve").click()
        lab_page.expect_text("'seven' is not of type 'number'")
        lab_page.chat.get_by_label("Amount").fill("7.5")
        lab_page.get_button("Approve").click()
        lab_page.expect_text('"Refunded 7.5"')
        request_refund()
        lab_page.send_message("Out of warranty")
        expect(lab_page.get_card("Refund")).to_contain_text("Declined")
        assert refunds == [(0, 0), (0, 7.5)]


def test_forms_surfaces_violations_and_a_truncated_stream(notebook):
    schema = {
        "properties": {"name": {"type": "string"}, "seats": {"type": "integer", "default": 2}},
        "required": ["name"],
    }
    components = [
        {
            "id": "root",
            "component": "Button",
            "child": "t",
            "action": {"event": {"name": "buy", "context": {"n": 2}}},
        },
        {"id": "t", "component": "Text", "text": "Buy"},
    ]
    catalog = "https://a2ui.org/specification/v0_9/basic_catalog.json"
    operations = [
        {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": catalog}},
        {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": components}},
    ]
    surface = {"messageId": "a", "activityType": "a2ui-surface", "content": {"a2ui_operations": operations}}
    plan = {"messageId": "p", "activityType": "PLAN", "content": {"steps": [{"step": "Find seats"}]}}
    with run_remote_server(
        create_run(
            outcome=create_interrupt_outcome(
                {"id": "q", "reason": "booking", "message": "Who?", "responseSchema": schema}
            )
        ),
        create_run(create_event("ACTIVITY_SNAPSHOT", **plan), create_event("ACTIVITY_SNAPSHOT", **surface)),
        [
            create_run_started(),
            create_event("TEXT_MESSAGE_END", messageId="stray"),
            create_event("FUTURE"),
            *create_text_events("Buying")[:2],
        ],
    ) as server:
        lab_page = notebook(create_remote_chat_cell(server.url))
        lab_page.run_cell(0)
        lab_page.send_message("Book")
        lab_page.get_button("Submit").click()
        lab_page.expect_text("'name' is a required property")
        lab_page.chat.get_by_label("Name", exact=True).fill("Ada")
        lab_page.get_button("Submit").click()
        expect(lab_page.chat.get_by_role("cell", name="Find seats")).to_be_visible()
        lab_page.get_button("Buy").click()
        lab_page.expect_text("was cut off before its run ended")
    assert server.inputs[1]["resume"][0]["payload"] == {"name": "Ada", "seats": 2}
    action = {"name": "buy", "surfaceId": "s", "sourceComponentId": "root", "context": {"n": 2}}
    assert server.inputs[2]["forwardedProps"] == {"a2uiAction": {"userAction": action}}
    inspector = lab_page.chat.get_by_role("region", name="Inspector")
    expect(inspector).to_contain_text("FUTURE")
    inspector.get_by_text("Violation").click()
    expect(inspector).to_contain_text('"messageId": "stray"')


@pytest.mark.timeout(240)
def test_the_workbench(notebook):
    cells = nbformat.read(ROOT / "notebooks/workbench.ipynb", 4).cells
    lab_page = notebook(*[cell.source for cell in cells if cell.cell_type == "code"])
    research, dashboard, payments = (lab_page.get_cell(index).locator(".atlas-chat") for index in (1, 2, 3))
    lab_page.run_cell(0)
    lab_page.run_cell(1)
    expect(research).to_contain_text("serrated feathers")
    assert len(lab_page.evaluate("research.state['sources']")) == 2
    lab_page.run_cell(2)
    expect(dashboard.get_by_role("progressbar", name="Tasks done")).to_have_attribute("aria-valuenow", "75")
    expect(dashboard).not_to_contain_text("surfaceId")
    lab_page.run_cell(3)
    payments.get_by_role("button", name="Approve", exact=True).click()
    expect(payments).to_contain_text("The invoice is settled.")
    assert lab_page.evaluate("payments.state") == {"payment": {"payee": "Heron Print Shop", "amount": 480}}
    payments.get_by_role("tab", name="State").click()
    expect(payments.get_by_role("tree")).to_contain_text("payment")
