import datetime
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pandas as pd
import pytest
from a2ui.core.basic_catalog import BasicCatalog
from a2ui.core.processing import MessageProcessor, MessageProcessorOptions
from a2ui.core.validation import STRICT_VALIDATION
from support.cards import create_data_update
from support.showcase import SHOWCASE

from atlas_widgets import ui
from atlas_widgets.errors import ValidationError
from atlas_widgets.ui.compiler import compile_surface
from atlas_widgets.ui.components.component import CATALOG, Id, is_built_in
from atlas_widgets.ui.components.functions import FUNCTIONS
from atlas_widgets.ui.describe import describe_catalog


def get_components(source):
    return compile_surface(source, "s").operations[1]["updateComponents"]["components"]


def test_a_tree_becomes_a_flat_list():
    tree = ui.Column(ui.Heading("Hi", id="title"), None, [ui.Card("*plain*")], align="center")
    assert get_components(tree) == [
        {"id": "root", "component": "Column", "children": ["title", "Card-2"], "align": "center"},
        {"id": "title", "component": "Heading", "text": "Hi"},
        {"id": "Card-2", "component": "Card", "child": "PlainText-3"},
        {"id": "PlainText-3", "component": "PlainText", "text": "*plain*"},
    ]


@pytest.mark.parametrize("container", [ui.Row, ui.Column, ui.List, ui.Stack, ui.Grid, ui.Section])
def test_a_container_may_be_empty(container):
    assert get_components(container())[0]["children"] == []


def test_the_showcase_uses_every_built_in_component():
    used = {part["component"] for surface in SHOWCASE.values() for part in get_components(surface)}
    assert used == set(filter(is_built_in, CATALOG))


@pytest.mark.parametrize("name", SHOWCASE)
def test_builders_pass_the_checks_on_messages(name):
    operations = compile_surface(SHOWCASE[name], "s").operations
    assert compile_surface(operations, "ignored").operations == operations


def test_basic_builders_and_all_functions_pass_a2ui_core_unaided():
    value = ui.bind("/value")
    tests = [ui.required(value), ui.regex(value, "^a+$"), ui.length(value, min=1), ui.numeric(value, max=3)]
    condition = ui.and_(ui.or_(*tests), ui.not_(ui.email(value)))
    texts = [
        ui.format_string("${/value}"),
        ui.format_number(value, decimals=1),
        ui.format_currency(value, "EUR"),
        ui.format_date(value, "yyyy"),
        ui.pluralize(value, one="stop", other="stops"),
    ]
    tree = ui.Column(
        map(ui.Text, texts),
        ui.List(ui.each("/items", ui.Text(ui.bind("name")))),
        ui.Button(ui.Text("Go"), action=ui.open_url("https://a.example"), checks=[ui.Check(condition, "No")]),
    )
    operations = compile_surface(ui.Surface(tree, {"value": 1}), "s").operations
    assert all(f'"call": "{name}"' in json.dumps(operations) for name in FUNCTIONS)
    catalog = BasicCatalog("0.9")
    operations[0]["createSurface"]["catalogId"] = catalog.catalog_id
    processor = MessageProcessor([catalog], options=MessageProcessorOptions(STRICT_VALIDATION))
    processor.process_messages(operations)
    assert processor.model.get_surface("s").data_model.get("/value") == 1


def test_basic_components_have_the_specifications_properties():
    for name, spec_component in BasicCatalog("0.9").components.items():
        expected = {field.alias or key for key, field in spec_component.model_class.model_fields.items()}
        assert set(CATALOG[name].model_json_schema()["properties"]) == expected - {"component"}, name


def test_each_lambda_of_a_loop_keeps_its_own_handler():
    compiled = compile_surface(ui.Row(ui.Button(str(n), on_click=lambda n=n: n) for n in range(3)), "s")
    buttons = compiled.operations[1]["updateComponents"]["components"][1:4]
    assert [compiled.handlers[button["action"]["event"]["name"]]() for button in buttons] == [0, 1, 2]


