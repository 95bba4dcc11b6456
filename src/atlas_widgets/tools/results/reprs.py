"""Converts an object's notebook repr to HTML or an image for the card, and to text for the model."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...errors import log_failure
from ...events.payloads import ImageContent
from ...redaction import redact, redact_prefix
from ...utils.markup import render_html
lazy from .images import encode_image

MAX_HTML_LENGTH = 200_000
_REPR_METHODS = frozendict(
    {
        "text/html": "_repr_html_",
        "text/markdown": "_repr_markdown_",
        "text/latex": "_repr_latex_",
        "image/png": "_repr_png_",
        "image/jpeg": "_repr_jpeg_",
        "image/svg+xml": "_repr_svg_",
    }
)
_DEFAULT_REPR = re.compile(r"<[\w.<>]+( object)?( at 0x\w+)?>")


@dataclass(frozen=True)
class RenderedOutput:
    text: str
    html: str = ""
    image: ImageContent | None = None


def render_object(value: Any) -> RenderedOutput | None:
    """Render `value`'s rich repr. Returns None if it has none or it raises: the call still succeeded."""
    try:
        bundle = dict(_call_repr_method(value, "_repr_mimebundle_", include=None, exclude=None) or {})
        for mime_type, method in _REPR_METHODS.items():
            if any(map(bundle.get, _REPR_METHODS)):
                break
            bundle[mime_type] = _call_repr_method(value, method)
        if any(map(bundle.get, _REPR_METHODS)):
            return render_bundle({"text/plain": repr(value), **bundle})
    except Exception as error:
        log_failure(f"The notebook repr of a {type(value).__name__}", error)
    return None


def render_bundle(bundle: Mapping[str, Any]) -> RenderedOutput:
    text = str(bundle.get("text/plain", ""))
    mime_type = next((mime_type for mime_type in _REPR_METHODS if bundle.get(mime_type)), None)
    if mime_type is None:
        return RenderedOutput(text)
    data = bundle[mime_type]
    if mime_type in ("image/png", "image/jpeg"):
        image_bytes = base64.b64decode(data) if isinstance(data, str) else data
        return RenderedOutput(text, image=encode_image(image_bytes, text[:80]))
    markup = _to_html(mime_type, str(data))
    if not text or _DEFAULT_REPR.fullmatch(text):
        text = str(data)
    return RenderedOutput(text, truncate_html(markup))


def truncate_html(markup: str) -> str:
    """Truncate `markup` to `MAX_HTML_LENGTH`. The notice is first, so an unclosed tag cannot hide it."""
    if len(markup) <= MAX_HTML_LENGTH:
        return markup
    prefix = redact_prefix(markup, MAX_HTML_LENGTH)
    return f"<p>[cut: the last {len(markup) - MAX_HTML_LENGTH:,} characters of this output]</p>{prefix}"


def _call_repr_method(value: object, method: str, **options: None) -> Any:
    # Check the type, since a proxy instance may report every attribute.
    result = getattr(value, method)(**options) if hasattr(type(value), method) else None
    return result[0] if isinstance(result, tuple) else result  # the rest is metadata


def _to_html(mime_type: str, source: str) -> str:
    if mime_type == "text/html":
        return source
    if mime_type == "image/svg+xml":  # as an image, it can neither run script nor fetch anything
        encoded = base64.b64encode(redact(source).encode()).decode()
        return render_html(t'<img alt="Drawing" src="data:{mime_type};base64,{encoded}">')
    if mime_type == "text/latex" and not re.search(r"\$|\\[(\[]", source):
        source = f"$${source}$$"
    return render_html(t"<div data-markdown>{source}</div>")
