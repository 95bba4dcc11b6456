"""The chat widget."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Unpack

import traitlets
from IPython.display import display
lazy from ag_ui.core import BaseEvent

from ..itinerary.model import KIND_COLOURS
from ..runtime.conversation import Conversation, ConversationOptions, ModelSpec
from ..tools.context import copy_caller_context
from .cell_hooks import CellHooks
from .hosts.kernel import is_headless, is_interactive
from .hosts.served_apps import authorize_visitor_action, is_served_app
from .magic import register_magic
from .map.lazy_map import LazyMap
from .outputs.cell_outputs import CellOutputs
from .panels.library_controller import LibraryController
from .panels.settings_controller import SettingsController
from .traits import DelegatedTrait, TraitNotifier
from .transport.attachments import Attachments
from .transport.base_widget import AtlasWidget
from .transport.protocol import Action, ChatInfo, QueuedPrompt
from .transport.publisher import Publisher
from .transport.settings_protocol import Theme
lazy from ..replay.replay import Replay
lazy from ..runtime.agent import Agent
lazy from ..runtime.conversation import Turns
lazy from ..runtime.interrupt import Interrupt
lazy from ..runtime.loop.turn_run import TurnRun
lazy from ..runtime.template_tools.toolkit import Toolkit
lazy from ..runtime.turn import Turn
lazy from ..storage.library import Entry
lazy from . import actions
lazy from .map.itinerary_map import ItineraryMap
lazy from .panels import tools_controller
lazy from .panels.connection_check import check_connection


class AtlasChat(AtlasWidget):
    """A live agent in a notebook cell, with the arguments and methods of `Conversation`.

    `status`, `usage` and `state` support `observe`. Omitted arguments default to the saved settings.

    Args:
        height: The chat's height in pixels.
        theme: "light", "dark", or "host" to follow the notebook.
        inspector: Start with the inspector open.
        record: Write static transcripts to cell outputs, so that a saved notebook shows the conversation.
    """

    status = DelegatedTrait()
    usage = DelegatedTrait()
    state = DelegatedTrait()
    agent = DelegatedTrait()
    model = DelegatedTrait()
    budget = DelegatedTrait()
    thinking = DelegatedTrait()
    tool_synthesis = DelegatedTrait()
    on_interrupt = DelegatedTrait()

    _batch = traitlets.Bytes().tag(sync=True)

    def __init__(
        self,
        agent: Agent,
        *,
        model: ModelSpec = None,
        on_interrupt: Callable[[Interrupt], object] | None = None,
        height: int = 600,
        record: bool = True,
        inspector: bool = False,
        theme: Theme | None = None,
        **options: Unpack[ConversationOptions],
    ) -> None:
        if options.get("stored_tools") is None:
            options["stored_tools"] = True
        name, resume = options.pop("name", None), options.pop("resume", True)
        self.conversation = Conversation(agent, model=model, on_interrupt=on_interrupt, **options)
        # The UI displays storage errors and the write is retried. A headless run has no UI, so it raises.
        self.conversation.session.raises_storage_errors = is_headless() and not is_served_app()
        if name is not None:
            self.conversation.name = name
            self.conversation.persistence.acquire_name(name, resume=resume)
        self._creation_context = copy_caller_context()
        """Front-end actions have no Python caller, so they run in the context that created the chat."""
        explicit_options = {
            name: value for name, value in (("model", model), ("theme", theme)) if value is not None
        }
        self._settings = SettingsController(
            self.conversation, {**options, **explicit_options}, is_recording=record
        )
        self._attachments = Attachments()
        self._height = int(height)
        self._opens_inspector = inspector
        self._is_served = is_served_app()
        self._lazy_map = LazyMap(self.conversation)
        session = self.conversation.session
        self._publisher = Publisher(
            session.log, self._build_chat_info, lambda batch: setattr(self, "_batch", batch)
        )
        self._publisher.has_listener = is_interactive()
        self._library_controller = LibraryController(
            self.conversation, saves_previous_versions=record and not self._is_served
        )
        self._outputs = CellOutputs(session, session.log.thread_id, self._publisher.flush, record=record)
        super().__init__(_chat_id=session.log.thread_id, _batch=self._publisher.create_initial_batch())
        trait_notifier = TraitNotifier(self, self.conversation)
        with session.log.lock:
            listeners = (self._publisher, trait_notifier, self._outputs, self._settings, self._lazy_map)
            session.log.listeners += [listener.on_event for listener in listeners]
            session.change_listeners += [
                self._publisher.schedule_flush,
                trait_notifier.notify_if_changed,
                self._outputs.on_change,
            ]
            session.interrupt_host = self._outputs
            self._publisher.schedule_flush()
            self._lazy_map.create_map_if_needed()
        self._cell_hooks = CellHooks(self.conversation)
        register_magic(AtlasChat)

    @property
    def map(self) -> ItineraryMap:
        """The map beside the chat. It is displayed once the state contains an itinerary."""
        return self._lazy_map.map

    @property
    def theme(self) -> Theme:
        return self._settings.theme

    @theme.setter
    def theme(self, theme: Theme) -> None:
        self._settings.theme = theme

    @property
    def tools(self) -> Toolkit:
        """The tools created in the Tools panel or by the agent."""
        return self.conversation.tools

    @property
    def turns(self) -> list[Turn]:
        return self.conversation.turns

    @property
    def pending(self) -> list[Interrupt]:
        return self.conversation.pending

    @property
    def events(self) -> list[BaseEvent]:
        return self.conversation.events

    @property
    def earlier(self) -> list[Replay]:
        """Previous versions of the conversation, replaced by editing a prompt or loading a library entry."""
        return list(self._library_controller.previous_versions)

    def ask(self, prompt: str = "", *, images: Any = None, show: bool = True) -> Turn:
        """Run a turn and block until it ends. Cards stay interactive; a kernel interrupt cancels the turn.

        `images` is one image or a list of up to four: paths, bytes, PIL images or matplotlib figures.
        If `show` is true, the turn and then its record are displayed under the running cell.
        """
        turn = self.conversation.start(prompt, images=images)
        try:
            with self._outputs.display_while_waiting(turn, show=show):
                return turn.wait_or_raise()
        except KeyboardInterrupt:
            turn.cancel()
            raise

    def start(self, prompt: str = "", *, images: Any = None) -> Turn:
        """Queue a turn without blocking. The returned `Turn` is awaitable."""
        return self.conversation.start(prompt, images=images)

    def retry(self) -> Turn:
        return self.conversation.retry()

    def cancel(self) -> None:
        self.conversation.cancel()

    def check_connection(self) -> None:
        """Send the model a minimal request outside the conversation. Raises `AtlasError` on failure."""
        check_connection(self.model)

    def show(self, surface: Any, *, partial: bool = False) -> None:
        self.conversation.show(surface, partial=partial)

    def patch_state(self, operations: Sequence[Mapping[str, Any]]) -> None:
        self.conversation.patch_state(operations)

    def record(self, turns: Turns = None) -> Replay:
        return self.conversation.record(turns)

    def save(self, turns: Turns = None, *, title: str = "") -> Entry:
        return self.conversation.save(turns, title=title)

    def load(self, source: Replay | Iterable[Mapping[str, Any]]) -> None:
        self.conversation.load(source)

    def fork(self, turn: Turn | int) -> AtlasChat:
        """Return a new chat with a copy of the history before `turn`."""
        history, settings = self.conversation.before(turn), self.conversation.settings()
        settings["theme"] = self.theme
        forked_chat = AtlasChat(
            self.agent.copy_team(), height=self._height, record=self._outputs.is_recording, **settings
        )
        forked_chat.load(history)
        forked_chat.tools.copy_from(self.tools)
        return forked_chat

    def close(self) -> None:
        """Cancel the running turn and remove the chat from the page."""
        if self.comm is not None:
            try:
                self.conversation.close()
            finally:
                self._cell_hooks.unregister_hooks()
                self._settings.close()
                self._publisher.has_listener = False
                self._lazy_map.close()
                super().close()

    def _ipython_display_(self, **_: Any) -> None:
        """Display the record as a separate output: one with a widget reopens as "model not found"."""
        data, metadata = (self.comm and self._repr_mimebundle_()) or ({"text/plain": repr(self)}, {})
        display(data, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]
        self._outputs.on_chat_displayed()
        self._cell_hooks.on_chat_displayed()

    def __repr__(self) -> str:
        return f"<AtlasChat with {self.conversation.agent.name}>"

    def _build_chat_info(self) -> ChatInfo:
        conversation = self.conversation
        agent, model = conversation.agent, conversation.model
        model_label = model.label if model else None
        return {
            "agent": agent.name,
            "description": agent.description,
            "model": f"AG-UI at {agent.remote_host}" if agent.remote_host else model_label,
            "isDemo": model is not None and model is agent.demo_model,
            "samplePrompts": list(agent.sample_prompts),
            "queued": list(map(_to_queued_prompt, conversation.queue.waiting)),
            "modules": conversation.session.surfaces.modules,
            "mapId": self._lazy_map.model_id,
            "mapNote": self._lazy_map.note,
            "pinColours": KIND_COLOURS,
            "height": self._height,
            "opensInspector": self._opens_inspector,
            "isServed": self._is_served,
            "notice": conversation.queue.close_reason or self._library_controller.notice,
            "settings": self._settings.get_info(),
            "recordPage": self._outputs.record_client_id,
        }

    def _handle_action(self, action: Action, client_id: str, buffers: Sequence[memoryview]) -> bytes | None:
        if self._is_served:
            authorize_visitor_action(action["type"])
        if action["type"] == "sync":
            self._outputs.register_client(client_id)
            return self._publisher.create_sync_batch(action["position"])
        return self._creation_context.copy().run(self._dispatch_action, action, client_id, buffers)

    def _dispatch_action(self, action: Action, client_id: str, buffers: Sequence[memoryview]) -> bytes | None:
        if action["type"] == "attach":
            self._attachments.add_images(client_id, buffers)
        elif action["type"] == "say":
            images = self._attachments.pop_images(client_id, action.get("images", []))
            actions.send_message(self.conversation, action["text"], images)
        elif action["type"] == "resize_map":
            self.map.resize(action["width"], action["height"])
        elif action["type"] == "focus_map":
            self.map.fit(action["index"])
        else:
            actions.handle_action(self.conversation, action)
        return (
            self._library_controller.handle_action(action)
            or self._settings.handle_action(action)
            or tools_controller.handle_action(self.conversation, action)
            or super()._handle_action(action, client_id, buffers)
        )


def _to_queued_prompt(run: TurnRun) -> QueuedPrompt:
    queued = QueuedPrompt(shown=run.display_text, text=run.prompt or "")
    if run.images:
        queued["images"] = len(run.images)
    return queued
