"""The objects that the components of one conversation share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..concurrency.change_notifier import notify_waiters
from ..errors import StorageError, ValidationError
from ..events.log import Log
from ..events.wire import DELTA_ID_FIELDS, Event
from ..models.base import Model, Thinking
from ..tools.tool import AnyTool
from .agent import Agent
from .budget import Budget
from .callback_queue import CallbackQueue
from .state.result_cache import ResultCache
from .state.shared_state import SharedState
from .state.surfaces import SurfaceRegistry
from .wait import InterruptHost
lazy from ..storage.journal import Journal
lazy from .interrupt import Interrupt


@dataclass(frozen=True)
class TimeoutAndRetryPolicy:
    """Model timeouts in seconds, and the retry settings for a round that fails before any output."""

    first_chunk_timeout: float
    chunk_timeout: float
    round_timeout: float
    retries: int
    retry_delay: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, int | float) or not value >= 0:
                raise ValidationError(f"{name} must be a number that is not negative; got {value!r}.")


class Session:
    def __init__(self, agent: Agent, timeout_policy: TimeoutAndRetryPolicy) -> None:
        self.agent = agent
        self.model: Model | None = None
        self.timeout_policy = timeout_policy
        self.journal: Journal | None = None
        self.raises_storage_errors = True
        """False in hosts that display the notice of a failed write."""
        self.budget: Budget | None = None
        self.thinking: Thinking | None = None
        self.tool_sources: list[Callable[[Agent], Mapping[str, AnyTool]]] = []
        """Providers of additional tools, called in each round. An agent's own tool wins a name conflict."""
        self.on_interrupt: Callable[[Interrupt], object] | None = None
        self.interrupt_host: InterruptHost[Any] = InterruptHost()
        self.host_instructions = ""
        """Text that a host appends to every agent's instructions. It is not logged."""
        self.loaded_end_position = 0
        """The log before this position was loaded, so its remote threads may be in use elsewhere."""
        self.log = Log()
        self.state = SharedState(self.log)
        self.callbacks = CallbackQueue(self.log)
        self.surfaces = SurfaceRegistry(self.log, self.state, self.callbacks)
        self.change_listeners: list[Callable[[], None]] = []
        """Called under `log.lock` for changes that are not logged: to the agent, model or queue."""
        self.result_cache = ResultCache()
        self.log.listeners.append(_notify_waiters_of_event)

    def reset_after_fork(self) -> None:
        """Detach the child from the parent's frontend, listeners and conversation name."""
        self.log.reset_after_fork()
        self.log.listeners.append(_notify_waiters_of_event)
        self.callbacks.reset_after_fork()
        self.change_listeners, self.interrupt_host, self.raises_storage_errors = [], InterruptHost(), True
        if self.journal:
            self.journal.reset_after_fork()

    @property
    def added_instructions(self) -> str:
        """Text appended to an agent's instructions: loaded system messages, then `host_instructions`."""
        return "\n\n".join(filter(None, [self.log.reducer.loaded_instructions, self.host_instructions]))

    def flush_journal(self) -> bool:
        """Flush the journal, if any, and return whether that succeeded. Never call it under `log.lock`."""
        journal = self.journal
        return journal is None or journal.flush()

    def flush_journal_or_raise(self) -> None:
        """Like `flush_journal`, but a failure raises `StorageError` if `raises_storage_errors` is set."""
        if (journal := self.journal) and not journal.flush():
            self.raise_storage_error(journal.error)

    def raise_storage_error(self, error: StorageError | None) -> None:
        if error and self.raises_storage_errors:
            raise StorageError(f"The last changes are in memory, but are not saved yet. {error}") from error

    def get_agent_tools(self, agent: Agent) -> dict[str, AnyTool]:
        tools = agent.get_tools_by_name()
        if agent.remote_host:
            return tools
        for source in self.tool_sources:
            tools |= {name: tool for name, tool in source(agent).items() if name not in tools}
        return tools

    def notify_changed(self) -> None:
        notify_waiters()
        with self.log.lock:
            for listener in self.change_listeners:
                listener()


def _notify_waiters_of_event(event: Event) -> None:
    if event["type"] not in DELTA_ID_FIELDS:
        notify_waiters()
