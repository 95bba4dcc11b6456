"""The `Tool` and its decorator."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Any, TypedDict, Unpack, get_args, overload

from ..errors import ValidationError
from ..events.payloads import ToolIcon
from ..utils.labels import humanize_name
from .approval import Approval
lazy from .signature import Signature

# The names that both Gemini and OpenAI accept.
_VALID_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


class ToolOptions(TypedDict, total=False):
    name: str
    """By default the function's name."""
    description: str | Callable[[], str]
    """The description sent to the model; by default the docstring."""
    title: str
    """The card's heading; by default the name, in words."""
    icon: ToolIcon
    requires_approval: bool | Callable[..., Any] | Approval
    card: Callable[..., Any]
    """Takes the result, then any of the tool's parameters by name, and returns a `ui` tree."""
    main_thread: bool
    """Run on the main thread, for objects such as a sqlite3 connection."""
    timeout: float | None
    """Seconds that a call may run. Waiting for approval or for the kernel does not count."""
    sends_output: bool
    """Send the tool's printed output, displays and traceback to the model. The card always shows them."""


class Tool[**P, R]:
    """A function that an agent may call. Calling it yourself calls the function, with no approval."""

    def __init__(self, function: Callable[P, R], **options: Unpack[ToolOptions]) -> None:
        if not callable(function):
            raise ValidationError(
                f"A tool must be a function, not {type(function).__name__} {function!r:.60}."
            )
        if unknown_options := options.keys() - ToolOptions.__annotations__.keys():
            # A misspelt `requires_approval` must not silently disable approval.
            valid_options = ", ".join(ToolOptions.__annotations__)
            raise ValidationError(
                f"@tool has no option {', '.join(sorted(unknown_options))}. It has: {valid_options}."
            )
        unwrapped = function.func if isinstance(function, functools.partial) else function
        unwrapped = inspect.unwrap(unwrapped, stop=lambda wrapped: isinstance(wrapped, Tool))
        if isinstance(unwrapped, Tool):
            options = unwrapped.options | options  # a wrapper inherits `requires_approval` and other options
        functools.update_wrapper(self, function, updated=())
        self.function = function
        self.options: ToolOptions = options
        self.name: str = options.get("name") or str(getattr(unwrapped, "__name__", type(unwrapped).__name__))
        self.title = options.get("title") or humanize_name(self.name)
        self.icon = options.get("icon")
        self.card = options.get("card")
        self.main_thread = options.get("main_thread", False)
        self.sends_output = options.get("sends_output", False)
        self.timeout = options.get("timeout")
        self._validate_options()
        self.approval = _to_approval(options.get("requires_approval", False))
        self._description = options.get("description") or inspect.getdoc(unwrapped) or self.title

    def _validate_options(self) -> None:
        name, timeout = self.name, self.timeout
        if not _VALID_NAME.fullmatch(name):
            raise ValidationError(
                f"{name!r} cannot name a tool: models accept up to 64 ASCII letters, digits, _ and -. "
                "Give it one with tool(function, name=...)."
            )
        if self.icon not in (None, *get_args(ToolIcon)):
            raise ValidationError(f"There is no icon {self.icon!r}. Use: {', '.join(get_args(ToolIcon))}.")
        if self.main_thread and inspect.iscoroutinefunction(self.function):
            raise ValidationError(f"Tool {name} is async, so it cannot run on the main thread. Use `def`.")
        is_number = isinstance(timeout, int | float) and not isinstance(timeout, bool)
        if timeout is not None and not (is_number and timeout > 0):
            raise ValidationError(f"timeout takes a number of seconds above 0; got {timeout!r}.")
        if inspect.isasyncgenfunction(self.function):
            raise ValidationError(f"Tool {name} is an async generator. Return its result instead.")
        if self.card is not None and not callable(self.card):
            raise ValidationError(f"The card of {name} must be a function that takes the result.")

    @property
    def description(self) -> str:
        return self._description() if callable(self._description) else self._description

    @functools.cached_property
    def signature(self) -> Signature:
        if isinstance(self.function, Tool):  # its schema may not come from a Python signature
            return self.function.signature
        return Signature(self.function, self.name)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Tool[..., R]:
        """Lets `@tool` decorate a method."""
        if instance is None:
            return self
        return Tool(self.function.__get__(instance, owner), **self.options)

    def __repr__(self) -> str:
        return f"<Tool {self.name}>"


AnyTool = Tool[..., Any]


@overload
def tool[**P, R](function: Callable[P, R], /, **options: Unpack[ToolOptions]) -> Tool[P, R]: ...
@overload
def tool[**P, R](**options: Unpack[ToolOptions]) -> Callable[[Callable[P, R]], Tool[P, R]]: ...
def tool[**P, R](function: Callable[P, R] | None = None, /, **options: Unpack[ToolOptions]) -> Any:
    """Give a function options as a tool: `@tool`, `@tool(requires_approval=True)` or `tool(f, name="g")`."""
    return functools.partial(Tool, **options) if function is None else Tool(function, **options)


def _to_approval(setting: bool | Callable[..., Any] | Approval) -> Approval | None:
    if isinstance(setting, Approval):
        if isinstance(setting.labels, str) or len(setting.labels) != 2:
            raise ValidationError('labels takes two texts, such as ("Send", "Discard").')
        return setting
    if callable(setting):
        return Approval(when=setting)
    return Approval() if setting else None
