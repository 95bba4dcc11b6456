import pytest
from playwright.sync_api import expect
from support.cards import (
    create_component,
    create_components_update,
    create_data_update,
    create_messages,
)

from atlas_widgets import ui
from atlas_widgets.ui.compiler import compile_surface

FORM = ui.Surface(
    ui.Column(
        ui.TextField("Name", value=ui.bind("/name")),
        ui.TextField("Password", value=ui.bind("/login/password"), variant="obscured"),
        ui.TextField("Note", id="note"),
        ui.CheckBox("Receipt", value=ui.bind("/receipt")),
        ui.ChoicePicker("Room", options=["Single", "Double"], value=ui.bind("/room")),
        ui.ChoicePicker(
            options=["Tea", "Parking"],
            value=ui.bind("/extras"),
            variant="multipleSelection",
            display_style="chips",
        ),
        ui.Slider("Nights", value=ui.bind("/nights"), min=1, max=9),
        ui.DateTimeInput("Arrival", value=ui.bind("/at"), enable_date=True, enable_time=True),
        ui.PlainText(ui.format_string("${/status} ${/name}")),
        ui.Button(
            "Book", action="book", context={"who": ui.bind("/name"), "gone": ui.bind("/no")}, id="book"
        ),
        ui.Button("Later", action="later"),
    ),
    data={"status": "Draft", "room": ["Single"], "nights": 2},
)


def submit_form(card):
    for label, value in {"Name": "Ada", "Password": "hunter22", "Note": "Quiet", "Nights": "4"}.items():
        card.get_by_label(label).fill(value)
    card.get_by_label("Arrival").fill("2027-03-05T14:30")
    for label in ("Receipt", "Double", "Tea", "Parking"):
        card.get_by_label(label).check()
    expect(card).to_contain_text("Draft Ada")
    card.get_by_role("button", name="Book").dblclick()


def expect_submitted(card):
    expect(card.get_by_role("button", pressed=True)).to_have_text("Book")
    expect(card.locator("input:enabled, button:enabled")).to_have_count(0)
    expect(card.get_by_label("Name")).to_have_value("Ada")
    expect(card.get_by_label("Note")).to_have_value("Quiet")
    expect(card.get_by_label("Double")).to_be_checked()


def test_a_form_sends_its_values_once_without_the_obscured_one(cards):
    card = cards.show(FORM)
    submit_form(card)
    expect_submitted(card)
    data = {"status": "Draft", "name": "Ada", "login": {}, "_unbound": {"note": "Quiet"}, "receipt": True}
    data |= {"room": ["Double"], "extras": ["Tea", "Parking"], "nights": 4, "at": "2027-03-05T14:30"}
    context = {"who": "Ada", "gone": None}
    assert cards.wait_for_actions(1) == [
        {"name": "book", "surfaceId": "s", "sourceComponentId": "book", "context": context, "data": data}
    ]


def test_an_answer_is_restored_without_undoing_later_updates(cards):
    submit_form(cards.show(FORM))
    operations = [*compile_surface(FORM, "s").operations, create_data_update("/status", "Booked")]
    reloaded = cards.send(operations, "reloaded", answered=cards.wait_for_actions(1)[0])
    expect_submitted(reloaded)
    expect(reloaded).to_contain_text("Booked Ada")


def test_a_password_stays_out_of_the_data_after_its_field_is_replaced(cards):
    field = ui.TextField("Password", value=ui.bind("/secret"), variant="obscured", id="field")
    card = cards.show(ui.Column(field, ui.Button("Go", action="go")))
    card.get_by_label("Password").fill("hunter22")
    cards.send([create_components_update(create_component("field", "Divider"))])
    card.get_by_role("button").click()
    assert cards.wait_for_actions(1)[0]["data"] == {}


def test_only_the_pressed_copy_of_a_template_is_marked(cards):
    button = ui.Button(ui.Text(ui.bind("name")), action="pick", context={"name": ui.bind("name")})
    surface = ui.Surface(ui.Row(ui.each("/items", button)), {"items": [{"name": "A"}, {"name": "B"}]})
    card = cards.show(surface)
    card.get_by_role("button", name="B").click()
    second = cards.show(surface, "second", answered=cards.wait_for_actions(1)[0])
    for view in (card, second):
        expect(view.get_by_role("button", pressed=True)).to_have_text(["B"])


