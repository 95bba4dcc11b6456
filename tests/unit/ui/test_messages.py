import copy
import itertools
import json
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.cards import (
    create_component,
    create_components_update,
    create_data_update,
    create_message,
    create_messages,
)
from support.paths import SHARED_DATA, needs_shared_data

from atlas_widgets import ui
from atlas_widgets.errors import ValidationError
from atlas_widgets.events.wire import CATALOG_ID
from atlas_widgets.ui.compiler import compile_surface
from atlas_widgets.ui.components.component import CATALOG
from atlas_widgets.ui.validation import structure
from atlas_widgets.ui.validation.patterns import check_pattern

CREATE = create_messages()[0]
LEAF = create_component("leaf", "Text", text="x")
ROOT = create_component("root", "Card", child="leaf")
REPEATER = [create_component("root", "List", children={"path": "/items", "componentId": "leaf"}), LEAF]


def create_function_call(name, **args):
    return {"call": name, "args": args}


def create_chain(length, copies=1):
    ids = ["root", *(f"c{n}" for n in range(length))]
    links = [create_component(id, "Row", children=[child] * copies) for id, child in itertools.pairwise(ids)]
    return create_messages(*links, create_component(ids[-1], "Divider"))


@needs_shared_data
def test_the_specifications_examples_pass_whole_and_one_message_at_a_time():
    paths = sorted((SHARED_DATA / "a2ui").glob("*.json"))
    assert paths
    for path in paths:
        example = json.loads(path.read_text())["messages"]
        assert compile_surface(example, "s").operations == example
        for index, operation in enumerate(example):
            assert compile_surface([operation], "s", previous_operations=example[:index]).operations == [
                operation
            ]


VALID = {
    "a child before its root": [CREATE, create_components_update(LEAF), create_components_update(ROOT)],
    "a root before its child": [CREATE, create_components_update(ROOT), create_components_update(LEAF)],
    "a component left behind": [
        *create_messages(ROOT, LEAF),
        create_components_update(create_component("root", "Divider")),
    ],
    "an id used again": [
        *create_messages(ROOT, LEAF),
        create_message("deleteSurface"),
        *create_messages(ROOT, LEAF),
    ],
    "v0.9.1": [{**operation, "version": "v0.9.1"} for operation in create_messages(ROOT, LEAF)],
    "the middleware's catalog id": [
        create_message("createSurface", catalogId="https://a2ui.org/specification/v0_9/basic_catalog.json")
    ],
    "text equal to an id": create_messages(create_component("root", "Heading", text="root")),
    "data that looks like a binding": create_messages(ROOT, LEAF, data={"file": {"path": "~/notes"}}),
    "rows that look like calls": create_messages(
        create_component("root", "DataTable", rows=[create_function_call("search", q="x")])
    ),
    "an empty column": create_messages(
        create_component("root", "DataTable", rows=[{"a": 1}], columns=[{"key": "a"}, {"key": "b"}])
    ),
    "a key with a dot": create_messages(
        create_component("root", "Text", text={"path": "/a.b"}), data={"a.b": 1}
    ),
    "two thousand components": create_messages(
        create_component("root", "Column", children=[f"t{n}" for n in range(2000)]),
        *(create_component(f"t{n}", "Text", text={"path": f"/{n}"}) for n in range(2000)),
    ),
}

