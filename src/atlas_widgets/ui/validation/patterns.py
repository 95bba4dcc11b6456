"""Rejects regular expressions with catastrophic backtracking, by static analysis.

A repeated group backtracks exponentially if a run of one character can be split among its repetitions in many
ways, as in `(a+)+`. The renderer's timeout handles the rarer cases.
"""

import functools
import re
import string
from itertools import combinations

# The standard library has no public parser for patterns.
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

from ...errors import ValidationError
from ..limits import MAX_PATTERN_LENGTH

_MAX_SAFE_REPEAT_COUNT = 10
_EMPTY_SET: frozenset[str] = frozenset()
_JAVASCRIPT_TO_PYTHON_SYNTAX = frozendict(
    {
        r"\(\?<(?![=!])": "(?P<",
        r"\\k<(\w+)>": r"(?P=\1)",
        r"\\[pP]\{[\w=]+\}": r"\\w",
        r"\[\^\]": r"[\\s\\S]",
    }
)


class _MatchSummary(NamedTuple):
    """How a subpattern matches runs of a single character."""

    optional: bool
    matched_characters: frozenset[str] = _EMPTY_SET
    """The characters for which the subpattern matches some run."""
    ambiguous_characters: frozenset[str] = _EMPTY_SET
    """The characters whose runs it can match in more than one way."""

    def filter_characters(self, characters: frozenset[str]) -> frozenset[str]:
        return characters if self.optional else characters & self.matched_characters


@functools.lru_cache(maxsize=256)
def check_pattern(pattern: str) -> None:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise ValidationError(f"A regex is too long: the limit is {MAX_PATTERN_LENGTH} characters.")
    source = pattern
    for javascript_syntax, python_syntax in _JAVASCRIPT_TO_PYTHON_SYNTAX.items():
        source = re.sub(javascript_syntax, python_syntax, source)
    try:
        _PatternAnalyzer(pattern).analyze_sequence(_parser.parse(source))
    except (re.error, OverflowError, RecursionError) as error:
        raise ValidationError(f"The regex {pattern!r} is not valid: {error}.") from None


class _PatternAnalyzer:
    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._alphabet = "".join({*string.printable, *pattern})

    def analyze_sequence(self, nodes: Any) -> _MatchSummary:
        summaries = [self._analyze_node(kind, value) for kind, value in nodes]
        matched_characters = _EMPTY_SET.union(*(summary.matched_characters for summary in summaries))
        for summary in summaries:
            matched_characters = summary.filter_characters(matched_characters)
        ambiguous_characters = matched_characters & _EMPTY_SET.union(
            *(summary.ambiguous_characters for summary in summaries)
        )
        return _MatchSummary(
            all(summary.optional for summary in summaries), matched_characters, ambiguous_characters
        )

    def _analyze_node(self, kind: Any, value: Any) -> _MatchSummary:
        match kind.name:
            case "LITERAL" | "NOT_LITERAL" | "IN" | "ANY":
                character_pattern = _compiler.compile(_parser.SubPattern(_parser.State(), [(kind, value)]))
                return _MatchSummary(False, frozenset(character_pattern.findall(self._alphabet)))
            case "SUBPATTERN":
                return self.analyze_sequence(value[-1])
            case "BRANCH":
                return self._analyze_branch([self.analyze_sequence(option) for option in value[1]])
            case "MAX_REPEAT" | "MIN_REPEAT":
                return self._analyze_repeat(value[0], value[1], self.analyze_sequence(value[2]))
            case "ASSERT" | "ASSERT_NOT":
                self.analyze_sequence(value[1])
        return _MatchSummary(True)

    def _analyze_branch(self, options: list[_MatchSummary]) -> _MatchSummary:
        matched_characters = _EMPTY_SET.union(*(option.matched_characters for option in options))
        if sum(option.optional for option in options) > 1:
            matched_characters = frozenset(self._alphabet)
        overlaps = (
            first.filter_characters(second.filter_characters(matched_characters))
            for first, second in combinations(options, 2)
        )
        ambiguous_characters = _EMPTY_SET.union(
            *overlaps, *(option.ambiguous_characters for option in options)
        )
        return _MatchSummary(
            any(option.optional for option in options), matched_characters, ambiguous_characters
        )

    def _analyze_repeat(self, min_count: int, max_count: int, body: _MatchSummary) -> _MatchSummary:
        if max_count > _MAX_SAFE_REPEAT_COUNT and body.ambiguous_characters:
            raise ValidationError(
                f"The regex {self._pattern!r} could run away: a repeated group can match the same text in "
                "many ways. Remove the inner repetition, or require a separator in the group."
            )
        return _MatchSummary(
            body.optional or min_count == 0,
            body.matched_characters,
            body.ambiguous_characters if min_count == max_count else body.matched_characters,
        )
