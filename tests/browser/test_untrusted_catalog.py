"""Injection tests for every property and control of every component, without Python's validation."""

import json

import pytest
from playwright.sync_api import expect
from support.untrusted.fields import create_components, create_markup, create_surface
from support.untrusted.injection_monitor import InjectionMonitor

from atlas_widgets.ui.components.component import CATALOG

# As JSON text, since Playwright's own transfer would drop a `__proto__` key.
SHOW_EACH = """(json) => JSON.parse(json).forEach((operations, number) =>
  harness.show(`card${number}`, { operations, reusable: true }, 560))"""
USE_EVERY_CONTROL = """() => {
  window.open = (url) => /^https?:$/.test(url.protocol) || ran();
  for (const details of document.querySelectorAll("details")) details.open = true;
  for (const control of document.querySelectorAll("button, input"))
    if (!control.matches(".atlas-ui-gate, .atlas-image *, :has(.atlas-image)")) control.click();
}"""


@pytest.fixture
def monitor(page, request_recorder):
    return InjectionMonitor(page, request_recorder)


@pytest.mark.parametrize(
    "text", ["{markup}", "{url}/bare", "url({url}/css)", "javascript:ran()", "__proto__", "constructor"]
)
def test_no_property_is_interpreted_as_markup_or_code(monitor, cards, page, request_recorder, text):
    text = text.format(markup=create_markup(request_recorder.url), url=request_recorder.url)
    examples = create_components(text, keeps_rules=False)
    page.evaluate(SHOW_EACH, json.dumps([create_surface(text, [example]) for example in examples]))
    expect(page.locator(".atlas-ui-plot[aria-busy=true]")).to_have_count(0)
    page.evaluate(USE_EVERY_CONTROL)
    rendered_types = page.locator("[data-ui]").evaluate_all("all => all.map((each) => each.dataset.ui)")
    assert {example["component"] for example in examples} <= set(rendered_types) <= CATALOG.keys()
    assert page.evaluate("[Object, Object.prototype].flatMap(Object.keys)") == []
    monitor.expect_no_violations()


def test_the_monitor_detects_injected_markup(monitor, cards, page, request_recorder):
    page.evaluate(
        "(text) => document.body.insertAdjacentHTML('beforeend', text)", create_markup(request_recorder.url)
    )
    while "FAULT a script ran" not in monitor.violations:
        page.wait_for_timeout(20)
    assert any("markup was drawn" in violation for violation in monitor.violations)
    assert "/img" in request_recorder.paths
