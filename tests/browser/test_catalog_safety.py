"""Operations may come from a file, so most of these tests bypass Python's validation."""

import pytest
from playwright.sync_api import expect
from support.cards import (
    create_component,
    create_components_update,
    create_data_update,
    create_message,
    create_messages,
)

from atlas_widgets import ui


def create_repeated_components(kind, path="/items", **properties):
    template = {"path": path, "componentId": "item"}
    return create_component("root", "Column", children=template), create_component("item", kind, **properties)


def create_component_chain(length, child_count):
    return [
        create_component(f"c{n}" if n else "root", "Row", children=[f"c{n + 1}"] * child_count)
        for n in range(length)
    ]


def create_format_call(value):
    return {"call": "formatString", "args": {"value": value}}


BROKEN = {
    "cycle": (create_messages(create_component("root", "Card", child="root")), "cycle"),
    "depth": (create_messages(*create_component_chain(500, 1)), "levels deep"),
    "doubling": (create_messages(*create_component_chain(40, 2)), "expands"),
    "unknown type": (create_messages(create_component("root", "constructor")), "not a known component"),
    "bad property": (create_messages(create_component("root", "Tabs", tabs=5)), "cannot be drawn"),
    "repeated charts": (
        create_messages(*create_repeated_components("BarChart", data=[]), data={"items": [0] * 5000}),
        "too much",
    ),
    "repeated text": (
        create_messages(
            *create_repeated_components("Text", text={"path": "/long"}),
            data={"items": [0] * 5000, "long": "a " * 200_000},
        ),
        "too much",
    ),
    "repeated data": (
        create_messages(
            *create_repeated_components("Badge", text={"path": "/items"}), data={"items": [{"n": 1}] * 15_000}
        ),
        "too much",
    ),
    "string that expands itself": (
        create_messages(
            create_component("root", "Text", text=create_format_call({"path": "/a"})),
            data={"a": "${formatString(value: ${/a})}" * 9},
        ),
        "too deeply",
    ),
    "link with no click": (
        create_messages(
            create_component("root", "Text", text={"call": "openUrl", "args": {"url": "https://a.example"}})
        ),
        "not a function",
    ),
    "far index": (
        [*create_messages(create_component("root", "Divider")), create_data_update("/a/999999999", 1)],
        "not an index",
    ),
    "not a message": ([None], "not A2UI"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_surface_gives_an_error_in_its_own_card(cards, case):
    operations, expected = BROKEN[case]
    expect(cards.send(operations).get_by_role("alert")).to_contain_text(expected)
    expect(cards.show(ui.Text("Fine"), "next")).to_have_text("Fine")


def test_a_failed_surface_recovers_after_an_update(cards):
    card = cards.send(BROKEN["bad property"][0])
    expect(card.get_by_role("alert")).to_be_visible()
    cards.send([create_components_update(create_component("root", "Text", text="Mended"))])
    expect(card).to_have_text("Mended")


def test_templates_that_exceed_the_expansion_limit_stop_and_recover(cards):
    card = cards.show(ui.Column(ui.each(ui.state("/a"), ui.Row(ui.each(ui.state("/a"), ui.Text("x"))))))
    cards.set_shared_state({"a": [0]})
    expect(card).to_have_text("x")
    cards.set_shared_state({"a": [0] * 5000})
    expect(card.get_by_role("alert")).to_contain_text("expands")
    cards.set_shared_state({"a": [0, 0]})
    expect(card).to_have_text("xxxx")


def test_a_pattern_that_backtracks_is_stopped_and_the_field_still_works(cards):
    card = cards.send(
        create_messages(create_component("root", "TextField", label="Code", validationRegexp="^(a+)+$"))
    )
    card.get_by_label("Code").fill("a" * 60 + "!")
    expect(card.get_by_role("alert")).to_contain_text("took too long")
    card.get_by_label("Code").fill("aaa")
    expect(card.get_by_role("alert")).to_have_count(0)


def test_paths_reach_no_prototype(cards):
    reader = create_component("root", "Text", text=create_format_call("[${/constructor/name}]"))
    writes = [
        create_data_update("/__proto__/polluted", 1),
        create_data_update("/a/constructor/prototype/polluted", 1),
    ]
    card = cards.send([*create_messages(reader), *writes])
    expect(card.locator("[data-ui=Text]")).to_have_text("[]")
    expect(card.get_by_role("alert")).to_contain_text("__proto__")
    assert cards.page.evaluate("({}).polluted") is None


def test_nothing_is_requested_until_it_is_clicked(cards, request_recorder):
    css = f"url({request_recorder.url}/css)"
    parts = [
        create_component("image", "Image", url={"path": "/url"}, fit=css, weight=css),
        create_component("video", "Video", url=f"{request_recorder.url}/video"),
        create_component("audio", "AudioPlayer", url=f"{request_recorder.url}/audio"),
        create_component("icon", "Icon", name={"svgPath": css}),
        create_component("text", "Text", text=f"![x]({request_recorder.url}/markdown)"),
    ]
    root = create_component("root", "Column", children=[part["id"] for part in parts], align=css)
    create = create_message(
        "createSurface", theme={"primaryColor": css, "iconUrl": f"{request_recorder.url}/logo"}
    )
    card = cards.send(
        [
            create,
            create_components_update(root, *parts),
            create_data_update("/url", f"{request_recorder.url}/image"),
        ]
    )
    for name in ("Load image from", "Play video", "Play audio"):
        card.locator(".atlas-ui-media").get_by_role("button", name=name).click()
    expect(card.get_by_role("button", name="not available")).to_have_count(3)
    # A click allows only the current URL; a changed URL needs another click.
    cards.send([create_data_update("/url", f"{request_recorder.url}/other")])
    expect(card.locator("[data-ui=Image]").get_by_role("button", name="Load image")).to_be_visible()
    assert set(request_recorder.paths) == {"/image", "/video", "/audio"}


def test_a_relative_image_address_is_not_offered(cards):
    expect(cards.show(ui.Image("/api/contents")).get_by_role("button")).to_be_disabled()


def test_only_web_and_mail_links_open(cards):
    cards.page.evaluate("() => { window.opened = []; window.open = (url) => opened.push(String(url)) }")
    urls = [
        "https://a.example/${/page}",
        "mailto:ada@a.example",
        "javascript:void 0",
        "/lab",
        "data:text/html,x",
    ]
    card = cards.show(
        ui.Surface(ui.Row(ui.Button("Go", action=ui.open_url(url)) for url in urls), {"page": 2})
    )
    for button in card.get_by_role("button").all():
        button.click()
    expect(card.get_by_role("alert")).to_have_count(3)
    assert cards.page.evaluate("opened") == ["https://a.example/2", "mailto:ada@a.example"]
    assert cards.wait_for_actions() == []
