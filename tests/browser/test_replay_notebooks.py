"""A recording in a saved notebook: in JupyterLab with no kernel, and in nbconvert's HTML."""

import secrets
import subprocess
import sys

import nbformat
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect
from support.replay_samples import (
    PRICES,
    create_hostile_log,
    create_injection_payload,
    record_demo_trip,
    record_reply,
)

from atlas_widgets.replay.html.documents import render_notebook_output
from atlas_widgets.replay.html.packing import extract_logs
from atlas_widgets.replay.html.transcript import render_record, render_runs

WIDGET_STATE = "application/vnd.jupyter.widget-state+json"
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def create_notebook(*outputs):
    cell_outputs = [nbformat.v4.new_output("display_data", {"text/html": html}) for html in outputs]
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("chat.record()", outputs=cell_outputs)])


@pytest.fixture
def reopen(lab, page):
    def reopen(document, *, trusted):
        path = lab.directory / f"n{secrets.token_hex(4)}.ipynb"
        nbformat.write(document, path)
        if trusted:
            subprocess.run([sys.executable, "-m", "jupyter", "trust", path], env=lab.env, check=True)
        page.goto(f"{lab.url}/lab/workspaces/{path.stem}?token={lab.token}")
        page.wait_for_function("window.jupyterapp", timeout=60_000)
        page.evaluate(
            """async (path) => {
                await jupyterapp.restored;
                jupyterapp.shell.collapseLeft();
                const kernelPreference = { shouldStart: false, canStart: false };
                await jupyterapp.commands.execute("docmanager:open", { path, kernelPreference });
            }""",
            path.name,
        )
        expect(page.locator(".atlas-record").first).to_be_visible()

    yield reopen
    assert (lab.request_api("kernels"), page.blocked) == ([], [])


@pytest.fixture
def convert(page, tmp_path):
    def convert(document, **options):
        path = tmp_path / "converted.html"
        path.write_text(HTMLExporter(**options).from_notebook_node(document)[0], encoding="utf-8")
        page.route(path.as_uri(), lambda route: route.continue_())
        page.goto(path.as_uri())
        return path.read_text(encoding="utf-8")

    return convert


def get_player(page):
    return page.frame_locator(".atlas-record iframe").locator(".atlas-replay")


def expect_trip_to_play(page):
    player = get_player(page)
    expect(player).to_contain_text("Nothing was booked")
    expect(page.get_by_text("Nothing was booked")).to_be_hidden()
    player.get_by_role("button", name="Play", exact=True).click()
    expect(player).not_to_contain_text("Nothing was booked")
    expect(player).to_contain_text("Nothing was booked")


def test_trusted_it_plays_in_the_notebooks_theme(reopen, page):
    page.emulate_media(color_scheme="null")
    reopen(create_notebook(render_notebook_output(record_demo_trip(), "Lisbon", {})), trusted=True)
    expect_trip_to_play(page)
    for theme, scheme in (("JupyterLab Dark", "dark"), ("JupyterLab Light", "light")):
        page.evaluate("(theme) => jupyterapp.commands.execute('apputils:change-theme', { theme })", theme)
        expect(get_player(page)).to_have_css("color-scheme", scheme)


def test_untrusted_the_transcript_is_open_and_keeps_its_styles(reopen, page):
    output = render_notebook_output(record_demo_trip(), "Lisbon", {})
    reopen(create_notebook(output), trusted=False)
    record = page.locator(".atlas-record")
    expect(record.locator("iframe, style")).to_have_count(0)
    expect(record.get_by_text("Approved")).to_be_visible()
    expect(record.get_by_alt_text("Map of the route")).to_have_js_property("complete", True)
    assert record.get_by_alt_text("Map of the route").evaluate("(image) => image.naturalWidth") > 0
    missing_styles = record.locator("details").evaluate(
        """(shown, html) => {
            const styles = (root) => [...root.querySelectorAll("[style]")].flatMap(({ style }) => [...style]);
            const kept = new Set(styles(shown));
            const written = new DOMParser().parseFromString(html, "text/html").querySelector("details");
            return [...new Set(styles(written))].filter((name) => !kept.has(name));
        }""",
        output,
    )
    assert missing_styles == []


@pytest.mark.parametrize("trusted", [True, False])
def test_prices_are_not_typeset(reopen, page, trusted):
    text = PRICES + r" \\(a\\)"
    record = render_record(render_runs(record_reply(text)), summary=PRICES, is_open=True)
    unclassed = render_record(render_runs(record_reply(PRICES)), summary="", is_open=True).replace(
        "_ignore", ""
    )
    reopen(create_notebook(record, unclassed, "<p class=control>$y^2$</p>"), trusted=trusted)
    expect(page.locator(".control mjx-container")).to_have_count(1)
    expect(page.locator(".atlas-record-run")).to_contain_text([PRICES + r" \(a\)", PRICES])
    expect(page.locator(".atlas-record mjx-container")).to_have_count(0)


@pytest.mark.parametrize("host", ["trusted", "untrusted", "nbconvert"])
def test_hostile_text_stays_text(request, page, request_recorder, host):
    text = create_injection_payload(request_recorder.url)
    document = create_notebook(render_notebook_output(create_hostile_log(request_recorder.url), text, {}))
    if host == "nbconvert":
        request.getfixturevalue("convert")(document)
    else:
        request.getfixturevalue("reopen")(document, trusted=host == "trusted")
    if host != "untrusted":
        expect(get_player(page).locator(".atlas-title")).to_have_text(text)
        page.locator(".atlas-record summary").click()
    expect(page.locator(".atlas-record-route")).to_be_visible()
    expect(page.locator(".atlas-record")).to_contain_text(f"You: {text}")
    expect(page.locator(".atlas-record details :is(script, style, iframe, a, [onerror])")).to_have_count(0)
    assert request_recorder.paths == []


def create_widget_notebook(widgets):
    document = create_notebook(render_notebook_output(record_demo_trip(), "Lisbon", {}))
    view = {WIDGET_VIEW: {"model_id": "m", "version_major": 2, "version_minor": 0}, "text/plain": "AtlasChat"}
    document.cells[0].outputs.insert(0, nbformat.v4.new_output("display_data", view))
    if widgets is not None:
        document.metadata["widgets"] = {WIDGET_STATE: widgets}
    return document


MODELS = {"m": {"model_name": "AnyModel", "model_module": "anywidget", "state": {}}}


@pytest.mark.parametrize(
    "widgets",
    [{"version_major": 2, "version_minor": 0, "state": MODELS}, MODELS, None],
    ids=["as saved", "without its state level", "removed"],
)
def test_it_plays_in_nbconverts_html_whatever_the_widget_metadata(convert, page, widgets):
    html = convert(create_widget_notebook(widgets))
    expect_trip_to_play(page)
    assert len(extract_logs(html)) == 1
