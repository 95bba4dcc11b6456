import pytest
from pydantic import BaseModel, Field
from support.cards import create_component, create_messages

from atlas_widgets import ui
from atlas_widgets.errors import ValidationError
from atlas_widgets.ui.compiler import compile_surface
from atlas_widgets.ui.components.component import CATALOG
from atlas_widgets.ui.describe import describe_catalog


class Mark(BaseModel):
    at: int


@pytest.fixture(autouse=True)
def restore_catalog():
    before = set(CATALOG)
    yield
    for name in set(CATALOG) - before:
        del CATALOG[name]


def define_gauge(source):
    class Gauge(ui.CustomComponent):
        """A dial."""

        module = source
        level: ui.Num
        top_level: int = Field(default=10, description="Where the dial ends")
        content: str | None = None
        marks: list[Mark] = Field(default_factory=list)

    return Gauge


def test_a_builder_and_a_message_both_bring_the_module_and_the_defaults():
    gauge = define_gauge("one")
    expected = create_component("root", "Gauge", level=3, top_level=10, content="not an id", marks=[])
    for source in (
        gauge(level=3, content="not an id"),
        create_messages(create_component("root", "Gauge", level=3, content="not an id")),
    ):
        compiled = compile_surface(source, "s")
        assert (compiled.operations, compiled.modules) == (create_messages(expected), {"Gauge": "one"})
    assert compile_surface(ui.Text("x"), "s").modules == {}


def test_defining_it_again_replaces_it_and_a_file_is_read_each_time(tmp_path):
    define_gauge("one")
    gauge = define_gauge(tmp_path / "gauge.js")
    with pytest.raises(ValidationError, match=r"gauge\.js"):
        compile_surface(gauge(level=1), "s")
    for source in ("two", "three"):
        gauge.module.write_text(source)
        assert compile_surface(gauge(level=1), "s").modules == {"Gauge": source}


def test_a_message_cannot_supply_code():
    define_gauge("one")
    with pytest.raises(ValidationError, match="Unknown property 'module'"):
        compile_surface(create_messages(create_component("root", "Gauge", level=1, module="other")), "s")


def test_the_model_is_informed_of_it():
    define_gauge("one")
    fields = "top_level?: integer (Where the dial ends), content?: string, marks?: [{at: integer}]"
    assert f"Gauge(level: Num, {fields}) A dial." in describe_catalog()


def test_it_needs_a_module_and_a_name_of_its_own():
    with pytest.raises(ValidationError, match="needs `module`"):

        class Bare(ui.CustomComponent):
            pass

    with pytest.raises(ValidationError, match="built-in"):

        class Button(ui.CustomComponent):
            module = "x"


def test_a_subclass_of_a_built_in_component_is_drawn_as_that_component():
    class Alarm(ui.Badge):
        tone: ui.Tone = "danger"

    operations = compile_surface(Alarm("Late"), "s").operations
    assert operations == create_messages(create_component("root", "Badge", text="Late", tone="danger"))
