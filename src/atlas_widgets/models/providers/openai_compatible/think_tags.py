"""Separates `<think>` blocks from the answer, independently of chunk boundaries."""

import re
from collections.abc import Iterator

from ...base import Text, TextWasThought, Thought

_OPEN, _CLOSE = "<think>", "</think>"
_TOKEN = re.compile(r"(</?think>|`+|~{3,}|\n)")
_TAG_STARTS = "|".join(tag[:length] for tag in (_OPEN, _CLOSE) for length in range(1, len(tag)))
_UNFINISHED_TOKEN = re.compile(rf"(?:{_TAG_STARTS}|`+|~+)\Z")

ParsedChunk = Text | Thought | TextWasThought


class ThinkTagParser:
    """An opening tag is recognised at the start of the reply or of a line. Tags inside code are ignored.

    An unmatched closing tag ends a thinking block that the server's prompt template opened.
    """

    def __init__(self) -> None:
        self._buffer = ""
        self._code_tracker = _CodeTracker()
        self._is_thinking = False
        self._may_close_unopened = True
        self._leading_whitespace: str | None = ""
        """Whitespace at the start of the reply or after a tag; `None` once other text has arrived."""
        self._after_tag = False

    def disallow_unmatched_closing_tag(self) -> None:
        self._may_close_unopened = False

    def feed(self, text: str) -> Iterator[ParsedChunk]:
        text = self._buffer + text
        unfinished = _UNFINISHED_TOKEN.search(text)
        self._buffer = unfinished[0] if unfinished else ""
        return self._parse_text(text.removesuffix(self._buffer))

    def flush(self) -> Iterator[ParsedChunk]:
        text, self._buffer = self._buffer, ""
        return self._parse_text(text)

    def _parse_text(self, text: str) -> Iterator[ParsedChunk]:
        pending_text = ""
        for token in filter(None, _TOKEN.split(text)):
            if token not in (_OPEN, _CLOSE) or not self._is_active_tag(token):
                self._code_tracker.read(token)
                pending_text += token
                continue
            yield from self._emit_text(pending_text)
            if token == _CLOSE and not self._is_thinking and self._leading_whitespace is None:
                yield TextWasThought()
            pending_text, self._leading_whitespace, self._after_tag = "", "", True
            self._is_thinking, self._may_close_unopened = token == _OPEN, False
            self._code_tracker = _CodeTracker()
        yield from self._emit_text(pending_text)

    def _is_active_tag(self, tag: str) -> bool:
        code = self._code_tracker
        if self._is_thinking:
            # Thinking often has an unclosed code span or block, which must not mask the closing tag.
            return tag == _CLOSE and not code.just_opened_span
        if code.is_empty:
            return True
        if code.is_open:
            return False
        if tag == _CLOSE:
            return self._may_close_unopened
        self._may_close_unopened = False
        return not code.line_start

    def _emit_text(self, text: str) -> Iterator[ParsedChunk]:
        if self._leading_whitespace is not None:
            text = self._leading_whitespace + text
            if not text.strip():
                self._leading_whitespace = text
                return
            text, self._leading_whitespace = text.lstrip() if self._after_tag else text, None
        if text:
            yield Thought(text) if self._is_thinking else Text(text)


class _CodeTracker:
    """A minimal Markdown parser that tracks whether the text so far ends inside code."""

    def __init__(self) -> None:
        self.is_empty = True
        self.line_start = ""
        self.just_opened_span = False
        self._line_is_blank = True
        self._delimiter = ""
        self._in_block = False

    @property
    def is_open(self) -> bool:
        return bool(self._delimiter) or self.line_start.startswith(("    ", "\t"))

    def read(self, token: str) -> None:
        self.just_opened_span = False
        if token == "\n":
            self._in_block = len(self._delimiter) >= 3
            self._delimiter = self._delimiter if self._in_block else ""
            self.line_start, self._line_is_blank = "", True
            return
        if token.startswith("`") or (token.startswith("~~~") and self._line_is_blank):
            self._read_delimiter(token)
        self.line_start = (self.line_start + token)[:4]
        if not token.isspace():
            self.is_empty = self._line_is_blank = False

    def _read_delimiter(self, token: str) -> None:
        if not self._delimiter:
            self._delimiter, self.just_opened_span = token, len(token) < 3
        elif self._in_block:
            if self._line_is_blank and token.startswith(self._delimiter):
                self._delimiter, self._in_block = "", False
        elif token == self._delimiter:
            self._delimiter = ""
