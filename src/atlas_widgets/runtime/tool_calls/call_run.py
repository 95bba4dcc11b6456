"""One tool call, from the model's request to its result. Every tool call runs through this module."""

import asyncio
import functools
import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...concurrency.main_thread import main_thread
from ...concurrency.threads import run_in_thread
from ...concurrency.user_loops import tool_loops
from ...errors import ToolError, ValidationError
from ...events.payloads import ImageContents, LateResult
from ...events.records import ToolCall
from ...events.wire import create_custom_event, create_event, parse_arguments
from ...redaction import REDACTED
from ...tools.approval import Approval
from ...tools.choice import Choice
from ...tools.context import ToolContext
from ...tools.tool import AnyTool, Tool
from ...utils.json_codec import parse_argument_number
from ..agent import HANDOFF_TOOL, Agent
from ..session import Session
from ..step_executor import StepExecutor
from . import results
from .execution import ToolExecution
from .gate import ApprovalGate
from .handoffs import execute_handoff
from .results import ToolCallResult
lazy from ...tools.hooks import call_hook
lazy from ...tools.signature import Arguments


def log_result(session: Session, call: ToolCall, call_result: ToolCallResult) -> None:
    """Log `call_result`, as a late result if `call` was already reported as still running."""
    log = session.log
    with log.ensure_open_run():
        if log.reducer.calls.get(call.id) is not call:  # the history that it belonged to has been replaced
            log.add_notice(f"{call.name}, left running from before, has ended ({call_result.status}).")
            return
        try:
            session.state.publish_changes()
        except ValidationError as error:
            call_result = replace(call_result, surface_error=str(error)).prepend_note(str(error))
        if call_result.images:
            log.append(
                create_custom_event(
                    "PICTURES", ImageContents(owner=call.id, pictures=list(call_result.images))
                )
            )
        if call_result.surface:
            session.surfaces.add(call_result.surface, call.id)
        if call_result.surface_error:
            session.surfaces.add_error(call_result.surface_error, call.id)
        session.result_cache.add(call, call_result.result, call_result.result_bytes)
        if call.output is None:
            fields = {"messageId": log.generate_id("m"), "toolCallId": call.id, "role": "tool"}
            log.append(
                create_event("TOOL_CALL_RESULT", call_result.outcome, content=call_result.content, **fields)
            )
        else:
            late_result = LateResult(
                toolCallId=call.id, content=call_result.content, outcome=call_result.outcome
            )
            log.append(create_custom_event("TOOL_LATE_RESULT", late_result))


