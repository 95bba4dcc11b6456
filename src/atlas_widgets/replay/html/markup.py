"""Escaping of untrusted text, and the inline styles that untrusted notebooks allow.

Stylesheets and `var()` are stripped, so text keeps the host's colour, and other colours are translucent
to suit both light and dark themes.
"""

from string.templatelib import Template

from ...utils.markup import Markup, join_html, render_html

BORDER = "1px solid rgba(128,128,128,.3)"
BACKGROUND_STYLE = "background-color:rgba(128,128,128,.1)"
MUTED_STYLE = "opacity:.75;font-size:13px"
BLOCK_STYLE = "margin:8px 0;text-align:left"


def render_text(value: object, max_length: int | None = None) -> Markup:
    """Escape `value` for an element's content, truncated with an ellipsis after `max_length` characters."""
    text = str(value)
    if max_length is not None and len(text) > max_length:
        text = text[:max_length] + "…"
    # Typesetters do not pair dollar signs across elements, so prices survive where classes are stripped.
    return join_html(text.split("$"), Markup("<span>$</span>"))


def render_lines(value: object, max_length: int | None = None) -> Markup:
    """Like `render_text`, keeping line breaks."""
    return Markup(render_text(value, max_length).replace("\n", "<br>"))


def render_note(content: str | Template) -> Markup:
    return render_html(t'<p style="{BLOCK_STYLE};{MUTED_STYLE}">{content}</p>')


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
