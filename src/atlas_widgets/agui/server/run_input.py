"""Applies a run's input to its conversation. The whole input is validated before any of it is applied."""

import copy
from dataclasses import dataclass, field

from ag_ui.core import RunAgentInput, ToolMessage

from ...errors import ValidationError
from ...events.records import Prompt
from ...runtime.conversation import Conversation
from ...runtime.prompts import log_prompt
from .front_end_tools import is_for_front_end
from .interrupts import get_open_interrupts, parse_resume
from .messages import describe_context, diff_messages
from .surfaces import find_click
from .thread import Thread


@dataclass
class RunInputResult:
    """The log position and state at the start of a run, and the effects of its input."""

    position: int
    state: dict[str, object]
    has_acted: bool = False
    answered_calls: set[str] = field(default_factory=set)
    """The ids of calls whose results came from the client, and are not sent back to it."""
    awaits_handler: bool = False


def apply_run_input(thread: Thread, run_input: RunAgentInput) -> RunInputResult:
    """Blocks, so call it off the event loop."""
    conversation = thread.conversation
    log = conversation.session.log
    thread.wait_for_stop()
    interrupts_by_id = get_open_interrupts(conversation)
    decisions = parse_resume(run_input.resume or (), interrupts_by_id)
    tool_messages = {
        message.tool_call_id: message for message in run_input.messages if isinstance(message, ToolMessage)
    }
    results = [
        (pending, tool_messages[pending.id])
        for pending in conversation.pending
        if is_for_front_end(pending) and pending.id in tool_messages
    ]
    click = find_click(run_input.forwarded_props, log.reducer)
    diff = diff_messages(
        run_input.messages,
        log.reducer.history,
        is_continuation=bool(run_input.resume or click) or _is_last_turn_aborted(conversation),
    )
    if not (log.reducer.history or diff.prompts) and tool_messages:
        raise ValidationError("This server does not have the thread that these tool results belong to.")
    if run_input.state not in (None, {}):  # a newly loaded front end sends an empty state
        conversation.state = run_input.state

    input_result = RunInputResult(log.position, {}, answered_calls={interrupt.id for interrupt, _ in results})
    if interrupts_by_id and not decisions:
        diff.prompts, diff.history, click = [], None, None  # ignored until the interrupts are resolved
    is_answered = results or any(entry.status == "resolved" for entry in run_input.resume or ())
    if diff.prompts and not is_answered:
        decisions = []
        thread.stop()
        if diff.history is not None:
            thread.replace_history(diff.history)

    with log.lock:
        input_result.state = copy.deepcopy(log.reducer.state or {})
        conversation.session.host_instructions = describe_context(run_input)
        for decide in decisions:
            decide()
        for interrupt, result in results:
            thread.front_end.submit_result(interrupt, result)
        click_prompt = conversation.session.surfaces.handle_action(*click) if click else None
        input_result.awaits_handler = click is not None and click_prompt is None
        prompts = diff.prompts + ([Prompt(click_prompt)] if click_prompt else [])
        _submit_prompts(conversation, prompts)
        input_result.has_acted = bool(decisions or results or prompts)
        is_empty_input = not (input_result.has_acted or click or run_input.resume)
        if is_empty_input and run_input.messages and _is_last_turn_aborted(conversation):
            conversation.retry(after_stop=True)
            input_result.has_acted = True
    return input_result


def _submit_prompts(conversation: Conversation, prompts: list[Prompt]) -> None:
    """Start a turn with `prompts`, or add them to the active turn, after its calls' results."""
    if not prompts:
        return
    for interrupt in conversation.pending:
        interrupt.reject("The user went on without this.")
    if conversation.queue.active is None:
        first, *prompts = prompts
        conversation.start(first.text, images=first.pictures)
    for prompt in prompts:
        log_prompt(conversation.session.log, prompt.text, prompt.pictures, None)


def _is_last_turn_aborted(conversation: Conversation) -> bool:
    return any(turn.finish_reason in ("ERROR", "CANCELLED") for turn in conversation.turns[-1:])
