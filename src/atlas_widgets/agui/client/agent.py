"""An agent that runs on an AG-UI server."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ...errors import ValidationError
from ...runtime.step_executor import ExternalAgent
from ...tools.mcp import McpTools
from ...utils.json_codec import dump_json, parse_json
from .endpoint import Endpoint
from .step_executor import RemoteStepExecutor


class RemoteAgent(ExternalAgent):
    """An `Agent` that runs on an AG-UI server, which supplies the model and the instructions.

    Args:
        url: The URL of the endpoint that accepts AG-UI's `RunAgentInput`.
        headers: Sent with every run, and excluded from logs, errors and outputs.
        tools: Notebook functions that the agent may call. Approval applies as for any tool.
        context: Descriptions and their values, sent as the run's `context`.
        forwarded_props: Sent as the run's `forwardedProps`.
        timeout: The read timeout, in seconds.
        max_rounds: The maximum number of consecutive runs without user input.
    """

    def __init__(
        self,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        tools: Iterable[Callable[..., Any] | McpTools] = (),
        name: str = "Remote agent",
        description: str = "",
        sample_prompts: Iterable[str] = (),
        context: Mapping[str, str] | None = None,
        forwarded_props: Mapping[str, Any] | None = None,
        timeout: float = 300,
        max_rounds: int = 8,
    ) -> None:
        super().__init__(
            name, tools=tools, description=description, max_rounds=max_rounds, sample_prompts=sample_prompts
        )
        context_entries = [
            {"description": str(label), "value": str(value)}
            for label, value in _validate_json_option("context", context).items()
        ]
        fixed_input = {
            "context": context_entries,
            "forwardedProps": _validate_json_option("forwarded_props", forwarded_props),
        }
        executor = RemoteStepExecutor(Endpoint(url, headers or {}, timeout), fixed_input)
        self.executor, self.remote_host = executor, executor.host

    def __repr__(self) -> str:
        return f"<RemoteAgent {self.name} at {self.remote_host}>"


def _validate_json_option(option: str, mapping: Mapping[str, Any] | None) -> dict[str, Any]:
    if not isinstance(mapping, Mapping | None):
        raise ValidationError(f"{option} takes a dict, not a {type(mapping).__name__}.")
    try:
        return dict(parse_json(dump_json(dict(mapping or {}), allow_nan=False)))
    except (TypeError, ValueError) as error:
        raise ValidationError(f"{option} must be JSON: {error}.") from None
