"""The `%%atlas` cell magic."""

from typing import Any, Protocol

from IPython.core.error import UsageError
from IPython.core.magic import no_var_expand
from ipywidgets.widgets.widget import _instances as open_widgets

from ..utils.shell import get_ipython_shell


class _Chat(Protocol):
    comm: Any

    def ask(self, prompt: str) -> object: ...


def register_magic(chat_class: type[_Chat]) -> None:
    if not (shell := get_ipython_shell()):
        return

    def run_atlas_magic(line: str, cell: str) -> None:
        """Send this cell's text as a turn: `%%atlas` to the newest open chat, `%%atlas name` to that one."""
        chat = _find_chat(chat_class, line.strip(), shell.user_ns)
        if not cell.strip():
            raise UsageError("There is nothing to send. Write the prompt on the lines below %%atlas.")
        chat.ask(cell.strip())

    shell.register_magic_function(no_var_expand(run_atlas_magic), "cell", "atlas")


def _find_chat(chat_class: type[_Chat], name: str, namespace: dict[str, Any]) -> _Chat:
    if not name:
        chats = [widget for widget in list(open_widgets.values()) if isinstance(widget, chat_class)]
        if not chats:
            raise UsageError("No chat is open. Make one first: chat = AtlasChat(agent).")
        return chats[-1]
    if not name.isidentifier():
        raise UsageError("Only a chat's variable may follow %%atlas. Write the prompt on the lines below.")
    if name not in namespace:
        raise UsageError(f"There is no variable named {name}. Run the cell that makes the chat first.")
    chat = namespace[name]
    if not isinstance(chat, chat_class):
        raise UsageError(f"{name} is of type {type(chat).__name__}, not an AtlasChat.")
    if chat.comm is None:
        raise UsageError(f"{name} is closed. Run the cell that makes it again.")
    return chat