INVALID = {
    "Unknown component 'Buton'. Did you mean Button": create_messages(create_component("root", "Buton")),
    "Unknown property 'colour'": create_messages(create_component("root", "Text", text="x", colour="red")),
    "Missing property text": create_messages(create_component("root", "Badge")),
    "a child is a component's id": create_messages(create_component("root", "Row", children=[LEAF])),
    "(?s)'a'.*'b'": create_messages(create_component("a", "Nope"), create_component("b", "Text")),
    "missing child.*'leaf'": create_messages(ROOT),
    "root is missing": create_messages(LEAF),
    "at least one component": create_messages(),
    "cycle: root -> leaf -> root": create_messages(ROOT, create_component("leaf", "Card", child="root")),
    "too deep": create_chain(2000),
    "expand to more than": create_chain(40, copies=2),
    "templates": create_messages(*REPEATER, data={"items": [0] * 30_000}),
    "more than 10,000 components": create_messages(
        *(create_component(str(n), "Divider") for n in range(10_001))
    ),
    "4,000,000 characters": create_messages(create_component("root", "Text", text="x" * 5_000_000)),
    "could run away": create_messages(
        create_component("root", "TextField", label="x", validationRegexp="(a+)+$")
    ),
    "regex.*could run away": create_messages(
        create_component("root", "Badge", text=create_function_call("regex", value="", pattern="(a*)*b"))
    ),
    "Unknown function 'shout'": create_messages(
        create_component("root", "Heading", text=create_function_call("shout"))
    ),
    "Unknown function 'now'": create_messages(
        create_component("root", "Text", text=create_function_call("formatString", value="${now()}"))
    ),
    "currency": create_messages(
        create_component("root", "Badge", text=create_function_call("formatCurrency", value=1))
    ),
    "__proto__": [CREATE, create_data_update("/__proto__/x", 1)],
    "not an index": [CREATE, create_data_update("/list/999999999", 1)],
    "no surface 's'": [create_data_update("/a", 1)],
    "already exists": [CREATE, CREATE],
    "Unknown catalogId": [create_message("createSurface", catalogId="https://other.example")],
    "primaryColor|pattern": [
        create_message("createSurface", catalogId=CATALOG_ID, theme={"primaryColor": "url(x)"})
    ],
    '"version": "v0.9"': [{**CREATE, "version": "v1.0"}],
    "list of A2UI messages": "Hello",
    "Name its type": create_messages({"id": "root", "type": "Text", "text": "x"}),
    "'leaf' as a child": create_messages(create_component("root", "Divider"), LEAF),
    "write '/user/name'": create_messages(
        create_component("root", "Text", text={"path": "user.name"}), data={"user": {"name": "A"}}
    ),
    "key 'Price'": create_messages(
        create_component("root", "DataTable", rows=[{"a": 1, "price": 2}], columns=["a", "Price"])
    ),
    "key 'label'; they have month": create_messages(
        create_component("root", "BarChart", data={"path": "/rows"}),
        data={"rows": [{"month": "May", "value": 1}]},
    ),
    "plain numbers": create_messages(
        create_component("root", "DonutChart", data=[{"label": "a", "value": "$3"}])
    ),
    "above max": create_messages(create_component("root", "Slider", value=1, min=5, max=1)),
}


@pytest.mark.parametrize("case", VALID)
def test_valid_messages_come_through_unchanged(case):
    assert compile_surface(VALID[case], "ignored").operations == VALID[case]


@pytest.mark.parametrize("expected", INVALID)
def test_invalid_messages_are_rejected_with_the_reason(expected):
    with pytest.raises(ValidationError, match=expected) as error:
        compile_surface(INVALID[expected], "s")
    assert len(str(error.value)) < 1500


def test_later_messages_are_checked_against_earlier_ones_which_stay_as_they_were():
    earlier = compile_surface(create_messages(*REPEATER, data={"items": [1]}), "s").operations
    before = copy.deepcopy(earlier)
    update = [create_data_update("/items/1", 2)]
    assert compile_surface(update, "s", previous_operations=earlier).operations == update
    with pytest.raises(ValidationError, match="templates"):
        compile_surface([create_data_update("/items", [0] * 30_000)], "s", previous_operations=earlier)
    with pytest.raises(ValidationError, match="cycle"):
        compile_surface(
            [create_components_update(create_component("leaf", "Card", child="root"))],
            "s",
            previous_operations=earlier,
        )
    assert earlier == before


def test_null_means_an_omitted_property():
    source = create_messages({**LEAF, "id": "root", "variant": None})
    assert compile_surface(source, "s").operations == create_messages({**LEAF, "id": "root"})


def test_an_update_does_not_go_through_all_the_earlier_ones_again(monkeypatch):
    earlier = [*create_messages(*REPEATER), *(create_data_update(f"/items/{n}", n) for n in range(500))]
    compile_surface([create_data_update("/a", 0)], "s", previous_operations=earlier)
    written = Mock(wraps=structure.set_value)
    monkeypatch.setattr(structure, "set_value", written)
    for number in range(10):
        earlier += compile_surface(
            [create_data_update("/a", number)], "s", previous_operations=earlier
        ).operations
    assert written.call_count < 30

    with pytest.raises(ValidationError, match="cycle"):
        compile_surface(
            [create_components_update(create_component("leaf", "Card", child="root"))],
            "s",
            previous_operations=earlier,
        )
    assert compile_surface(
        [create_data_update("/items/1500", 1)], "s", previous_operations=earlier
    ).operations
    with pytest.raises(ValidationError, match="which has 500 items"):
        compile_surface([create_data_update("/items/1501", 1)], "s", previous_operations=earlier)


