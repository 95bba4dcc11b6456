"""Generates Python source for a definition. Values are emitted as literals, so none can execute."""

from collections.abc import Sequence

from .definition_types import ToolDefinition


def generate_code(definition: ToolDefinition) -> str:
    name = definition["name"]
    parameters = [f"{parameter!r}," for parameter in definition["parameters"]]
    template = [repr(line) for line in definition["template"].splitlines(keepends=True)]
    return (
        "from atlas_widgets import TemplateTool\n\n"
        # The suffix prevents a clash with a keyword or a builtin.
        f"{name}_tool = TemplateTool(\n"
        f"    {name!r},\n"
        f"    {definition['description']!r},\n"
        f"    parameters=[{_indent_lines(parameters)}],\n"
        f"    template=({_indent_lines(template)}),\n"
        ")\n"
    )


def _indent_lines(lines: Sequence[str]) -> str:
    return "".join(f"\n        {line}" for line in lines) + "\n    " if lines else ""
