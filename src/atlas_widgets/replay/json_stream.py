"""Parses JSON values from JSON Lines, a JSON array or a server-sent event stream."""

import io
import json
import re
from typing import Any

from ..errors import ValidationError
from ..normalization.limits import MAX_EVENT_COUNT
from ..utils.json_codec import DECODER

_HTTP_HEAD = re.compile(r"^HTTP/\S+ \d{3}.*\n(?:[\w-]+:.*\n)*\n", re.MULTILINE)
_SSE_FRAMING = re.compile(
    r"""^(?: event:\ ?(?:ping|heartbeat|keep-?alive)\ *\ndata:.*
           | data:\ *\[DONE\]\ *$
           | data:
           | (?:event|id|retry|):.* )""",
    re.MULTILINE | re.VERBOSE,
)
_WHITESPACE = re.compile(r"\s*")
_EVENT_LIMIT_MESSAGE = f"a replay holds at most {MAX_EVENT_COUNT:,} events"


class LineError(ValidationError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line:,}: {cause}")


def decode_text(data: bytes) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LineError(line, f"this is not {error.encoding.upper()} text") from None


class JsonStreamParser:
    """Parses `text` into `items`, recording the start offset of each."""

    def __init__(self, text: str) -> None:
        self.items: list[Any] = []
        self._start_offsets: list[int] = []
        # An SSE parser would lose the line numbers and skip damaged lines, so the framing is blanked instead.
        if not text.startswith(("{", "["), _skip_whitespace(text, 0)):
            text = _SSE_FRAMING.sub(_keep_newlines, _HTTP_HEAD.sub(_keep_newlines, text))
        self._text = text
        self._parse_items()

    def create_item_error(self, index: int, cause: str) -> LineError:
        start = self._start_offsets[index]
        if index and self._text.find("\n", self._start_offsets[index - 1], start) < 0:
            cause = f"in event {index + 1:,}, {cause}"
        return self._create_line_error(start, cause)

    def _create_line_error(self, position: int, cause: str) -> LineError:
        return LineError(self._text.count("\n", 0, position) + 1, cause)

    def _parse_items(self) -> None:
        text, decode_value = self._text, DECODER.raw_decode
        position = _skip_whitespace(text, 0)
        if in_array := text.startswith("[", position):
            position = _skip_whitespace(text, position + 1)
        while position < len(text):
            if in_array and text[position] == "]":
                in_array, position = False, _skip_whitespace(text, position + 1)
                continue
            if len(self.items) == MAX_EVENT_COUNT:
                raise self._create_line_error(position, _EVENT_LIMIT_MESSAGE)
            try:
                value, end = decode_value(text, position)
            except (ValueError, RecursionError) as error:
                raise self._create_line_error(position, _describe_error(error)) from None
            self.items.append(value)
            self._start_offsets.append(position)
            position = _skip_whitespace(text, end)
            if in_array and text.startswith(",", position):
                position = _skip_whitespace(text, position + 1)
        if in_array:
            raise self._create_line_error(len(text.rstrip()), "the file ends inside its JSON array")


def _describe_error(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        problem = f"{error.msg.removesuffix(' at')} at line {error.lineno:,}, column {error.colno:,}"
        return f"this is not JSON, or it is cut short ({problem})"
    return "the data nests too deeply" if isinstance(error, RecursionError) else "a number is too long"


def _skip_whitespace(text: str, position: int) -> int:
    space = _WHITESPACE.match(text, position)
    assert space
    return space.end()


def _keep_newlines(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")
