"""Renders an agent's Markdown as HTML that runs no scripts and fetches no resources."""

import functools
import re
from collections.abc import Sequence
from typing import Any

lazy from markdown_it import MarkdownIt
lazy from markdown_it.token import Token

from ...utils.markup import Markup, replace_surrogates
from .markup import BACKGROUND_STYLE, BORDER, render_text

# A relative URL would resolve to the Jupyter server.
_SAFE_URL = re.compile(r"https?://|mailto:", re.IGNORECASE)
# Common elements keep the host's styles: JupyterLab reparses every inline style when a record changes.
_STYLES = frozendict(
    {
        "blockquote_open": f"margin:8px 0;padding:0 12px;border-left:{BORDER}",
        "table_open": "margin:8px 0;border-collapse:collapse;font-size:13px;display:block;overflow-x:auto",
    }
)


def render_markdown(markdown: str) -> Markup:
    parser = _get_parser()
    tokens = parser.parse(replace_surrogates(markdown))
    for token in tokens:
        if style := _STYLES.get(token.type):
            token.attrSet("style", style)
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
                child.attrSet("style", "text-decoration:underline")  # hosts mark links by colour alone
    return Markup(parser.renderer.render(tokens, parser.options, {}))


@functools.cache
def _get_parser() -> MarkdownIt:
    class SafeLinkParser(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return bool(_SAFE_URL.match(url))

    parser = SafeLinkParser("js-default", {"html": False, "breaks": True})
    code_style = (
        "margin:8px 0;padding:8px 12px;border-radius:6px;overflow-x:auto;font-family:monospace;"
        f"{BACKGROUND_STYLE}"
    )
    rules = {
        "text": "{}",
        "image": '<i style="opacity:.75">[Image: {}]</i>',
        "fence": f'<pre style="{code_style}">{{}}</pre>',
        "code_block": f'<pre style="{code_style}">{{}}</pre>',
        # A heading element would appear in the notebook's table of contents.
        "heading_open": "<p><b>",
        "heading_close": "</b></p>",
    }
    for name, template in rules.items():
        parser.add_render_rule(name, _create_render_rule(template))
    return parser


def _create_render_rule(template: str) -> Any:
    def render_token(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
        return template.format(render_text(tokens[index].content))

    return render_token
