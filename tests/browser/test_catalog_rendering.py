import json
import re

import pytest
from playwright.sync_api import expect
from support.cards import (
    create_component,
    create_components_update,
    create_data_update,
    create_message,
    create_messages,
)
from support.paths import ROOT, SHARED_DATA, needs_shared_data
from support.showcase import FARES, SALES, SHOWCASE

from atlas_widgets import ui

GET_PIXELS = "canvas => canvas.toDataURL()"


def expect_fully_rendered(card):
    expect(card.locator("[data-ui]").first).to_be_visible()
    expect(card.locator("[role=alert], [aria-busy=true]")).to_have_count(0)
    assert card.evaluate("card => card.scrollWidth <= card.clientWidth")


def expect_examples_rendered(cards, paths):
    for number, path in enumerate(paths):
        card = cards.show(json.loads(path.read_text())["messages"], f"card{number}", width=380)
        expect_fully_rendered(card)
        expect(card).not_to_contain_text(re.compile(r"undefined|NaN|\$\{|\[object"))


@needs_shared_data
def test_the_specifications_examples_are_drawn_in_a_narrow_card(cards):
    paths = sorted((SHARED_DATA / "a2ui").glob("*.json"))
    assert paths
    expect_examples_rendered(cards, paths)


def test_the_examples_that_come_with_the_web_library_are_drawn_too(cards):
    catalogs = ROOT / "js/node_modules/@a2ui/web_core/src/v0_9/schemas/catalogs"
    not_in_the_basic_catalog = {"native-grid", "6_capitalized_text"}
    paths = [path for path in catalogs.glob("*/examples/*.json") if path.stem not in not_in_the_basic_catalog]
    assert len(paths) > 40
    expect_examples_rendered(cards, paths)


def test_every_component_fits_a_narrow_card(cards):
    for name, surface in SHOWCASE.items():
        expect_fully_rendered(cards.show(surface, name, width=380))


def test_only_text_is_markdown(cards):
    markup = "**a** <b>b</b>"
    plain = [ui.PlainText, ui.Heading, ui.Overline, ui.Badge, ui.Callout]
    card = cards.show(
        ui.Column(ui.Text("**bold**"), [kind(markup) for kind in plain], ui.BulletList([markup]))
    )
    expect(card.locator("strong, b")).to_have_text(["bold"])
    expect(card.get_by_text(markup)).to_have_count(6)


def test_functions_give_their_values(cards):
    n, word = ui.bind("/n"), ui.bind("/word")
    cases = [
        (ui.format_number(n, decimals=1), "1,234.5"),
        (ui.format_number(n, grouping=False), "1234.5"),
        (ui.format_number(ui.bind("/missing")), ""),
        (ui.format_currency(n, "EUR"), "€1,234.50"),
        (ui.format_date("2027-01-01", "EEE d MMM YYYY"), "Fri 1 Jan 2027"),
        (ui.format_date("2027-03-05T14:30", "'Day' d 'at' h:mm a"), "Day 5 at 2:30 PM"),
        (ui.pluralize(1, one="stop", other="stops"), "stop"),
        (ui.pluralize(0, zero="none", other="stops"), "none"),
        (ui.format_string(r"${/word} \${x} ${formatNumber(value: ${/n}, decimals: 2)}"), "hi ${x} 1,234.50"),
        (ui.and_(ui.required(word), ui.length(word, min=2), ui.numeric("7", max=7)), "true"),
        (ui.or_(ui.required([]), ui.email("a@b"), ui.numeric("", min=0), ui.length(word, max=1)), "false"),
        (ui.not_(ui.email("ada@example.org")), "false"),
        (ui.regex(word, r"^(?=h)\p{L}+$"), "true"),
    ]
    card = cards.show(
        ui.Surface(ui.Column(ui.PlainText(call) for call, _ in cases), {"n": 1234.5, "word": "hi"})
    )
    expect(card.locator("[data-ui=PlainText]")).to_have_text([text for _, text in cases])


def test_nested_templates_follow_the_data(cards):
    line = ui.PlainText(ui.format_string("${name} in ${/city}"))
    days = ui.List(ui.each("/days", ui.Row(ui.each("stops", line))))
    card = cards.show(ui.Surface(days, {"city": "Porto", "days": [{"stops": [{"name": "A"}]}]}))
    cards.send([create_data_update("/days/1/stops/0/name", "B"), create_data_update("/city", "Faro")])
    expect(card.locator("[data-ui=PlainText]")).to_have_text(["A in Faro", "B in Faro"])


