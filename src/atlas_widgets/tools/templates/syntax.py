"""Parses template text into a JSON value, reporting errors with their line and column."""

import json
import math
import re
from collections.abc import Collection
from typing import Any

from ...errors import ValidationError
from ...utils.json_codec import parse_json

MAX_TEMPLATE_DEPTH = 16
MAX_NUMBER_LENGTH = 100
PLACEHOLDER = re.compile(r"\{\{([^{}]*)\}\}")

# Strings are matched too, so that their contents are not read as other tokens.
_TOKEN = re.compile(
    r"""(?P<string>"(?:[^"\\\n]|\\.)*")(?P<colon>\s*:)?
    | (?P<bare>\{\{[^{}"\n]*\}\})
    | (?P<trailing_comma>,(?=\s*[]}]))
    | (?P<opening>[\[{]) | (?P<closing>[]}])
    | (?P<number>-?(?:[0-9][0-9.eE+-]*|NaN|Infinity))""",
    re.VERBOSE,
)
_CURLY_QUOTE = re.compile("[“”„‟«»]")
_SYNTAX_ERROR_HINTS = frozendict(
    {
        r"[“”„‟«»‘’]": 'this quote is curly. JSON needs straight double quotes (")',
        r"'": 'JSON needs double quotes ("), not single ones',
        r"True\b|False\b|None\b": "JSON spells these true, false and null",
        r"//|/\*|#": "JSON has no comments",
        r"\{\{": "a comma is missing before this placeholder, or it belongs inside the quotes",
    }
)
_DECODER_MESSAGES = frozendict(
    {
        "Expecting value": "a value is expected here. Text goes in double quotes",
        "Expecting property name": "a field's name is expected here, in double quotes",
        "Expecting ','": "a comma or a closing bracket is missing",
        "Expecting ':'": "a colon is missing",
        "Extra data": "there is more after the template's end. Put it all inside one { }",
        "Unterminated string": "this text has no closing quote",
        "Invalid control character": "a closing quote is missing. For a line break or tab, write \\n or \\t",
        "Invalid \\": "this backslash starts no escape. For a backslash itself, write \\\\",
    }
)


def parse_template(text: str, names: Collection[str]) -> Any:
    """Parse `text` as JSON that also allows unquoted placeholders and trailing commas."""
    _check_depth(text)
    try:
        # Mask placeholders with strings of equal length, so that error positions match `text`.
        json.loads(_TOKEN.sub(_mask_placeholder, text), parse_int=str)
    except json.JSONDecodeError as error:
        raise _convert_decode_error(text, error) from None
    _check_contents(text, names)
    return parse_json(_TOKEN.sub(_token_to_json, text))


def _mask_placeholder(token: re.Match[str]) -> str:
    return f'"{"_" * (len(token[0]) - 2)}"' if token["bare"] else _token_to_json(token)


def _token_to_json(token: re.Match[str]) -> str:
    if token["trailing_comma"]:
        return " "
    return json.dumps(token[0]) if token["bare"] else token[0]


def _convert_decode_error(text: str, error: json.JSONDecodeError) -> ValidationError:
    for pattern, cause in _SYNTAX_ERROR_HINTS.items():
        if re.compile(pattern).match(text, error.pos):
            return _create_syntax_error(text, error.pos, cause)
    cause = next(
        (message for prefix, message in _DECODER_MESSAGES.items() if error.msg.startswith(prefix)), error.msg
    )
    # A curly closing quote leaves the string unterminated, so the decoder fails at a later position.
    line_start = error.pos - error.colno + 1
    if curly_quote := _CURLY_QUOTE.search(text[line_start:].partition("\n")[0]):
        cause += f'. If the curly quote in column {curly_quote.start() + 1} ends a text, make it straight (")'
    return _create_syntax_error(text, error.pos, cause)


def _check_depth(text: str) -> None:
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += bool(token["opening"]) - bool(token["closing"])
        if depth > MAX_TEMPLATE_DEPTH:
            raise _create_syntax_error(
                text, token.start(), f"brackets may nest up to {MAX_TEMPLATE_DEPTH} deep"
            )


def _check_contents(text: str, names: Collection[str]) -> None:
    field_name_stack: list[set[str]] = []
    for token in _TOKEN.finditer(text):
        if token["opening"]:
            field_name_stack.append(set())
        elif token["closing"]:
            field_name_stack.pop()
        elif number := token["number"]:
            if len(number) > MAX_NUMBER_LENGTH or not math.isfinite(float(number)):
                raise _create_syntax_error(text, token.start(), f"JSON cannot hold the number {number:.20}")
        elif not token["trailing_comma"]:
            content = token["bare"] or json.loads(token["string"])
            _check_placeholders(token, content, names)
            if token["colon"]:
                if content in field_name_stack[-1]:
                    raise _create_syntax_error(
                        text, token.start(), f"there is already a field named {content!r:.80}"
                    )
                field_name_stack[-1].add(content)


def _check_placeholders(token: re.Match[str], content: str, names: Collection[str]) -> None:
    def create_token_error(invalid_text: str, cause: str) -> ValidationError:
        return _create_syntax_error(token.string, token.start() + max(token[0].find(invalid_text), 0), cause)

    for match in PLACEHOLDER.finditer(content):
        if match[1].strip() not in names:
            hint = f"use one of: {', '.join(names)}" if names else "remove the placeholder"
            raise create_token_error(
                match[0], f"{match[0]:.80} names no parameter. Add that parameter, or {hint}"
            )
    for literal_text in PLACEHOLDER.split(content)[::2]:
        if "{{" in literal_text:
            raise create_token_error(literal_text[literal_text.index("{{") :], "this {{ is not closed by }}")


def _create_syntax_error(text: str, position: int, cause: str) -> ValidationError:
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    return ValidationError(f"Line {line}, column {column} of the template: {cause}.")