class CallRun:
    def __init__(
        self,
        session: Session,
        gate: ApprovalGate,
        agent: Agent,
        executor: StepExecutor,
        siblings: list[ToolCall],
        call: ToolCall,
    ) -> None:
        self._session = session
        self._gate = gate
        self._agent = agent
        self._executor = executor
        self._siblings = siblings
        self._call = call
        state, history = session.state, session.log.reducer.history
        self._context = ToolContext(state.current, state.apply_patch, call.id, agent.name, history)
        gate.validating_calls.add(call)

    @property
    def _loop_owners(self) -> list[object]:
        """The async tools of one conversation, or of one agent, may share a client."""
        functions = [
            tool.function
            for tool in self._agent.tools
            if isinstance(tool, Tool)
            and (tool.name == self._call.name or inspect.iscoroutinefunction(tool.function))
        ]
        return [self._session, *(getattr(function, "__self__", function) for function in functions)]

    async def run(self) -> None:
        """Run the call and log its result. Cancellation before the tool starts logs no result."""
        try:
            call_result = await self._compute_result()
        except asyncio.CancelledError, GeneratorExit:
            raise
        except BaseException as error:
            call_result = results.create_error_result(error)
        finally:
            self._gate.finish_validation(self._call)
        if call_result is not None:
            self._finish_call(call_result)

    def _finish_call(self, call_result: ToolCallResult) -> None:
        log_result(self._session, self._call, call_result.prepend_note(results.describe_edit(self._call)))

    async def _compute_result(self) -> ToolCallResult | None:
        """Return `None` if the call timed out, which is already logged, or a remote agent resolves it."""
        call = self._call
        if call.interrupt:
            await self._request_remote_decision()
            return None
        if call.pause and call.pause["options"]:
            # The options are logged: do not rerun the tool.
            await self._gate.request_decision(call, call.pause, None)
            return results.create_decision_result(call)
        if call.name == HANDOFF_TOOL and self._agent.handoffs:
            return ToolCallResult("done", execute_handoff(self._session.log, self._agent, call))
        return await self._run_tool(self._find_tool())

    async def _run_tool(self, tool: AnyTool) -> ToolCallResult | None:
        call = self._call
        # A loaded call with an interrupt requires approval again, whatever the tool's current settings.
        approval = replace(tool.approval or Approval(), when=None) if call.pause else tool.approval
        if approval and approval.one_at_a_time and call is not self._find_first_call_of_tool():
            return results.DUPLICATE_CALL_RESULT
        arguments = await run_in_thread(lambda: tool.signature.validate(self._parse_call_arguments()))
        if approval and await self._prepare_approval(tool, approval, arguments):
            arguments = await self._gate.request_approval(call, tool, approval, arguments)
            if not (call.decision and call.decision["action"] == "approved"):
                return results.create_decision_result(call)
        self._gate.finish_validation(call)
        execution = ToolExecution(
            self._session, self._gate, call, tool, arguments, self._context, self._loop_owners
        )
        call_result = await execution.run(self._finish_call)
        if call_result and isinstance(call_result.result, Choice):
            await self._gate.request_choice(call, arguments, call_result.result)
            return results.create_decision_result(call)
        return call_result

    async def _request_remote_decision(self) -> None:
        unredacted = self._session.log.unredacted_calls.restore_call(self._call)
        request_and_proposal = await run_in_thread(
            functools.partial(self._executor.build_interrupt_request, unredacted)
        )
        await self._gate.request_decision(self._call, *request_and_proposal)

    def _find_tool(self) -> AnyTool:
        tools = self._session.get_agent_tools(self._agent)
        if self._call.name not in tools:
            names = ", ".join([*tools, HANDOFF_TOOL] if self._agent.handoffs else tools) or "none"
            raise ToolError(f"There is no tool named {self._call.name!r}. The tools are: {names}.")
        return tools[self._call.name]

    def _find_first_call_of_tool(self) -> ToolCall:
        return next(call for call in self._siblings if call.name == self._call.name)

    def _parse_call_arguments(self) -> dict[str, Any]:
        call, unredacted_calls = self._call, self._session.log.unredacted_calls
        if call.pause and REDACTED in call.args_text and not unredacted_calls.has_arguments(call):
            raise ToolError("Not run: its arguments held a key, which was not stored. Make the call again.")
        try:
            return parse_arguments(unredacted_calls.restore_call(call).args_text, parse_argument_number)
        except ValueError as error:
            raise ToolError(f"The arguments for {self._call.name} are not a JSON object: {error}.") from None

    async def _prepare_approval(self, tool: AnyTool, approval: Approval, arguments: Arguments) -> bool:
        """Return whether the call requires approval; if so, add its preview to the card."""

        async def run_hook(hook: Callable[..., Any]) -> Any:
            executor = main_thread.call if tool.main_thread else run_in_thread
            hook_result = await executor(lambda: call_hook(hook, arguments, self._context))
            return await tool_loops.resolve_awaitable(hook_result, self._loop_owners, cancel_timeout=0)

        if approval.when is not None:
            try:
                if not await run_hook(approval.when):
                    return False
            except Exception as error:  # if the predicate raises, require approval
                self._session.callbacks.report_error(f"The approval predicate of {tool.name}", error)
        if approval.preview is not None and (tree := await run_hook(approval.preview)) is not None:
            surfaces = self._session.surfaces
            surfaces.add(await run_in_thread(lambda: surfaces.compile_source(tree)), self._call.id)
        return True
