"""A live AI agent in a Jupyter cell."""

# Lazy imports let a chat render without waiting for modules that it may never use.
lazy from typing import Any

lazy from . import ui
lazy from .errors import ApprovalRequired, AtlasError, ToolError
lazy from .events.records import Prompt, Reply, ToolCall, Usage
lazy from .replay.replay import Replay
lazy from .runtime.agent import Agent
lazy from .runtime.budget import Budget
lazy from .runtime.conversation import Conversation
lazy from .runtime.interrupt import Decision, Interrupt
lazy from .runtime.turn import Turn
lazy from .storage.library import Library
lazy from .storage.vault import Vault
lazy from .tools.approval import Approval
lazy from .tools.builtin.render_ui import render_ui
lazy from .tools.builtin.run_python import run_python
lazy from .tools.choice import Choice, Option
lazy from .tools.context import ToolContext
lazy from .tools.mcp import McpServerError, McpTools, mcp_tools
lazy from .tools.templates import TemplateTool
lazy from .tools.tool import Tool, tool
lazy from .widgets.chat import AtlasChat
lazy from .widgets.magic import register_magic as _register_magic
lazy from .widgets.map.itinerary_map import ItineraryMap

__all__ = [
    "Agent",
    "Approval",
    "ApprovalRequired",
    "AtlasChat",
    "AtlasError",
    "Budget",
    "Choice",
    "Conversation",
    "Decision",
    "Interrupt",
    "ItineraryMap",
    "Library",
    "McpServerError",
    "McpTools",
    "Option",
    "Prompt",
    "Replay",
    "Reply",
    "TemplateTool",
    "Tool",
    "ToolCall",
    "ToolContext",
    "ToolError",
    "Turn",
    "Usage",
    "Vault",
    "mcp_tools",
    "render_ui",
    "run_python",
    "tool",
    "ui",
]


def load_ipython_extension(shell: Any) -> None:
    """Register the `%%atlas` magic on `%load_ext atlas_widgets`. Creating a chat also registers it."""
    _register_magic(shell)
