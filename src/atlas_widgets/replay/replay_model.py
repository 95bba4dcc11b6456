"""A model that replays a recording's replies."""

from collections.abc import AsyncGenerator, Iterator, Sequence
from dataclasses import dataclass

from ..errors import DepartureError
from ..events.records import Message, Prompt, Reply, TextPart, Usage
from ..events.reducer import EventReducer
from ..events.wire import Event
from ..models.base import CallArgs, CallStart, Chunk, Finish, Model, Request, Text, Thought
from ..normalization.sequencer import EXTERNAL_PROVIDER
from .differences import HistoryComparer, describe_message


@dataclass(frozen=True)
class _Round:
    history: list[Message]
    """The full history, shared between rounds. This round received the first `sent_count` messages."""
    sent_count: int
    reply: Reply


class ReplayModel(Model):
    """Stateless and reusable: each request's history determines which recorded round to return."""

    provider = "replay"
    is_metered = counts_for_all_time = False

    def __init__(self, events: list[Event], title: str = "", *, check_outputs: bool = True) -> None:
        self.name = title or "recording"
        self._rounds = [entry for entry in _read_rounds(events) if entry.reply.finish_reason != "ERROR"]
        self._histories = list({id(entry.history): entry.history for entry in self._rounds}.values())
        self._comparer = HistoryComparer(events, check_outputs=check_outputs)

    @property
    def label(self) -> str:
        return "Recorded answers (no model is called)"

    def price(self, usage: Usage) -> float:
        return 0.0

    async def stream(self, request: Request) -> AsyncGenerator[Chunk]:
        reply = self._find_reply(_drop_notices(request.messages))
        _check_reply_matches(reply, request)
        for chunk in _generate_chunks(reply):
            yield chunk

    def _find_reply(self, messages: Sequence[Message]) -> Reply:
        # `load` starts a new history, so a recording may have several.
        comparisons = [
            (self._comparer.find_first_difference(entry, messages), entry) for entry in self._histories
        ]
        for (match_count, _), history in comparisons:
            if match_count < len(messages):
                continue
            for entry in self._rounds:
                if entry.history is history and entry.sent_count == match_count:
                    return entry.reply
        (match_count, difference), history = max(
            comparisons, key=lambda entry: entry[0][0], default=((0, ""), [])
        )
        if difference:
            raise _create_departure_error(difference)
        if match_count < len(history):
            raise _create_departure_error(
                f"It has no answer here: next in it is {describe_message(history[match_count])}."
            )
        suffix = (
            f", and now there is {describe_message(messages[match_count])}"
            if match_count < len(messages)
            else ""
        )
        raise _create_departure_error(f"The recording has ended{suffix}. Assign another model to go on.")


def _create_departure_error(difference: str) -> DepartureError:
    return DepartureError(f"The run departs from the recording. {difference}")


def _read_rounds(events: list[Event]) -> list[_Round]:
    reducer, rounds = EventReducer(), []
    history: list[Message] = []
    reducer_history, copied_count = reducer.history, 0
    for position, source in enumerate(events):
        reducer.apply_event(source, position)
        if reducer.history is not reducer_history:
            history, reducer_history, copied_count = [], reducer.history, 0
        history += _drop_notices(reducer_history[copied_count:])
        copied_count = len(reducer_history)
        if source["type"] == "STEP_STARTED" and reducer.turns and reducer.turns[-1].end is None:
            rounds.append(_Round(history, len(history), reducer.turns[-1].replies[-1]))
    return rounds


def _drop_notices(messages: Sequence[Message]) -> list[Message]:
    """Drop notices: the runtime adds them itself, and not all of them are logged."""
    return [entry for entry in messages if not (isinstance(entry, Prompt) and entry.is_notice)]


def _check_reply_matches(reply: Reply, request: Request) -> None:
    if reply.provider != EXTERNAL_PROVIDER and reply.agent != request.agent:
        raise _create_departure_error(f"The agent was {reply.agent!r}, and now it is {request.agent!r}.")
    if reply.calls and reply.finish_reason in ("CANCELLED", None):
        raise _create_departure_error("This reply was stopped before its tools ran, so they are not run now.")
    tools = [tool.name for tool in request.tools]
    for call in reply.calls:
        # A call that failed may have been for a tool that never existed.
        if call.name not in tools and call.status != "error":
            available_tools = ", ".join(tools) or "none"
            raise _create_departure_error(
                f"It calls {call.name!r}, which {request.agent} lacks. Its tools: {available_tools}."
            )


def _generate_chunks(reply: Reply) -> Iterator[Chunk]:
    call_count = 0
    for part in reply.parts:
        if isinstance(part, TextPart):
            yield from _generate_text_chunks(part)
        else:
            yield CallStart(part.name, part.id, part.signature)
            yield CallArgs(call_count, part.args_text)
            call_count += 1
    yield reply.usage or Usage()  # a round without usage would have an unknown cost
    if reply.finish_reason == "MAX_TOKENS":
        yield Finish("MAX_TOKENS")


def _generate_text_chunks(part: TextPart) -> Iterator[Chunk]:
    chunk_class = Text if part.kind == "text" else Thought
    offset = 0
    for span in part.signed_spans:
        start = max(span.start, offset)
        yield chunk_class(part.text[offset:start])
        offset = max(span.end, start)
        yield chunk_class(part.text[start:offset], span.signature)
    yield chunk_class(part.text[offset:])