def test_a_chip_sends_its_value(cards):
    chips = ui.ChoiceChips(["Cheaper", ui.Option("Nearer", "near")], action="steer", context={"day": 2})
    cards.show(chips).get_by_role("button", name="Nearer").click()
    (action,) = cards.wait_for_actions(1)
    assert action["context"] == {"day": 2, "value": "near"}
    expect(cards.show(chips, "second", answered=action).get_by_role("button", pressed=True)).to_have_text(
        "Nearer"
    )


def test_reusable_and_read_only_surfaces(cards):
    button = ui.Button("Again", action="again")
    reusable = cards.show(ui.Surface(button, reusable=True)).get_by_role("button")
    reusable.click()
    cards.send(answered=cards.wait_for_actions(1)[0])
    reusable.click()
    assert len(cards.wait_for_actions(2)) == 2
    expect(cards.show(button, "replay", readonly=True).get_by_role("button")).to_be_disabled()


def test_the_focus_stays_in_a_submitted_card(cards):
    card = cards.show(ui.Button("Go", action="go"))
    card.get_by_role("button").press("Enter")
    expect(card.locator(".atlas-ui")).to_be_focused()


def test_checks_show_a_field_error_and_disable_a_button(cards):
    code = ui.bind("/code")
    checks = [ui.Check(ui.regex(code, r"^\d{4}$"), "Four digits")]
    card = cards.show(
        ui.Column(
            ui.TextField("Code", value=code, checks=checks), ui.Button("Go", action="go", checks=checks)
        )
    )
    expect(card.get_by_role("button")).to_be_disabled()
    expect(card.get_by_role("alert")).to_have_count(0)
    card.get_by_label("Code").fill("12")
    expect(card.get_by_role("alert")).to_have_text("Four digits")
    card.get_by_label("Code").fill("1234")
    expect(card.get_by_role("button")).to_be_enabled()
    # Click before the pattern has been evaluated on the latest text.
    card.evaluate("""card => {
        Object.assign(card.querySelector("input"), { value: "12345" }).dispatchEvent(new Event("input"));
        card.querySelector("button").click();
    }""")
    expect(card.get_by_role("button")).to_be_disabled()
    card.get_by_label("Code").fill("4321")
    card.get_by_role("button").click()
    assert [action["data"] for action in cards.wait_for_actions(1)] == [{"code": "4321"}]


def test_a_generated_button_is_distinct_from_an_approval_button(cards):
    card = cards.show(ui.Row(ui.Button("Approve", action="a", variant="primary"), ui.ChoiceChips(["Reject"])))
    for name in ("Approve", "Reject"):
        button = card.get_by_role("button", name=name)
        expect(button).to_have_accessible_name(f"{name} (card button)")
        expect(button).to_have_accessible_description("Part of a card. It cannot approve a tool call.")
        expect(button).to_have_css("border-radius", "16px")
    expect(card.locator(".atlas-button")).to_have_count(0)


class Stars(ui.CustomComponent):
    module = """export default function draw(element, { count }, { emit }) {
      if (count < 0) throw new Error("No stars");
      const button = element.appendChild(document.createElement("button"));
      button.textContent = "*".repeat(count);
      button.onclick = () => emit("rate", { count });
      return () => { window.cleanedUp = count; };
    }"""
    count: ui.Num


def test_a_users_component_draws_follows_data_and_emits(cards):
    card = cards.show(ui.Surface(Stars(count=ui.bind("/n")), {"n": 2}))
    expect(card).to_have_text("**")
    cards.send([create_data_update("/n", 3)])
    expect(card).to_have_text("***")
    assert cards.page.evaluate("cleanedUp") == 2
    card.get_by_role("button").click()
    expect(card.get_by_role("button")).to_be_disabled()
    assert [(action["name"], action["context"]) for action in cards.wait_for_actions(1)] == [
        ("rate", {"count": 3})
    ]


@pytest.mark.parametrize("source", [Stars.module, "export default (", "export const other = 1"])
def test_a_failing_custom_module_affects_only_its_own_component(cards, source):
    operations = create_messages(
        create_component("root", "Row", children=["stars", "rest"]),
        create_component("stars", "Stars", count=-1),
        create_component("rest", "Text", text="The rest"),
    )
    card = cards.send(operations, modules={"Stars": source})
    expect(card.get_by_role("alert")).to_contain_text("Stars failed")
    expect(card.get_by_text("The rest")).to_be_visible()
