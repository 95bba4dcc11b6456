"""The Tools panel's actions."""

import textwrap

from ...errors import ToolError, ValidationError
from ...events.argument_fields import parse_form
from ...runtime.conversation import Conversation
from ...runtime.template_tools.toolkit import Toolkit
from ...tools.templates import TemplateTool
from ...tools.templates.definition import collect_errors
from ...tools.templates.definition_types import ToolParameter
from ...tools.templates.example import WEATHER_EXAMPLE
from ...tools.tool import AnyTool
from ...utils.json_codec import dump_json
from ..transport.protocol import Action
from ..transport.publisher import encode_for_page
from ..transport.tool_protocol import CodeToolInfo, PreviewTool, TemplateToolInfo, ToolListing, ToolPreview

_MAX_SUMMARY_LENGTH = 200


def handle_action(conversation: Conversation, action: Action) -> bytes | None:
    """Handle a Tools panel `action` and return its response data, if any. Ignore other actions."""
    tools = conversation.tools
    if action["type"] == "list_tools":
        return encode_for_page(_list_tools(tools))
    if action["type"] == "preview_tool":
        return encode_for_page(_preview_tool(tools, action))
    if action["type"] == "save_tool":
        if action["replacing"] is None:
            tools.add(TemplateTool(**action["draft"]))
        else:
            tools.replace(TemplateTool(**action["draft"]), name=action["replacing"])
    elif action["type"] == "delete_tool":
        tools.remove(action["name"])
    return None


def _list_tools(tools: Toolkit) -> ToolListing:
    code_tools = tools.get_other_tools()
    caveats = dict.fromkeys(tools.shared, "Shared by all projects") | dict.fromkeys(
        tools.unsaved, "Not saved"
    )
    caveats |= {name: "Overridden in code" for agent_tools in code_tools.values() for name in agent_tools}
    return ToolListing(
        made=[
            TemplateToolInfo(definition=tool.definition, code=tool.as_code(), caveat=caveats.get(name, ""))
            for name, tool in tools.get_snapshot().items()
        ],
        given={
            agent: [_to_code_tool_info(tool) for tool in agent_tools.values()]
            for agent, agent_tools in code_tools.items()
            if agent_tools
        },
        notice=tools.notice,
        example=WEATHER_EXAMPLE,
    )


def _to_code_tool_info(tool: AnyTool) -> CodeToolInfo:
    return CodeToolInfo(
        name=tool.name,
        summary=textwrap.shorten(tool.description.partition("\n\n")[0], _MAX_SUMMARY_LENGTH, placeholder="…"),
        parameters=list(tool.signature.schema.get("properties", ())),
        needsApproval=tool.approval is not None,
    )


def _preview_tool(tools: Toolkit, action: PreviewTool) -> ToolPreview:
    draft = action["draft"]
    errors = collect_errors(draft)
    if "name" not in errors:
        try:
            tools.validate_new_tool_name(draft["name"], replacing=action["replacing"])
        except ValidationError as error:
            errors["name"] = str(error)
    samples = {p["name"]: _get_sample_value(p) for p in draft["parameters"] if p["required"]}
    preview = ToolPreview(faults=errors, samples=samples, result=None)
    if not errors.keys() & {"parameters", "template"}:
        # The result does not depend on the name or description, so render it even if they are invalid.
        name = "the_tool" if "name" in errors else draft["name"]
        tool = TemplateTool(name, "A draft.", parameters=draft["parameters"], template=draft["template"])
        schema = tool.signature.schema
        entered_values = {
            key: text for key, text in action["values"].items() if text and key in schema["properties"]
        }
        try:
            rendered = tool.function(**parse_form(schema, {}, samples | entered_values))["result"]
            preview["result"] = dump_json(rendered, indent=2)
        except (ValidationError, ToolError) as error:
            errors["values"] = str(error)
    return preview


def _get_sample_value(parameter: ToolParameter) -> str:
    return {"number": "1", "boolean": "true"}.get(parameter["type"], f"‹{parameter['name']}›")
