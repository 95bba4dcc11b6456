import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atlas_widgets import AtlasError, ToolError
from atlas_widgets.tools.templates import TemplateTool

PARAMETERS = [
    {"name": "city"},
    {"name": "n", "type": "number"},
    {"name": "flag", "type": "boolean", "required": False},
]
SPECIAL_STRINGS = ['"', "\\", "{{city}}", "{{n}}", "{", "}", ",", "\n", "\\1", "\\g<0>", "'''", "“"]
TEXTS = st.lists(st.sampled_from(SPECIAL_STRINGS) | st.text(max_size=8), max_size=8).map("".join)
DETERMINISTIC_SETTINGS = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def create_tool(template="{}", name="probe", description="A probe.", parameters=PARAMETERS):
    return TemplateTool(name, description, parameters=parameters, template=template)


def render_template(template, **values):
    return create_tool(template)(**{"city": "Rome", "n": 3, **values})["result"]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ('{"a": "{{n}}", "b": "{{ city }}", "c": "{{flag}}"}', {"a": 3, "b": "Rome", "c": None}),
        ('{"a": {{n}}, "b": [{{city}}], "c":{{n}}}', {"a": 3, "b": ["Rome"], "c": 3}),
        ('"{{n}} days in {{city}}{{flag}}"', "3 days in Rome"),
        ('{"a": [1, 2,], "b": ",]",\n}', {"a": [1, 2], "b": ",]"}),
        ('{"{{city}}": 1, {{n}}: 2}', {"Rome": 1, "3": 2}),
        ('["“{{city}}”", "{{{city}}}", "\\"{{n}}\\""]', ["“Rome”", "{Rome}", '"3"']),
        ('[{"a": 1}, {"a": {"a": 2}}]', [{"a": 1}, {"a": {"a": 2}}]),
        ({"a": ["{{n}}", True]}, {"a": [3, True]}),
    ],
)
def test_a_template_renders_the_expected_value(template, expected):
    assert render_template(template) == expected


@pytest.mark.parametrize(
    ("template", "location", "cause"),
    [
        ('{"a": {{n}},\n "b": “x”}', "Line 2, column 7", "curly"),
        ('{"a": "x”, "b": 1}', "Line 1, column 13", "curly quote in column 9"),
        ('{"a": "x”\n}', "Line 1, column 10", "curly quote in column 9"),
        ("{'a': 1}", "Line 1, column 2", "not single"),
        ('{"a": True}', "Line 1, column 7", "true, false and null"),
        ('{"a": {{n}} days}', "Line 1, column 13", "comma or a closing bracket"),
        ('{"a": Sunny in {{city}}}', "Line 1, column 7", "Text goes in double quotes"),
        ('{\n  "a": "in {{town}}"}', "Line 2, column 12", "{{town}} names no parameter"),
        ('{"a": {{n * 2}}}', "Line 1, column 7", "names no parameter"),
        ('{"a": "{{city.__class__}}"}', "Line 1, column 8", "names no parameter"),
        ('{"a": "in {{city}"}', "Line 1, column 11", "not closed"),
        ('{"a": 1, "a": 2}', "Line 1, column 10", "already a field"),
        ("[NaN]", "Line 1, column 2", "cannot hold"),
        ("[1e999]", "Line 1, column 2", "cannot hold"),
        (f"[{'9' * 5000}]", "Line 1, column 2", "cannot hold"),
        ("[" * 4000 + "]" * 4000, "Line 1, column 17", "16 deep"),
    ],
    ids=lambda value: value[:24],
)
def test_an_invalid_template_is_rejected_with_its_cause_and_location(template, location, cause):
    with pytest.raises(AtlasError) as error:
        create_tool(template)
    assert f"{location} of the template" in str(error.value)
    assert cause in str(error.value)


def create_parameters(count):
    return [{"name": f"p{index}"} for index in range(count)]


def test_the_limits_themselves_are_allowed():
    tool = create_tool(json.dumps("x" * 8190), name="n" * 64, parameters=create_parameters(20))
    assert tool(*"abcdefghijklmnopqrst")["result"] == "x" * 8190


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "n" * 65}, "limit is 64"),
        ({"name": "get weather"}, "cannot be named"),
        ({"name": None}, "needs a name"),
        ({"description": " "}, "needs a description"),
        ({"description": "x" * 901}, "limit is 900"),
        ({"description": "Weather\U000e0041"}, "invisible character U\\+E0041 after 'Weather'"),
        ({"parameters": create_parameters(21)}, "limit is 20"),
        ({"parameters": create_parameters(1) * 2}, "Two parameters"),
        ({"parameters": [{"name": "a", "type": "integer"}]}, "string, number, boolean"),
        ({"parameters": [{"name": "a", "optional": True}]}, "keys among"),
        ({"parameters": [{"name": "a", "required": "no"}]}, "True or False"),
        ({"parameters": {"a": "string"}}, "must be a list"),
        ({"template": f'"{"é" * 4096}"'}, "8,194 bytes"),
        ({"template": {"a": {1}}}, "not JSON"),
        ({"template": ""}, "needs a template"),
    ],
)
def test_an_invalid_definition_is_rejected(change, cause):
    with pytest.raises(AtlasError, match=cause):
        create_tool(**change)


def test_arguments_are_checked_and_the_result_is_bounded():
    with pytest.raises(AtlasError, match="n: Input should be a valid number"):
        render_template("{}", n="many")
    with pytest.raises(AtlasError, match="city: Field required"):
        create_tool()(n=1)
    with pytest.raises(ToolError, match="10,000 characters"):
        render_template(json.dumps("{{city}}" * 1000), city="x" * 11)
    with pytest.raises(ToolError, match="same name"):
        render_template('{"status": "ok", "{{city}}": "bad"}', city="status")


@DETERMINISTIC_SETTINGS
@given(TEXTS, st.integers() | st.floats(allow_nan=False, allow_infinity=False), st.none() | st.booleans())
def test_values_are_substituted_as_data(city, n, flag):
    template = '{"whole": ["{{city}}", {{n}}, "{{flag}}"], "inside": "<{{city}}|{{n}}>", "k{{city}}": 0}'
    result = render_template(template, city=city, n=n, flag=flag)
    assert result == {"whole": [city, n, flag], "inside": f"<{city}|{n}>", f"k{city}": 0}
    assert [type(value) for value in result["whole"]] == [str, type(n), type(flag)]


@DETERMINISTIC_SETTINGS
@given(
    st.lists(
        st.sampled_from([*SPECIAL_STRINGS, "[", "]", ":", '"a"', "1", "-", "e", " ", "NaN"]), max_size=10
    )
)
def test_any_text_is_a_working_template_or_is_rejected(fragments):
    try:
        result = render_template("".join(fragments))
    except AtlasError as error:
        assert "template" in str(error)
    else:
        assert "{{" not in json.dumps(result, allow_nan=False)


@pytest.mark.parametrize("parameters", [[], [{"name": "from", "description": "'''\\\n\"\"\" + str(1) #"}]])
def test_generated_code_round_trips(parameters):
    tool = create_tool('{\r\n "a": "\'\'\' \\\\ \u2028"\n}\n', "class", "')\nraise SystemExit #", parameters)
    exec(tool.as_code(), namespace := {})
    assert namespace["class_tool"].definition == tool.definition