def test_a_partial_surface_may_lack_its_root_and_children():
    for part in (ROOT, LEAF):
        assert compile_surface(create_messages(part), "s", partial=True).surface_ids == ["s"]


def test_shorthands_are_written_out_for_the_renderer():
    check = {**create_function_call("required", value="x"), "message": "Needed"}
    source = create_messages(
        create_component("root", "Button", child="leaf", action="go", checks=[check]), LEAF
    )
    button = compile_surface(source, "s").operations[1]["updateComponents"]["components"][0]
    assert button["action"] == {"event": {"name": "go"}}
    assert button["checks"] == [
        {"condition": create_function_call("required", value="x"), "message": "Needed"}
    ]


KEYS = st.sampled_from(
    [
        "text",
        "child",
        "children",
        "tabs",
        "action",
        "checks",
        "options",
        "value",
        "rows",
        "data",
        "columns",
        "path",
        "call",
        "args",
        "event",
        "name",
        "label",
        "componentId",
        "context",
        "surfaceId",
        "theme",
        "components",
        "functionCall",
        "condition",
    ]
)
WORDS = st.sampled_from(["root", "", "/a", "${", "regex", "formatString", "s"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
BODIES = st.dictionaries(KEYS, JSON, max_size=3)
KINDS = st.sampled_from(["createSurface", "updateComponents", "updateDataModel", "deleteSurface", "other"])


@settings(deadline=None, max_examples=300, derandomize=True, database=None)
@given(
    st.builds(
        lambda kind, body: create_messages(create_component("root", kind, **body)),
        st.sampled_from(list(CATALOG)),
        BODIES,
    )
    | st.builds(lambda kind, body: [CREATE, create_message(kind, **body)], KINDS, BODIES)
)
def test_any_json_is_accepted_as_plain_json_or_rejected_as_invalid(source):
    try:
        operations = compile_surface(source, "s").operations
    except ValidationError as error:
        assert str(error)
    else:
        assert json.loads(json.dumps(operations, allow_nan=False)) == operations


@pytest.mark.parametrize(
    "pattern",
    ["(a+)+$", r"^(\w+\s?)*$", "(a|aa)+$", "(a|a)*$", "(.*,){20}x", "(?=(x+x+)+y)", r"^(\d{1,3})+$"],
)
def test_a_pattern_with_catastrophic_backtracking_is_rejected(pattern):
    with pytest.raises(ValidationError, match="could run away"):
        check_pattern(pattern)


@pytest.mark.parametrize(
    "pattern",
    [
        r"^\+?[0-9]{10,15}$",
        r"^[\w.+-]+@([\w-]+\.)+[a-z]{2,}$",
        r"^(?=.*\d)(?=.*[A-Z]).{8,}$",
        r"^[a-z]+(-[a-z]+)*$",
        r"^(\d{1,3}\.){3}\d{1,3}$",
        r"^(?<word>\p{L}+)( \p{L}+)*$",
        r"^(\d[ -]?){13,19}$",
        "^(red|green|grey)+$",
    ],
)
def test_a_common_pattern_is_accepted(pattern):
    operations = compile_surface(ui.TextField("x", validation_regexp=pattern), "s").operations
    assert operations[1]["updateComponents"]["components"][0]["validationRegexp"] == pattern


def test_a_data_update_does_not_check_the_components_again(monkeypatch):
    earlier = [*create_messages(*REPEATER), *(create_data_update("/a", n) for n in range(50))]
    earlier += compile_surface([create_data_update("/a", 0)], "s", previous_operations=earlier).operations
    references = Mock(wraps=structure.get_references)
    monkeypatch.setattr(structure, "get_references", references)
    with pytest.raises(ValidationError, match="templates"):
        compile_surface([create_data_update("/items", [0] * 30_000)], "s", previous_operations=earlier)
    assert references.call_count == 0

    unfinished = [create_components_update(create_component("leaf", "Card", child="later"))]
    earlier += compile_surface(unfinished, "s", previous_operations=earlier, partial=True).operations
    earlier += compile_surface(
        [create_data_update("/a", 1)], "s", previous_operations=earlier, partial=True
    ).operations
    with pytest.raises(ValidationError, match="missing child"):
        compile_surface([create_data_update("/a", 2)], "s", previous_operations=earlier)
