"""The conversation settings that can be changed after construction."""

from collections.abc import Callable
from typing import Any, get_args

from ..errors import ValidationError
from ..models.base import Model, Thinking
from ..models.function import ReplyFunction
from ..models.resolve import resolve_model
from .agent import Agent
from .budget import Budget
from .session import Session
from .template_tools.toolkit import Toolkit
lazy from .interrupt import Interrupt

ModelSpec = str | Model | ReplyFunction | None


class Configurable:
    """Properties whose setters validate the value and notify the session's change listeners."""

    session: Session
    tools: Toolkit
    _model_spec: ModelSpec

    @property
    def agent(self) -> Agent:
        """The entry agent. An assignment takes effect from the next turn."""
        return self.session.agent

    @agent.setter
    def agent(self, agent: Agent) -> None:
        validate_agent(agent)
        # A demo model is specific to its agent. If both are `None`, an API key may have been set since.
        if self.session.model is self.agent.demo_model:
            self.session.model = resolve_model(self._model_spec, demo=agent.demo_model)
        self.session.agent = agent
        self.session.notify_changed()

    @property
    def model(self) -> Model | None:
        """The model. An assignment takes effect from the next round."""
        return self.session.model

    @model.setter
    def model(self, spec: ModelSpec) -> None:
        self.session.model = resolve_model(spec, demo=self.agent.demo_model)
        self._model_spec = spec
        self.session.notify_changed()

    @property
    def budget(self) -> Budget | None:
        return self.session.budget

    @budget.setter
    def budget(self, budget: Budget | str | None) -> None:
        self.session.budget = Budget.of(budget)
        self.session.notify_changed()

    @property
    def thinking(self) -> Thinking | None:
        return self.session.thinking

    @thinking.setter
    def thinking(self, level: Thinking | None) -> None:
        if level not in (None, *get_args(Thinking)):
            raise ValidationError(
                f"thinking must be one of {', '.join(get_args(Thinking))}; got {level!r:.60}."
            )
        self.session.thinking = level
        self.session.notify_changed()

    @property
    def tool_synthesis(self) -> bool:
        return self.tools.accepts_proposals

    @tool_synthesis.setter
    def tool_synthesis(self, is_enabled: bool) -> None:
        self.tools.accepts_proposals = bool(is_enabled)
        self.session.notify_changed()

    @property
    def on_interrupt(self) -> Callable[[Interrupt], object] | None:
        return self.session.on_interrupt

    @on_interrupt.setter
    def on_interrupt(self, handler: Callable[[Interrupt], object] | None) -> None:
        if handler is not None and not callable(handler):
            raise ValidationError("on_interrupt must be a function, such as lambda pause: pause.approve().")
        self.session.on_interrupt = handler

    def settings(self) -> dict[str, Any]:
        """For hosts: return the keyword arguments for a conversation with the same settings."""
        names = ("model", "budget", "thinking", "on_interrupt", "tool_synthesis")
        arguments = {name: getattr(self, name) for name in names} | {"stored_tools": self.tools.uses_library}
        if self.model is self.agent.demo_model:  # the copy must not keep it if its agent changes
            arguments["model"] = self._model_spec
        return arguments | vars(self.session.timeout_policy)


def validate_agent(agent: Agent) -> Agent:
    if not isinstance(agent, Agent):
        hint = f" Did you mean {agent.__name__}()?" if hasattr(agent, "__name__") else ""
        raise ValidationError(f"Expected an Agent, not a {type(agent).__name__}.{hint}")
    return agent
