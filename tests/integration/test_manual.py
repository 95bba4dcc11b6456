"""The examples in the manual run as written, and it is complete."""

import importlib
import re
from unittest import mock

import pytest
from support.paths import ROOT

from atlas_widgets import Agent, Conversation, Replay
from atlas_widgets.models import price_overrides
from atlas_widgets.ui.components.component import CATALOG

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def get_examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("page", list(filter(get_examples, PAGES)), ids=lambda page: page.stem)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (
        mock.patch.dict(CATALOG),
        mock.patch.dict(price_overrides.rates),
        mock.patch.dict(price_overrides.windows),
    ):
        exec(compile("\n".join(get_examples(page)), page, "exec"), {"__name__": "__manual__"})


@pytest.mark.parametrize("module", ["", ".models", ".agui", ".testing", ".travel"])
def test_every_public_name_exists_and_is_listed(module):
    package, api_page = importlib.import_module(f"atlas_widgets{module}"), (ROOT / "docs/api.md").read_text()
    assert [
        name for name in package.__all__ if not (getattr(package, name) and f"`{name}`" in api_page)
    ] == []


def test_links_lead_to_a_page_and_a_heading():
    def is_valid_link(page, path, anchor):
        target = page.parent / path if path else page
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor and target.exists() else []
        anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        return anchor in anchors if anchor else target.exists()

    links = [
        (page, *link_parts)
        for page in PAGES
        for link_parts in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text())
    ]
    assert [link for link in links if not is_valid_link(*link)] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_example_notebook_holds_its_replay():
    [replay] = Replay.from_notebook(ROOT / "notebooks/replay.ipynb")
    chat = Conversation(Agent("reader"))
    chat.load(replay)
    assert (chat.turns[0].finish_reason, len(chat.state["itinerary"]["stops"])) == ("STOP", 7)
