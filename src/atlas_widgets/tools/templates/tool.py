"""`TemplateTool`, a tool built from a definition."""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any

lazy import pydantic

from ...utils.json_codec import ExactNumber
from ...utils.labels import humanize_name
from ..tool import Tool
from .code import generate_code
from .definition import validate_definition
from .definition_types import ToolDefinition, ToolParameter
from .substitution import render_template
from .syntax import parse_template

SOURCE_NOTICE = "Made up from a template, not looked up."
_WARNING = "Its results are made up from a template, not looked up. Say so when you use them."


class TemplateTool(Tool[..., dict[str, Any]]):
    """A tool with no code: it returns a JSON template with its arguments substituted.

    It returns `{"source": ..., "result": ...}`, where `source` states that the result is mock data.

    Args:
        description: What the tool is for. The model reads it.
        parameters: Dicts with a `name`, and any of `type` ("string", "number" or "boolean"), `required`
            and `description`. By default a parameter is a required string.
        template: JSON text, a dict or a list, with `{{name}}` wherever an argument goes.
    """

    def __init__(
        self,
        name: str,
        description: str,
        *,
        parameters: Sequence[Mapping[str, Any]] = (),
        template: str | dict[str, Any] | list[Any],
    ) -> None:
        draft = {"name": name, "description": description, "parameters": parameters, "template": template}
        self._definition = validate_definition(draft)
        super().__init__(
            self._create_function(),
            name=name,
            description=f"{description.strip()}\n\n{_WARNING}",
            title=f"{humanize_name(name)} (made-up data)",
        )

    @property
    def definition(self) -> ToolDefinition:
        """A copy of the definition, as plain JSON. `TemplateTool(**definition)` recreates the tool."""
        return copy.deepcopy(self._definition)

    def as_code(self) -> str:
        """Return Python source that recreates this tool, for use in a notebook."""
        return generate_code(self._definition)

    def _create_function(self) -> Callable[..., dict[str, Any]]:
        # A signature lists required parameters first.
        parameters = sorted(self._definition["parameters"], key=lambda parameter: not parameter["required"])
        names = [parameter["name"] for parameter in parameters]
        template = parse_template(self._definition["template"], names)

        def render_result(*args: Any, **kwargs: Any) -> dict[str, Any]:
            raw_arguments = signature.bind_partial(*args).arguments | kwargs
            # The notice is part of the value, so that no wrapper, card or truncation can drop it.
            return {
                "source": SOURCE_NOTICE,
                "result": render_template(template, self.signature.validate(raw_arguments).values),
            }

        signature = inspect.Signature([_to_signature_parameter(parameter) for parameter in parameters])
        render_result.__dict__["__signature__"] = signature
        return render_result

    def __repr__(self) -> str:
        names = ", ".join(parameter["name"] for parameter in self._definition["parameters"])
        return f"<TemplateTool {self.name}({names})>"


def _to_signature_parameter(parameter: ToolParameter) -> inspect.Parameter:
    number_type = Annotated[float, pydantic.WrapValidator(_preserve_exact_number)]
    types: dict[str, Any] = {"string": str, "number": number_type, "boolean": bool}
    annotation = types[parameter["type"]] if parameter["required"] else types[parameter["type"]] | None
    return inspect.Parameter(
        parameter["name"],
        inspect.Parameter.POSITIONAL_ONLY,  # the one kind that may be named `from` or `class`
        default=inspect.Parameter.empty if parameter["required"] else None,
        annotation=Annotated[annotation, pydantic.Field(description=parameter["description"] or None)],
    )


def _preserve_exact_number(value: Any, validate_float: Callable[[Any], float]) -> Any:
    return value if type(value) in (int, ExactNumber) else validate_float(value)
