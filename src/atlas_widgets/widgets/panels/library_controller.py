"""Library panel actions, and history replacement that preserves the previous version."""

from collections.abc import Callable

from ...errors import StorageError, ValidationError
from ...tools.results.images import encode_images
from ..transport.protocol import Action, EntryRow
from ..transport.publisher import encode_for_page
lazy from ...replay.html.props import build_player_props
lazy from ...replay.replay import Replay
lazy from ...runtime.conversation import Conversation
lazy from ...runtime.turn import Turn
lazy from ...storage import usage_totals
lazy from ...storage.library import Entry, Library


class LibraryController:
    def __init__(self, conversation: Conversation, *, saves_previous_versions: bool) -> None:
        self.previous_versions: list[Replay] = []
        self.notice = f"Resumed “{conversation.name}” from the library." if conversation.resumed else ""
        self._conversation = conversation
        self._saves_previous_versions = saves_previous_versions

    def handle_action(self, action: Action) -> bytes | None:
        if action["type"] == "list_entries":
            return encode_for_page(
                [_to_entry_row(entry) for entry in Library().list(action["search"], limit=action["limit"])]
            )
        if action["type"] == "all_time":
            return encode_for_page(usage_totals.read_all_time_totals())
        if action["type"] == "open_entry":
            replay, modules = Library().open(action["entry"]), self._conversation.session.surfaces.modules
            return encode_for_page(build_player_props(replay.wire, replay.title, modules))
        if action["type"] == "save":
            self._conversation.save(None if action["turn"] is None else self._get_turn(action["turn"]))
        elif action["type"] == "continue_entry":
            Library().require_closed(action["entry"])  # else two chats could approve the same interrupt
            replay = Library().open(action["entry"])
            self._replace_history(lambda: self._conversation.load(replay))
        elif action["type"] == "delete_entry":
            Library().delete(action["entry"])
        elif action["type"] == "delete_all":
            Library().delete_all()
        elif action["type"] == "redo":
            self._redo_turn(self._get_turn(action["turn"]), action["text"])
        return None

    def _redo_turn(self, turn: Turn, text: str) -> None:
        images = encode_images(turn.images)  # loaded images may be corrupt, so validate before rewinding
        if not (text.strip() or images):
            raise ValidationError("The prompt is empty.")
        self._replace_history(lambda: self._conversation.rewind(turn))
        self._conversation.start(text, images=images)

    def _get_turn(self, turn_index: int) -> Turn:
        """Return the turn at `turn_index`, which the front end counts from the start of the log."""
        records = self._conversation.session.log.reducer.turns[turn_index : turn_index + 1]
        for turn in self._conversation.turns:
            if turn.record in records:
                return turn
        raise ValidationError("That turn is no longer part of this chat.")

    def _replace_history(self, replace: Callable[[], None]) -> None:
        conversation = self._conversation
        original, had_history = conversation.record(), bool(conversation.session.log.reducer.history)
        replace()
        if had_history:
            self.previous_versions.append(original)
            location = (
                "in the library"
                if self._save_version(original)
                else f"as chat.earlier[{len(self.previous_versions) - 1}]"
            )
            self.notice = f"Version {len(self.previous_versions)} of this conversation is kept {location}."
            conversation.session.notify_changed()

    def _save_version(self, original: Replay) -> bool:
        if self._conversation.is_stored:
            return True
        try:
            return self._saves_previous_versions and bool(Library().save(original))
        except StorageError:
            return False


def _to_entry_row(entry: Entry) -> EntryRow:
    saved_at = entry.saved_at.timestamp() * 1000
    return EntryRow(
        id=entry.id,
        title=entry.title,
        name=entry.name,
        agent=entry.agent,
        turns=entry.turns,
        savedAt=saved_at,
    )
