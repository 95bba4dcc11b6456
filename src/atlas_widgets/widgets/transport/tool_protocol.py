"""Messages of the Tools panel. The TypeScript types are generated from these."""

from typing import Literal, TypedDict

from ...tools.templates.definition_types import ToolDefinition


class TemplateToolInfo(TypedDict):
    definition: ToolDefinition
    code: str
    caveat: str
    """A short label if the tool is shared, unsaved or overridden; otherwise empty."""


class CodeToolInfo(TypedDict):
    """A tool written in code."""

    name: str
    summary: str
    parameters: list[str]
    needsApproval: bool


class ToolListing(TypedDict):
    made: list[TemplateToolInfo]
    given: dict[str, list[CodeToolInfo]]
    """Keyed by agent name."""
    notice: str
    example: ToolDefinition


class ListTools(TypedDict):
    type: Literal["list_tools"]


class ToolPreview(TypedDict):
    faults: dict[str, str]
    """Error messages, keyed by the invalid field of the draft or by "values"."""
    samples: dict[str, str]
    """The sample value for each required parameter that is left blank."""
    result: str | None
    """The rendered template as JSON text, so that numbers are not rounded in transport."""


class PreviewTool(TypedDict):
    """Validate `draft`, and render its template with `values`."""

    type: Literal["preview_tool"]
    draft: ToolDefinition
    replacing: str | None
    values: dict[str, str]


class SaveTool(TypedDict):
    type: Literal["save_tool"]
    draft: ToolDefinition
    replacing: str | None


class DeleteTool(TypedDict):
    type: Literal["delete_tool"]
    name: str


ToolAction = ListTools | PreviewTool | SaveTool | DeleteTool
