"""The user's request to the architect, accumulated from all user messages."""

import re
from dataclasses import dataclass, field
from typing import Literal

from atlas_widgets import ToolCall
from atlas_widgets.models import Request

from ...architect.cards import ADD_ANOTHER_STOP
from ...architect.memory import is_decided
from ...cities import find_city
from ...formatting import get_town, normalize_name
from ...history import UserMessage, iter_history_entries
from ..mentions import find_mentions
from ..phrases import (
    CANCEL_PATTERN,
    CONTINUE_PATTERN,
    NEGATION_PATTERN,
    THANKS_PATTERN,
    has_only_stop_words,
    parse_count,
    parse_night_count,
    parse_preferences,
)
from .places import find_place_name, load_places_by_region

Intent = Literal[
    "plan",
    "finish",
    "start_over",
    "remove",
    "musing",
    "greeting",
    "thanks",
    "other_city",
    "unclear",
    "unclear_note",
]

_CATEGORIES = frozendict(
    {
        "food": r"food|foodie|eat|eating|restaurants?|lunch|dinner|hungry|markets?|cafes?|pastry|pastries",
        "museum": r"museums?|art|galleries|gallery|culture|indoors?",
        "sight": r"sights?|history|historic|landmarks?|monuments?|architecture|church(es)?|castles?|temples?",
        "viewpoint": r"views?|viewpoints?|sunset|panorama",
        "park": r"parks?|gardens?|nature|outdoors?|green|quiet|quieter|relaxing",
        "nightlife": r"nightlife|bars?|music|drinks?|fado|evening",
    }
)
_PLAN_REQUEST = re.compile(r"\b(plan|itinerary|trip|build|lets go)\b")
_ANOTHER_DAY = re.compile(r"\b(another|one more|add a|an extra) day\b")
_ANOTHER_STOP = re.compile(
    rf"\b({normalize_name(ADD_ANOTHER_STOP)}|another|one more|next|skip|something else)\b"
)
_FINISH = re.compile(r"\b(enough|done|finish|finished|thats (all|it)|wrap( it)? up)\b")
_START_OVER = re.compile(r"\b(start (over|again)|restart|clear the (map|plan))\b")
_REMOVE = re.compile(r"\b(remove|delete|take (out|off))\b")
_QUESTION = re.compile(r"^(whats?|when|who|why|how|is|does)\b(?! about\b)")
_GREETING = re.compile(r"^(hi|hello|hey|good (morning|afternoon|evening))\b")


@dataclass
class PlanRequest:
    region: str = ""
    days: int = 2
    intent: Intent = "unclear"
    """The intent of the last user message."""
    preferred_categories: list[str] = field(default_factory=list)
    """Categories for the whole trip."""
    excluded: set[str] = field(default_factory=set)
    """Category and place names."""
    ignored_cities: str = ""
    """Additional cities in the last user message, which are not planned."""
    next_stop_preferences: list[str] = field(default_factory=list)
    """Categories, or a place name, to prefer until the next stop is added."""
    after_recap: bool = False
    """The plan was finished, so one stop is added at a time."""
    recent_calls: list[ToolCall] = field(default_factory=list)
    """The calls since the last user message."""

    @classmethod
    def from_request(cls, request: Request) -> PlanRequest:
        plan_request, has_active_plan = cls(), False
        for entry in iter_history_entries(request.messages):
            if isinstance(entry, UserMessage):
                plan_request.recent_calls = []
                plan_request.intent = plan_request._apply_user_message(entry)
                continue
            plan_request.recent_calls.append(entry)
            has_active_plan = has_active_plan or is_decided(entry, request.state)  # false before a Start over
            if entry.status == "done":
                plan_request.next_stop_preferences = []
                plan_request.after_recap |= entry.name == "finish_trip" and has_active_plan
        return plan_request

    def _apply_user_message(self, message: UserMessage) -> Intent:
        words = normalize_name(message.text).replace("not enough", "more")
        self.ignored_cities = ""
        if _START_OVER.search(words):
            return "start_over"
        if self.region and _REMOVE.search(words) and not message.is_rejection_note:
            return "remove"
        if name := find_place_name(words, self.region):
            if re.search(rf"\b{NEGATION_PATTERN} {normalize_name(name)}\b", words):
                self.excluded.add(name)
            else:
                self.next_stop_preferences, self.excluded = [name], self.excluded - {name}
            return "plan"
        liked, disliked = parse_preferences(words, _CATEGORIES)
        days = self._parse_day_count(words)
        requests_plan = bool(days or _PLAN_REQUEST.search(words))
        region, *others = _parse_regions(
            message.text, include_unknown=requests_plan and not message.is_rejection_note
        ) or [""]
        if (
            region
            and _is_off_topic_question(message.text)
            and not (requests_plan or liked or message.is_rejection_note)
        ):
            return "unclear"  # as in "What is the weather in Paris?"
        if region and region not in load_places_by_region():
            return "other_city"
        if region and (requests_plan or region != self.region):
            self.region, self.days, self.after_recap = region, days or self.days, False
            self.preferred_categories, self.excluded, self.next_stop_preferences = liked, set(disliked), []
            self.ignored_cities = " and ".join(map(get_town, others))
            return "plan" if requests_plan or message.is_rejection_note else "musing"
        if days:
            self.days, self.after_recap = days, False
        if not self.region:
            return "greeting" if requests_plan or _GREETING.search(words) else "unclear"
        if days or liked or disliked:
            self.next_stop_preferences, self.excluded = liked, (self.excluded | set(disliked)) - set(liked)
            return "plan"
        if _FINISH.search(words) or CANCEL_PATTERN.search(words):
            return "finish"
        if THANKS_PATTERN.search(words) and not message.is_rejection_note:
            return "thanks"
        if words in ("no", "no thanks"):
            return "plan" if message.is_rejection_note else "thanks"
        if requests_plan or CONTINUE_PATTERN.search(words) or _ANOTHER_STOP.search(words):
            return "plan"
        return "unclear_note" if message.is_rejection_note else "unclear"

    def _parse_day_count(self, words: str) -> int | None:
        if _ANOTHER_DAY.search(words):
            return self.days + 1
        return parse_count("day", words) or parse_night_count(words)


def _is_off_topic_question(text: str) -> bool:
    if not _QUESTION.search(normalize_name(text)):
        return False
    _, remaining_text = find_mentions(text)
    return not has_only_stop_words(remaining_text.removeprefix("whats"))


def _parse_regions(text: str, *, include_unknown: bool) -> list[str]:
    """Return the destinations in `text`. If none is known, `include_unknown` returns the names as typed."""
    mentions = [mention for mention in find_mentions(text)[0] if mention.role != "from"]
    known = [find_city(mention.place).label for mention in mentions if mention.is_known]
    return list(dict.fromkeys(known or [mention.place for mention in mentions if include_unknown]))