def test_missing_components_show_placeholders_and_a_deleted_surface_is_removed(cards):
    card = cards.send(create_messages(create_component("first", "Text", text="One")))
    expect(card.get_by_label("Loading")).to_be_visible()
    expect(card).to_have_text("")
    cards.send([create_components_update(create_component("root", "Column", children=["first", "second"]))])
    expect(card).to_have_text("One")
    expect(card.get_by_label("Loading")).to_be_visible()
    cards.send([create_components_update(create_component("second", "Badge", text="Two"))])
    expect_fully_rendered(card)
    cards.send([create_message("deleteSurface")])
    expect(card).to_have_text("")


def test_a_data_update_redraws_only_what_reads_it(cards):
    lines = ui.Column(ui.PlainText(ui.bind(f"/lines/{n}")) for n in range(2000))
    card = cards.show(ui.Surface(ui.Column(ui.TextField("Name"), lines), {"lines": ["old"] * 2000}))
    card.get_by_label("Name").fill("Ada")
    before = cards.page.evaluate("harness.draws")
    for n in range(30):
        cards.send([create_data_update(f"/lines/{n}", "new")])
    expect(card.get_by_text("new")).to_have_count(30)
    assert cards.page.evaluate("harness.draws") - before < 30 * 10
    expect(card.get_by_label("Name")).to_have_value("Ada")


def test_shared_state_is_live_and_read_only_unless_the_surface_has_its_own(cards):
    field = ui.TextField("City", value=ui.state("/city"))
    shared = cards.show(field).get_by_label("City")
    private = cards.show(ui.Surface(field, {"state": {"city": "Own"}}), "private").get_by_label("City")
    for city in ("Porto", "Faro"):
        cards.set_shared_state({"city": city})
        expect(shared).to_have_value(city)
    expect(shared).to_be_disabled()
    expect(private).to_have_value("Own")
    expect(private).to_be_enabled()


def test_tabs_and_sorting_work_when_read_only(cards):
    card = cards.show(ui.Tabs(ui.Tab("About", "Words"), ui.Tab("Fares", ui.DataTable(FARES))), readonly=True)
    card.get_by_role("tab", name="About").press("ArrowRight")
    carriers = card.locator("td:first-child")
    for column, order in [
        ("Fare", ["Azul", "Northwind", "Meridian"]),
        ("Stops", ["Northwind", "Azul", "Meridian"]),
        ("Stops", ["Azul", "Northwind", "Meridian"]),
    ]:
        card.get_by_role("button", name=column).click()
        expect(carriers).to_have_text(order)


def test_a_long_table_sorts_all_of_its_rows_and_shows_some(cards):
    card = cards.show(ui.DataTable([{"n": n} for n in range(5000)]))
    card.get_by_role("button", name="n", exact=True).dblclick()
    expect(card.locator("td").first).to_have_text("4999")
    card.get_by_role("button", name="Show more").click()
    expect(card).to_contain_text("250 of 5,000 rows")


def test_a_chart_has_a_text_alternative_and_follows_data_pointer_and_theme(cards):
    chart = ui.BarChart(ui.bind("/rows"), x="month", y="online", title="Sales")
    card = cards.show(ui.Surface(chart, {"rows": SALES}))
    expect_fully_rendered(card)
    expect(card.get_by_role("img")).to_have_accessible_name(
        "Bar chart: Sales. online: 5 values from 1,200 (Jan) to 2,900 (May)."
    )
    canvas = card.locator("canvas")
    for change in (
        lambda: cards.send([create_data_update("/rows/0/online", 5000)]),
        lambda: cards.page.evaluate("document.querySelector('.atlas').classList.add('atlas-dark')"),
        canvas.hover,
    ):
        before = canvas.evaluate(GET_PIXELS)
        change()
        cards.page.wait_for_function(
            f"before => ({GET_PIXELS})(document.querySelector('canvas')) !== before", arg=before
        )
    card.get_by_text("Data").click()
    expect(card.get_by_role("cell", name="5000")).to_be_visible()


def test_the_chart_library_is_loaded_only_for_a_chart(cards):
    expect_fully_rendered(cards.show(SHOWCASE["figures"]))
    assert not cards.page.evaluate("performance.getEntries().some(({name}) => name.endsWith('charts.js'))")


@pytest.mark.parametrize(
    "trigger", [ui.Button("Open", action="open"), ui.Badge("Open")], ids=["button", "badge"]
)
def test_a_dialog_stays_in_its_card_and_sends_nothing(cards, trigger):
    card = cards.show(ui.Modal(trigger, ui.Column(*["A line"] * 8)))
    opener = card.get_by_role("button", name="Open")
    opener.click()
    inner, outer = card.get_by_role("dialog").bounding_box(), card.bounding_box()
    for start, size in (("x", "width"), ("y", "height")):
        assert outer[start] <= inner[start] <= inner[start] + inner[size] <= outer[start] + outer[size]
    cards.page.keyboard.press("Escape")
    expect(card.get_by_role("dialog")).to_have_count(0)
    expect(opener).to_be_focused()
    assert cards.wait_for_actions() == []
