"""A conversation with an agent. It needs no notebook.

The turn loop and storage modules are imported lazily, so that a chat is displayed before they load.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Self, TypedDict

lazy from ag_ui.core import BaseEvent

from ..concurrency.fork import register_for_fork
from ..concurrency.main_thread import main_thread
from ..errors import ValidationError
from ..events.records import Usage
from ..events.wire import to_models
from ..models.base import Thinking
from ..models.registry import register_environment_keys
from ..normalization.external.message_lists import create_messages_snapshot
from ..tools.results.images import encode_images
from ..utils.labels import humanize_name
from .agent import Agent
from .budget import Budget
from .config import Configurable, validate_agent
from .config import ModelSpec as ModelSpec
from .history.persistence import ConversationPersistence
from .history.turn_history import TurnHistory
from .loop.queue import TurnQueue
from .prompts import check_prompt
from .session import Session, TimeoutAndRetryPolicy
from .template_tools.toolkit import Toolkit
lazy from ..replay.replay import Replay
lazy from ..storage.library import Entry, Library
lazy from .history.turn_history import Turns as Turns
lazy from .interrupt import Interrupt
lazy from .loop.turn_run import TurnRun
lazy from .turn import Turn

Status = Literal["idle", "running", "waiting"]


class ConversationOptions(TypedDict, total=False):
    budget: Budget | str | None
    thinking: Thinking | None
    tool_synthesis: bool
    stored_tools: bool | None
    name: str | None
    resume: bool
    first_chunk_timeout: float
    chunk_timeout: float
    round_timeout: float
    retries: int
    retry_delay: float


class Conversation(Configurable):
    """Runs an agent's turns in the background, and records them in an event log.

    Args:
        model: A string such as "gemini:ID", a `Model`, or an async generator function that yields text.
        budget: Limits for each turn: a `Budget`, or "tight", "standard" or "generous".
        thinking: "low", "medium" or "high", for models that support a thinking level.
        on_interrupt: Called with each `Interrupt`. It may decide it, or leave it pending for the user.
        tool_synthesis: Let the agent propose template tools, each of which needs approval.
        stored_tools: Whether `tools` are stored in the library. Defaults to true in a chat or with a `name`.
        name: Write through to the library under this name, and resume from the entry stored under it.
        resume: If false, start with an empty history; the earlier entry stays in the library.
        first_chunk_timeout: Maximum seconds before the model's first output.
        chunk_timeout: Maximum seconds between later chunks.
        round_timeout: Maximum seconds for one whole round.
        retries: Maximum number of retries of a round that failed before any output.
        retry_delay: Seconds before the first retry. The delay doubles for each later retry.
    """

    def __init__(
        self,
        agent: Agent,
        *,
        model: ModelSpec = None,
        budget: Budget | str | None = None,
        on_interrupt: Callable[[Interrupt], object] | None = None,
        thinking: Thinking | None = None,
        tool_synthesis: bool = False,
        stored_tools: bool | None = None,
        name: str | None = None,
        resume: bool = True,
        first_chunk_timeout: float = 60,
        chunk_timeout: float = 30,
        round_timeout: float = 1800,
        retries: int = 2,
        retry_delay: float = 0.5,
    ) -> None:
        timeout_policy = TimeoutAndRetryPolicy(
            first_chunk_timeout, chunk_timeout, round_timeout, retries, retry_delay
        )
        register_environment_keys()
        self.session = Session(validate_agent(agent), timeout_policy)
        """For hosts: the log and the other objects that the conversation's components share."""
        self.queue = TurnQueue(self.session)
        """For hosts: the active turn and the queued turns."""
        self._turn_history = TurnHistory(self.session, self.queue)
        self.persistence = ConversationPersistence(self.session, self.queue, self._turn_history)
        """For hosts: writes the conversation through to a library."""
        self.model, self.budget, self.thinking = model, budget, thinking
        self.on_interrupt = on_interrupt
        main_thread.detect_host_loop()
        self.tools = Toolkit(self.session, stored=name is not None if stored_tools is None else stored_tools)
        self.tool_synthesis = tool_synthesis
        self.name = name
        register_for_fork(self)
        if name is not None:
            self.persistence.acquire_name(name, resume=resume)

    def reset_after_fork(self) -> None:
        """For hosts: called in the child of `os.fork()`."""
        self.session.reset_after_fork()
        self.queue.reset_after_fork()

    @property
    def resumed(self) -> bool:
        """For hosts: whether the history was restored from the library entry for `name`."""
        return self.persistence.resumed

    @property
    def is_stored(self) -> bool:
        """For hosts: whether everything so far has been written through to the library."""
        return self.persistence.is_stored

    @property
    def state(self) -> dict[str, Any]:
        """Plain JSON, shared with tools, surfaces and the map. Change it in place, or assign to it."""
        return self.session.state.current

    @state.setter
    def state(self, state: Mapping[str, Any]) -> None:
        self.session.state.replace(state)

    @property
    def status(self) -> Status:
        with self.session.log.lock:
            self.queue.end_inherited_turns()
            if self.queue.active is None:
                return "idle"
            return "waiting" if self.pending else "running"

    @property
    def usage(self) -> Usage | None:
        """The tokens that providers have reported over the whole conversation."""
        return self.session.log.reducer.usage

    @property
    def turns(self) -> list[Turn]:
        return list(self._turn_history.turns)

    @property
    def pending(self) -> list[Interrupt]:
        """The interrupts that are waiting for a decision."""
        self.queue.end_inherited_turns()
        active = self.queue.active
        return active.gate.pending if active else []

    @property
    def events(self) -> list[BaseEvent]:
        """A copy of the log, as `ag-ui-protocol` models."""
        self.session.state.publish_changes()
        return to_models(self.session.log.get_events())

    def ask(self, prompt: str = "", *, images: Any = None) -> Turn:
        """Run a turn to its end. Raises its error, or `ApprovalRequired` for an unanswerable interrupt."""
        return self.start(prompt, images=images).wait_or_raise()

    def start(self, prompt: str = "", *, images: Any = None, shown: str = "") -> Turn:
        """Queue a turn and return immediately. If a turn has a pending interrupt, the new one waits for it.

        `images` is one image or up to four: paths, bytes, PIL images or matplotlib figures.
        For hosts: `shown` is the text that the chat displays instead of `prompt`.
        """
        check_prompt(prompt, converted_images := encode_images(images))
        return self._enqueue_run(TurnRun(self.session, prompt, shown, converted_images))

    def click(self, card: str, action: dict[str, Any]) -> Turn | None:
        """For hosts: handle a card's `action`. Returns the turn that it starts, if it goes to the agent."""
        with self.session.log.lock:
            if (prompt := self.session.surfaces.handle_action(card, action)) is None:
                return None
            run = TurnRun(self.session, prompt, humanize_name(action["name"]))
            run.action = self.session.surfaces.to_remote_action(card, action)
            # A remote agent's cards stay enabled after a click, so ignore a double click here.
            unfinished = filter(None, (self.queue.active, *self.queue.waiting))
            if run.action and any(other.action == run.action for other in unfinished):
                return None
            return self._enqueue_run(run)

    def retry(self, *, after_stop: bool = False) -> Turn:
        """Continue the last turn, with a new budget, if it failed or hit a limit. No tool runs again."""

        def enqueue_retry() -> Turn:
            self.queue.end_inherited_turns()
            started_turns = [turn for turn in self._turn_history.turns if turn.record.has_started]
            reason = started_turns[-1].finish_reason if started_turns else None
            if reason in (None, "STOP") or (reason == "CANCELLED" and not after_stop):
                raise ValidationError(
                    "There is nothing to retry: the last turn did not fail or reach a limit."
                )
            return self._enqueue_run(started_turns[-1].create_retry_run())

        main_thread.detect_host_loop()
        return self.session.log.run_atomically(enqueue_retry)

    def cancel(self) -> None:
        """Stop the running turn, and cancel the queued turns."""
        self.queue.cancel_all()

    def show(self, surface: Any, *, partial: bool = False) -> None:
        """Add a card: a `ui` tree, or a list of A2UI messages. Messages may also update an earlier card.

        With `partial`, children that are not defined yet render as placeholders instead of raising.
        """
        self.session.state.publish_changes()
        self.session.surfaces.show_surface(surface, partial=partial)

    def patch_state(self, operations: Sequence[Mapping[str, Any]]) -> None:
        """Apply a JSON Patch to `state`. An invalid patch raises, and changes nothing."""
        self.session.state.apply_patch(operations)

    def record(self, turns: Turns = None) -> Replay:
        """Return a replay of all turns, or of `turns`: a `Turn`, an index, a slice, or a list of them."""
        return self._turn_history.create_replay(
            None if turns is None else self._turn_history.select_turn_records(turns)
        )

    def save(self, turns: Turns = None, *, title: str = "") -> Entry:
        """Save `record(turns)` in the library."""
        return Library().save(self.record(turns), title)

    def load(self, source: Replay | Iterable[Mapping[str, Any]]) -> None:
        """Load a replay, which replaces the history and the state, or a history of role/content dicts."""
        if isinstance(source, Replay):
            self._turn_history.load_events(source.wire)
        else:
            self._turn_history.load_snapshot(create_messages_snapshot(source, self.session.log))

    def before(self, turn: Turn | int) -> Replay:
        """For hosts: return a replay of everything before `turn`."""
        [record] = self._turn_history.select_turn_records(turn)
        return self._turn_history.create_replay(before=record if record.has_started else None)

    def rewind(self, turn: Turn) -> None:
        """For hosts: remove `turn` and later turns from the history. Their usage and cost still count."""
        self._turn_history.rewind_to_turn(turn.record)

    def fork(self, turn: Turn | int) -> Conversation:
        """Return a new conversation with the history before `turn`, to repeat or change its prompt."""
        branch = Conversation(self.agent.copy_team(), **self.settings())
        branch.load(self.before(turn))
        branch.tools.copy_from(self.tools)
        return branch

    def close(self) -> None:
        """Cancel all turns and reject new ones. The history remains readable."""
        self.queue.close("This conversation is closed. Make a new one to go on.")
        self.persistence.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _enqueue_run(self, run: TurnRun) -> Turn:
        main_thread.detect_host_loop()
        register_environment_keys()
        turn = Turn(run, self.queue)

        def add_turn() -> None:
            if self.model is None:
                self.model = None  # the setter resolves the model again: a key may have been set since
            self.session.state.publish_changes()
            if not turn.done:  # a `KeyboardInterrupt` may have cancelled it already
                self.queue.add(run)
                self._turn_history.turns.append(turn)

        try:
            self.session.log.run_atomically(add_turn)
        except KeyboardInterrupt:
            turn.cancel()
            raise
        return turn

    def __repr__(self) -> str:
        return f"<Conversation with {self.agent.name}: {len(self._turn_history.turns)} turns, {self.status}>"
