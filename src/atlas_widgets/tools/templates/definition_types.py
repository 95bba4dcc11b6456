"""JSON types of a template tool. Separate from validation, since every chat's protocol imports them."""

from typing import Literal, TypedDict

ParameterType = Literal["string", "number", "boolean"]


class ToolParameter(TypedDict):
    name: str
    type: ParameterType
    required: bool
    description: str


class ToolDefinition(TypedDict):
    name: str
    description: str
    parameters: list[ToolParameter]
    template: str
