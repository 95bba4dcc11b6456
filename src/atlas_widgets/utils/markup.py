"""HTML from t-strings, in which every value is escaped unless it is `Markup`."""

import html
from collections.abc import Iterable
from string.templatelib import Template


class Markup(str):
    """HTML that needs no escaping. Any `str` operation on it returns a plain `str`."""

    __slots__ = ()


def render_html(template: Template) -> Markup:
    """Render `template`. Interpolations are safe in element content and in quoted attributes."""
    return Markup(
        "".join(
            [part if isinstance(part, str) else _escape(part.value, part.format_spec) for part in template]
        )
    )


def join_html(parts: Iterable[str | Template], separator: str = "") -> Markup:
    """Concatenate `parts`, escaping those that are plain text."""
    return Markup(_escape(separator).join(map(_escape, parts)))


def replace_surrogates(text: str) -> str:
    """Replace unpaired surrogates, which cannot be encoded in a file or a kernel message."""
    return text.encode(errors="replace").decode()


def _escape(value: object, format_spec: str = "") -> str:
    if isinstance(value, Markup):
        return value
    if isinstance(value, Template):
        return render_html(value)
    return html.escape(replace_surrogates(format(value, format_spec)))