def test_a_surface_carries_handlers_and_reuse():
    button = ui.Button("Save", action="save", context={"row": ui.state("/row"), "n": 1})
    compiled = compile_surface(ui.Surface(button, handlers={"save": print}, reusable=True), "s")
    assert (compiled.handlers, compiled.reusable, compiled.surface_ids) == ({"save": print}, True, ["s"])
    context = {"row": {"path": "/state/row"}, "n": 1}
    assert get_components(button)[0]["action"] == {"event": {"name": "save", "context": context}}


def test_a_second_tree_replaces_the_first_in_its_card():
    earlier = compile_surface(ui.Text("one"), "s").operations
    (update,) = compile_surface(ui.Text("two"), "s", previous_operations=earlier).operations
    assert update["updateComponents"]["components"][0]["text"] == "two"


def test_frames_dates_and_missing_numbers_become_plain_json():
    frame = pd.DataFrame({"day": pd.to_datetime(["2027-03-05", None]), "n": [1.5, None]})
    data = {"count": frame["n"].count(), "on": datetime.date(2027, 3, 5), "far": float("inf")}
    operations = compile_surface(ui.Surface(ui.DataTable(frame), data), "s").operations
    rows = operations[1]["updateComponents"]["components"][0]["rows"]
    assert rows == [{"day": "2027-03-05T00:00:00", "n": 1.5}, {"day": None, "n": None}]
    assert operations[2] == create_data_update("/", {"count": 1, "on": "2027-03-05", "far": "Infinity"})


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda: ui.Badge("a", tone="loud"), 'Bad tone.*"warning"'),
        (lambda: ui.Badge("a", colour="red"), "Unknown property 'colour'.*tone"),
        (lambda: ui.Card("a", "b"), "takes child by position"),
        (lambda: ui.Text("a", text="b"), "text twice"),
        (lambda: ui.Button("Save"), "needs an action"),
        (lambda: ui.BarChart([{"city": "Porto", "n": 1}]), "No row has the key 'label'; they have city, n"),
        (lambda: ui.bind("/a/__proto__"), "__proto__"),
        (lambda: ui.length("a"), "min, max or both"),
        (lambda: ui.Row(ui.Text("a", id="x"), ui.Text("b", id="x")), "Two components have the id 'x'"),
        (lambda: ui.Row(ui.Button("a", action="x", on_click=f) for f in (min, max)), "two different"),
    ],
)
def test_a_mistake_is_explained(build, expected):
    with pytest.raises(ValidationError, match=expected):
        compile_surface(build(), "s")


def test_builders_do_not_import_a2ui_core():
    code = """if True:
        import sys
        from atlas_widgets import ui
        from atlas_widgets.ui.compiler import compile_surface
        compile_surface(ui.Row("a"), "s")
        print(*sys.modules)"""
    assert "a2ui" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_threads_compile_concurrently():
    def compile_twice(surface):
        return compile_surface(compile_surface(surface, "s").operations, "s").operations

    surfaces = list(SHOWCASE.values()) * 4
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(compile_twice, surfaces)) == list(map(compile_twice, surfaces))


def test_the_description_covers_the_catalog_and_its_example_is_valid():
    description = describe_catalog()
    assert all(f"\n{name}(" in description for name in [*CATALOG, *FUNCTIONS])
    assert "onClick" not in description
    example, _ = json.JSONDecoder().raw_decode(description.partition("Example: ")[2])
    assert get_components(ui.messages_for("s", example)) == example


def test_every_built_in_component_is_exported():
    assert set(filter(is_built_in, CATALOG)) <= set(ui.__all__)


def test_a_new_built_in_component_needs_only_its_class():
    with mock.patch.dict(CATALOG):

        class Quote(ui.Component):
            """Words, and who said them."""

            __module__ = "atlas_widgets.ui.components.text"
            content: ui.Str
            said_by: Id | None = None

        assert "Quote(content: Str, saidBy?: Id) Words" in describe_catalog()
        operations = compile_surface(Quote(content="No id", said_by=ui.Text("Ada")), "s").operations
        assert compile_surface(operations, "s").operations == operations
        with pytest.raises(ValidationError, match="missing child"):
            compile_surface(Quote(content="No id", said_by="nobody"), "s")
