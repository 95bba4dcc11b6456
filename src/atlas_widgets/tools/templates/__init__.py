"""Tools whose result is rendered from a JSON template. docs/tool-builder.md specifies them."""

lazy from .tool import TemplateTool

__all__ = ["TemplateTool"]
