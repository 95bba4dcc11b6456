"""Page objects for the cost meter and the inspector, and event builders for their tests."""

import json

from atlas_widgets.events.wire import create_event
from atlas_widgets.testing import ScriptedModel, Usage


class PricedModel(ScriptedModel):
    """Costs $1 per million input tokens and $10 per million output tokens."""

    def price(self, usage):
        return (usage.input_tokens + 10 * usage.output_tokens) / 1e6

    def context_window(self):
        return 10_000


class InspectorPage:
    def __init__(self, root):
        self.root = root
        self.meter_button = root.get_by_role("button", name="Cost meter")
        self.cost_panel = root.get_by_role("region", name="Usage and cost")
        self.drawer = root.get_by_role("region", name="Inspector")
        self.rows = self.drawer.get_by_role("listbox").get_by_role("option")
        self.nodes = self.drawer.get_by_role("treeitem")
        self.details = self.drawer.get_by_role("region", name="Details")
        self.active_agent = self.drawer.locator("[aria-current=true]")

    def select_tab(self, tab):
        self.drawer.get_by_role("tab", name=tab).click()

    def get_total_cells(self, label):
        return self.cost_panel.get_by_role("row", name=label).get_by_role("cell")

    def get_detail_text(self, label):
        return self.details.get_by_role("figure", name=label, exact=True).locator("pre")


class Harness(InspectorPage):
    """The page of js/tests/metered.tsx."""

    def __init__(self, page, harness_url):
        page.goto(harness_url("metered", "inspector"))
        super().__init__(page.locator(".atlas-chat"))
        self.page = page

    def load_events(self, events):
        self.page.evaluate("json => harness.read(json)", json.dumps(events))

    def open_inspector(self, tab):
        self.page.evaluate("harness.inspect()")
        self.select_tab(tab)


def create_round_events(usage=None, cost=None, **outcome):
    token_counts = vars(usage) if isinstance(usage, Usage) else usage
    outcome = {"finishReason": "STOP", "latencyMs": 0, "usage": token_counts, "cost": cost} | outcome
    return [
        create_event("STEP_STARTED", {"agent": "Guide", "provider": "p", "model": "m"}, stepName="s"),
        create_event("STEP_FINISHED", outcome, stepName="s"),
    ]
