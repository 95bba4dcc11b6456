"""Embeds bytes in HTML as gzip and base64, in a non-executable script element."""

import base64
import gzip
import io
import zlib
from html.parser import HTMLParser

from ...errors import ValidationError
from ...normalization.limits import MAX_REPLAY_BYTES
from ...utils.markup import Markup, render_html

_ID_PREFIX = "atlas-packed-"


def pack_content(name: str, content: bytes) -> Markup:
    text = Markup(base64.b64encode(gzip.compress(content, mtime=0)).decode())
    return render_html(t"<script type=application/gzip id={_ID_PREFIX}{name}>{text}</script>")


def extract_logs(html: str) -> list[bytes]:
    """Return the log of each recording in `html`, a page or a cell output, as `dump_log` wrote it."""
    logs: list[bytes] = []
    remaining_bytes = MAX_REPLAY_BYTES
    for number, text in enumerate(_LogExtractor(parse_iframes=True).find_logs(html), 1):
        try:
            with gzip.open(io.BytesIO(base64.b64decode("".join(text.split()), validate=True))) as stream:
                log = stream.read(remaining_bytes + 1)
        except (ValueError, OSError, EOFError, zlib.error) as error:
            raise ValidationError(f"Recording {number} in this HTML is damaged: {error}.") from None
        if not log:
            raise ValidationError(f"Recording {number} in this HTML is damaged: its log is missing.")
        remaining_bytes -= len(log)
        if remaining_bytes < 0:
            raise ValidationError(
                f"The recordings in this HTML unpack to more than {MAX_REPLAY_BYTES:,} bytes."
            )
        logs.append(log)
    return logs


class _LogExtractor(HTMLParser):
    """Parses the HTML, because a regular expression would also match lookalike text in the transcript."""

    def __init__(self, *, parse_iframes: bool) -> None:
        super().__init__()
        self._parse_iframes = parse_iframes
        self._encoded_logs: list[str] = []
        self._is_in_log = False

    def find_logs(self, html: str) -> list[str]:
        self.feed(html)
        self.close()
        return self._encoded_logs

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        self._is_in_log = tag == "script" and attributes.get("id") == f"{_ID_PREFIX}log"
        if self._is_in_log:
            self._encoded_logs.append("")
        elif tag == "iframe" and self._parse_iframes:
            self._encoded_logs += _LogExtractor(parse_iframes=False).find_logs(attributes.get("srcdoc") or "")

    def handle_data(self, data: str) -> None:
        if self._is_in_log:
            self._encoded_logs[-1] += data

    def handle_endtag(self, tag: str) -> None:
        self._is_in_log = False
