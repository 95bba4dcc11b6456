"""The entry point that converts any AG-UI log to the normal form that the reducer and front end read."""

from collections.abc import Iterable

from ..errors import ValidationError
from ..events.wire import Event, get_atlas_metadata
from ..normalization.deltas import merge_deltas
from ..normalization.external.runs import ExternalRunReader
from ..normalization.external.translator import RUN_END_TYPES
from ..normalization.sequencer import EventSequencer
from ..normalization.validation import validate_ag_ui_event, validate_atlas_payloads


class Normaliser:
    """Turns a stream of events into Atlas's normal form, as they arrive.

    A malformed event raises `ValidationError`. One that refers to something outside the log is dropped.
    Deltas come out unmerged, ready for `Log.append`.

    An external run whose `RUN_STARTED` has no `input` is buffered until it ends, since its prompt may
    arrive last.
    """

    def __init__(self) -> None:
        self._sequencer = EventSequencer()
        self._external_reader = ExternalRunReader(self._sequencer)
        self._in_atlas_run = False

    def feed(self, source: Event) -> list[Event]:
        """Process `source`, and return the normalised events that are ready."""
        validated_event = validate_ag_ui_event(source)
        kind = validated_event["type"]
        if kind == "RUN_STARTED":
            info = get_atlas_metadata(validated_event)
            self._in_atlas_run = isinstance(info, dict) and "turn" in info
            if self._in_atlas_run:
                self._external_reader.finish()
        if self._in_atlas_run:
            if kind != source["type"]:
                raise ValidationError(f"{source['type']!r:.60} is not a type of AG-UI event")
            validate_atlas_payloads(validated_event)
            self._sequencer.current_timestamp = validated_event.get(
                "timestamp", self._sequencer.current_timestamp
            )
            self._sequencer.write(validated_event)
            self._in_atlas_run = kind not in RUN_END_TYPES
        else:
            self._external_reader.read_event(validated_event)
        return self._sequencer.drain_events()

    def finish(self) -> list[Event]:
        """Return the remaining events. An unfinished run stays open, with its interrupts and open calls."""
        self._external_reader.finish()
        self._sequencer.end_step("ERROR")
        return self._sequencer.drain_events()


class EventError(ValidationError):
    """The event at `index` is malformed."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(f"Event {index + 1}: {cause}.")
        self.index = index
        self.cause = cause


def normalise(events: Iterable[Event]) -> list[Event]:
    """Return `events` in normal form without mutating them. A valid Atlas log is returned equal."""
    normaliser, index = Normaliser(), 0
    normalised: list[Event] = []
    try:
        for index, source in enumerate(events):  # noqa: B007
            normalised += normaliser.feed(source)
        normalised += normaliser.finish()
    except ValidationError as error:
        raise EventError(index, str(error)) from None
    return merge_deltas(normalised)
