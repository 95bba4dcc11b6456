import pytest

from atlas_widgets import ui
from atlas_widgets.ui.compiler import compile_surface
from atlas_widgets.ui.obscured import OBSCURED_PLACEHOLDER, redact_obscured_fields


def get_logged_context(tree, sent):
    action = {"name": "go", "surfaceId": "s", "sourceComponentId": "go", "context": sent, "data": {}}
    return redact_obscured_fields(action, compile_surface(tree, "s").operations)["context"]


def create_button(**context):
    return ui.Button("Go", action="go", context=context, id="go")


@pytest.mark.parametrize(
    ("source", "sent"),
    [
        (ui.bind("/login/password"), "hunter22"),
        (ui.bind("/login"), {"password": "hunter22"}),
        (ui.bind("/"), {"login": {"password": "hunter22"}}),
        (ui.format_string("${/login/name}:${/login/password}"), "ada:hunter22"),
        (ui.bind("/_unbound/pin"), "1234"),
    ],
)
def test_only_what_reads_an_obscured_field_is_hidden(source, sent):
    form = ui.Column(
        ui.TextField("Password", value=ui.bind("/login/password"), variant="obscured"),
        ui.TextField("PIN", variant="obscured", id="pin"),
        create_button(who=ui.bind("/login/name"), secret=source),
    )
    assert get_logged_context(form, {"who": "ada", "secret": sent}) == {
        "who": "ada",
        "secret": OBSCURED_PLACEHOLDER,
    }


def test_a_field_in_a_template_is_hidden_alone_and_in_its_list():
    row = ui.Row(
        ui.TextField("Key", value=ui.bind("key"), variant="obscured"),
        create_button(host=ui.bind("host"), one=ui.bind("key"), every=ui.bind("/servers")),
    )
    sent = {"host": "a", "one": "k", "every": [{"host": "a", "key": "k"}]}
    assert get_logged_context(ui.Column(ui.each("/servers", row)), sent) == {
        "host": "a",
        "one": OBSCURED_PLACEHOLDER,
        "every": OBSCURED_PLACEHOLDER,
    }
