"""The planner's progress on the trip request, reconstructed from the message history."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal

from atlas_widgets import ToolCall
from atlas_widgets.models import Request

from ...formatting import normalize_name
from ...history import UserMessage, iter_history_entries, parse_result
from ..model import Call
from ..phrases import CANCEL_PATTERN, THANKS_PATTERN, get_next_weekday
from .trip_request import TripRequest, parse_request

Intent = Literal["wish", "thanks", "give_up", "bad_date", "unclear", "unclear_note"]


@dataclass
class Progress:
    trip_request: TripRequest | None = None
    intent: Intent = "unclear"
    """The intent of the last user message."""
    handoff_count: int = 0
    """The number of handoffs in the current turn."""
    reusable_calls: list[ToolCall] = field(default_factory=list)
    """Earlier calls whose results are still valid, so that a follow-up repeats only the changed calls."""
    recent_calls: list[ToolCall] = field(default_factory=list)
    """The calls since the last user message, with any status."""

    @classmethod
    def from_request(cls, request: Request) -> Progress:
        progress = cls()
        for entry in iter_history_entries(request.messages):
            if isinstance(entry, UserMessage):
                progress._apply_user_message(entry)
            else:
                progress.recent_calls.append(entry)
                progress.handoff_count += entry.name == "handoff_to"
        return progress

    def find_call(self, call: Call) -> ToolCall | None:
        """Return the latest tool call with the same name and arguments as `call`, if any."""
        calls = reversed([*self.reusable_calls, *self.recent_calls])
        return next((made for made in calls if (made.name, made.original_args) == call), None)

    def _apply_user_message(self, message: UserMessage) -> None:
        self.reusable_calls += [call for call in self.recent_calls if _is_reusable(call)]
        self.recent_calls = []
        if not message.is_rejection_note:
            self.handoff_count = 0
        if CANCEL_PATTERN.search(normalize_name(message.text)):
            self.intent = "give_up"
            return
        try:
            parsed = parse_request(message.text, self.trip_request)
        except ValueError:
            self.intent = "bad_date"
            return
        if parsed is None:
            if message.is_rejection_note:
                self.intent = "unclear_note"
            else:
                self.intent = "thanks" if THANKS_PATTERN.search(normalize_name(message.text)) else "unclear"
            return
        self.intent, self.trip_request = "wish", parsed.trip_request
        if parsed.is_new_request:
            self.reusable_calls = []
        if parsed.requests_another_flight:
            self.reusable_calls = [
                call for call in self.reusable_calls if call.name not in ("let_user_choose", "book_flight")
            ]
        if parsed.requests_return_flight:
            self.trip_request = self._create_return_request(parsed.trip_request)

    def _create_return_request(self, outbound: TripRequest) -> TripRequest:
        stays = [parse_result(call) for call in self.reusable_calls if call.name == "search_hotels"]
        check_in = (
            date.fromisoformat(stays[-1]["check_in"]) if stays else outbound.start or get_next_weekday()
        )
        start = check_in + timedelta(days=outbound.nights)
        return TripRequest(
            "flights",
            outbound.destination,
            outbound.origin,
            start=start,
            passengers=outbound.passengers,
            is_return_flight=True,
        )


def _is_reusable(call: ToolCall) -> bool:
    """Whether the result of `call` is reusable. `render_itinerary` is not: the user may edit the map."""
    if call.name == "let_user_choose":
        return call.status == "done"
    return call.name != "render_itinerary" and parse_result(call) is not None
