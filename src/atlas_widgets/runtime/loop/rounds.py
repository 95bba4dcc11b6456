"""One model round: the request, its cost, and retries."""

import asyncio
import dataclasses
import random
import time

from ...concurrency.threads import run_in_thread
from ...errors import AtlasError, AuthError, StorageError, log_failure
from ...events.payloads import RoundInfo, RoundOutcome
from ...events.records import Prompt, Reply, TurnRecord, Usage
from ...events.wire import create_event
from ...models.base import Model, Request, ToolSpec
from ...redaction import redact, redact_schema
from ...storage import usage_totals
from ...tools.tool import AnyTool
from ..agent import Agent
from ..budget import Budget, check_after_round, check_before_round
from ..session import Session, TimeoutAndRetryPolicy
from ..tool_calls.handoffs import build_handoff_spec
from .round_writer import RoundWriter
from .stream_reader import StreamReader, run_model_code
from .token_estimates import estimate_request_tokens
from .trimming import fit_history

NO_MODEL_MESSAGE = (
    'No model is set. Pass one, such as model="gemini" or model="ollama:qwen3", '
    "set GEMINI_API_KEY, NEBIUS_API_KEY or ATLAS_MODEL, or connect one in the chat's Settings."
)
_CONTINUE_PROMPT = "[Notice, not from the user] Your reply was cut off. Go on from exactly where it stopped."
_FINISH_PROMPT = "[Notice, not from the user] Go on if anything is left to do. Otherwise say so briefly."
_MAX_RETRY_AFTER_SECONDS = 30


async def run_round(session: Session, agent: Agent, turn: TurnRecord) -> None:
    model, budget = session.model, session.budget or Budget()
    if model is None:
        raise AuthError(NO_MODEL_MESSAGE)
    if type(model).prepare is not Model.prepare:
        await run_model_code(model, model.prepare)
    plan: _RoundPlan = await run_in_thread(lambda: _plan_round(session, agent, model, budget))
    for attempt in range(int(session.timeout_policy.retries) + 1):
        output_limit = None
        if budget != Budget():
            output_limit = await run_in_thread(
                lambda: check_before_round(budget, turn, model, plan.input_tokens)
            )
        request = dataclasses.replace(
            plan.request, max_output_tokens=output_limit and output_limit.output_tokens
        )
        delay = await _run_attempt(session, model, dataclasses.replace(plan, request=request), attempt)
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError  # cancelled while `_record_cost` was running
        if delay is None:
            check_after_round(budget, turn, model, output_limit)
            return
        await asyncio.sleep(delay)


@dataclasses.dataclass(frozen=True)
class _RoundPlan:
    request: Request
    tools: dict[str, AnyTool]
    context_window: int | None
    input_tokens: int
    """An estimate, or 0 if the budget limits neither tokens nor cost."""


def _plan_round(session: Session, agent: Agent, model: Model, budget: Budget) -> _RoundPlan:
    tools, context_window = session.get_agent_tools(agent), model.context_window()
    specs = [ToolSpec(tool.name, tool.description, tool.signature.schema) for tool in tools.values()]
    if agent.handoffs:
        specs.append(build_handoff_spec(agent))
    specs = [ToolSpec(spec.name, redact(spec.description), redact_schema(spec.parameters)) for spec in specs]
    agent_instructions = agent.build_instructions(session.state.current)
    instructions = redact("\n\n".join(filter(None, [agent_instructions, session.added_instructions])))
    messages = fit_history(session.log, context_window)
    if messages and isinstance(messages[-1], Reply) and not messages[-1].calls:
        was_truncated = messages[-1].finish_reason == "MAX_TOKENS"
        messages.append(Prompt(_CONTINUE_PROMPT if was_truncated else _FINISH_PROMPT, is_notice=True))
    request = Request(
        agent.name, instructions, messages, specs, session.state.current, thinking=session.thinking
    )
    has_spending_limit = budget.tokens is not None or budget.usd is not None
    input_tokens = (
        estimate_request_tokens(request, session.log.reducer.tokens_trimmed_since_usage)
        if has_spending_limit
        else 0
    )
    return _RoundPlan(request, tools, context_window, input_tokens)


async def _run_attempt(session: Session, model: Model, plan: _RoundPlan, attempt: int) -> float | None:
    """Run and log one attempt as a step. Return the seconds to wait before a retry, or `None` on success."""
    log, start_time = session.log, time.monotonic()
    step_name = log.generate_id("round-")
    info = RoundInfo(agent=plan.request.agent, provider=model.provider, model=model.name)
    log.append(create_event("STEP_STARTED", info, stepName=step_name))
    writer = RoundWriter(log, plan.tools)
    outcome: RoundOutcome = {"finishReason": "CANCELLED", "latencyMs": 0, "usage": None, "cost": None}
    if plan.context_window:
        outcome["contextWindow"] = plan.context_window
    reader = StreamReader(model, plan.request, writer, session.timeout_policy)
    try:
        await reader.read()
        if reader.is_over_budget:
            reported = writer.usage or Usage()
            writer.usage = dataclasses.replace(
                reported,
                input_tokens=reported.input_tokens or plan.input_tokens,
                output_tokens=max(reported.output_tokens, reader.output_tokens),
            )
            writer.finish_reason, outcome["isEstimated"] = "MAX_TOKENS", True
        outcome["finishReason"] = writer.finish_reason
        return None
    except AtlasError as error:
        outcome["finishReason"], outcome["error"] = "ERROR", str(error)
        delay = None if writer.has_output else _compute_retry_delay(error, attempt, session.timeout_policy)
        if delay is None:
            raise
        outcome["retryInMs"] = round(delay * 1000)
        return delay
    finally:
        writer.close()
        outcome["latencyMs"] = round((time.monotonic() - start_time) * 1000)
        try:
            if (usage := writer.usage) is not None:
                outcome["usage"] = dataclasses.asdict(usage)
            if usage is not None or (writer.has_output and model.is_metered and model.counts_for_all_time):
                outcome["cost"] = await run_in_thread(lambda: _record_cost(model, usage), wait_on_cancel=True)
        finally:
            log.append(create_event("STEP_FINISHED", outcome, stepName=step_name))


def _record_cost(model: Model, usage: Usage | None) -> float | None:
    """Return the cost and add it to the all-time totals. A round with no `usage` counts as unpriced."""
    cost = model.price(usage) if usage else None
    if model.counts_for_all_time:
        try:
            usage_totals.add_round(usage or Usage(), cost)
        except StorageError as error:  # the usage meter shows the total as unavailable until it is saved
            log_failure("Adding to the all-time total", error)
    return cost


def _compute_retry_delay(
    error: AtlasError, attempt: int, timeout_policy: TimeoutAndRetryPolicy
) -> float | None:
    if (
        not error.retryable
        or attempt >= timeout_policy.retries
        or (error.retry_after or 0) > _MAX_RETRY_AFTER_SECONDS
    ):
        return None
    backoff: float = timeout_policy.retry_delay * 2**attempt * random.uniform(1, 1.25)
    return max(backoff, error.retry_after or 0)
