"""Reduces the log to the message history, turns, state and pending interrupts."""

import contextlib
from typing import Any

lazy import jsonpatch

from ..utils.json_codec import copy_json
from .payloads import (
    CallInfo,
    ContextTrimmed,
    Handoff,
    ImageContents,
    InterruptRequested,
    InterruptResumed,
    LateResult,
    RoundOutcome,
    Spending,
)
from .records import (
    Message,
    Origin,
    Prompt,
    RemoteRun,
    RemoteSnapshot,
    Reply,
    SignedSpan,
    SurfaceRecord,
    TextPart,
    ToolCall,
    TurnRecord,
    Usage,
)
from .remote_payloads import RemoteMessages, RemoteRunEnded
from .wire import Event, get_atlas_metadata, parse_arguments


class EventReducer:
    """`apply_event` dispatches each event to `_on_<type>`, or to `_on_<name>` if it is CUSTOM."""

    def __init__(self) -> None:
        self.history: list[Message] = []
        self.history_start = 0
        """The position of the run that last replaced the history."""
        self.loaded_instructions = ""
        self.turns: list[TurnRecord] = []
        self.calls: dict[str, ToolCall] = {}
        self.surfaces: dict[str, SurfaceRecord] = {}
        self.state: dict[str, Any] | None = None
        self.trimmed_call_ids: set[str] = set()
        self.tokens_trimmed_since_usage = 0
        """Tokens trimmed since a provider last reported usage."""
        self.agent = ""
        self.open_run_id: str | None = None
        self.usage: Usage | None = None
        self.remote_runs: dict[str, RemoteRun] = {}
        self.remote_snapshots: dict[str, RemoteSnapshot] = {}
        """The latest snapshot by agent name, like `remote_runs`."""
        self._turn = TurnRecord()
        self._reply = Reply()
        self._texts: dict[str, TextPart | Prompt] = {}
        self._position = 0

    def apply_event(self, event: Event, position: int) -> None:
        self._position = position
        is_custom = event["type"] == "CUSTOM"
        if handler := getattr(self, f"_on_{event['name' if is_custom else 'type'].lower()}", None):
            handler(event["value"] if is_custom else event)

    @classmethod
    def has_handler(cls, name: str) -> bool:
        """Whether a CUSTOM event called `name` has a handler. The lookup is case-insensitive."""
        return hasattr(cls, f"_on_{name.lower()}")

    def _on_run_started(self, event: Event) -> None:
        self.open_run_id = event["runId"]
        self._turn = TurnRecord(start=self._position)
        if get_atlas_metadata(event)["turn"]:
            self.turns.append(self._turn)
            self.agent = get_atlas_metadata(event)["agent"]

    def _on_run_finished(self, event: Event) -> None:
        self._end_run(event.get("result", {}).get("finishReason", "STOP"))

    def _on_run_error(self, event: Event) -> None:
        self._turn.error = (event.get("code") or "error", event["message"])
        self._end_run("ERROR")

    def _end_run(self, finish_reason: str) -> None:
        self.open_run_id = None
        self._texts.clear()
        self._turn.end = self._position + 1
        self._turn.finish_reason = finish_reason

    def _on_step_started(self, event: Event) -> None:
        self._reply = Reply(**get_atlas_metadata(event))
        self._turn.replies.append(self._reply)
        self._turn.remote_run = None

    def _on_step_finished(self, event: Event) -> None:
        outcome: RoundOutcome = get_atlas_metadata(event)
        reply = self._reply
        reply.finish_reason, reply.cost = outcome["finishReason"], outcome["cost"]
        reply.is_counted_later = outcome.get("countedLater", False)
        if outcome["usage"] is not None:
            reply.usage = Usage(**outcome["usage"])
            self.tokens_trimmed_since_usage = 0
            self.usage = Usage.total([self.usage or Usage(), reply.usage])
        # A failed round is not added to the history, so that Retry repeats the same request.
        if reply.finish_reason != "ERROR":
            if not reply.is_counted_later:
                self._turn.rounds_since_interrupt += 1
            self._turn.just_handed_off = False
            if reply.calls or reply.text.strip():
                self.history.append(reply)

    def _on_text_message_start(self, event: Event) -> None:
        if event.get("role") == "user":
            prompt = Prompt(
                "",
                action=get_atlas_metadata(event).get("action"),
                origin=self._create_origin(event["messageId"]),
            )
            self._texts[event["messageId"]] = prompt
            self.history.append(prompt)
            self._turn.prompt = self._turn.prompt or prompt
        else:
            self._open_text_part(event["messageId"], TextPart("text"))

    def _on_reasoning_message_start(self, event: Event) -> None:
        self._open_text_part(event["messageId"], TextPart("thought"))

    def _create_origin(self, message_id: str) -> Origin:
        return Origin(message_id, self._position)

    def _open_text_part(self, message_id: str, text_part: TextPart) -> None:
        text_part.origin = self._create_origin(message_id)
        self._texts[message_id] = text_part
        self._reply.parts.append(text_part)

    def _on_text_message_content(self, event: Event) -> None:
        self._texts[event["messageId"]].text += event["delta"]

    _on_reasoning_message_content = _on_text_message_content

    def _on_text_was_thought(self, _: object) -> None:
        for part in self._reply.parts:
            if isinstance(part, TextPart):
                part.kind = "thought"

    def _on_reasoning_encrypted_value(self, event: Event) -> None:
        if get_atlas_metadata(event).get("isOnResult"):
            self.calls[event["entityId"]].result_signature = event["encryptedValue"]
        elif event["subtype"] == "tool-call":
            self.calls[event["entityId"]].signature = event["encryptedValue"]
        elif isinstance(text_part := self._texts[event["entityId"]], TextPart):
            start, end = get_atlas_metadata(event)["span"]
            text_part.signed_spans.append(SignedSpan(start, end, event["encryptedValue"]))

    def _on_tool_call_start(self, event: Event) -> None:
        info: CallInfo = get_atlas_metadata(event)
        call = ToolCall(event["toolCallId"], event["toolCallName"], provider_id=info["providerId"])
        call.subagent = info.get("subagentRunId")
        call.origin = self._create_origin(event.get("parentMessageId", ""))
        self.calls[call.id] = call
        self._reply.parts.append(call)

    def _on_tool_call_args(self, event: Event) -> None:
        self.calls[event["toolCallId"]].args_text += event["delta"]

    def _on_tool_call_end(self, event: Event) -> None:
        call = self.calls[event["toolCallId"]]
        with contextlib.suppress(ValueError):  # the runtime reports it as the call's result
            call.original_args = parse_arguments(call.args_text)
            call.args = parse_arguments(call.args_text)

    def _on_pictures(self, payload: ImageContents) -> None:
        owner = self.calls.get(payload["owner"]) or self._texts.get(payload["owner"])
        if isinstance(owner, ToolCall | Prompt):
            owner.pictures += payload["pictures"]

    def _on_tool_status(self, value: Event) -> None:
        self.calls[value["toolCallId"]].status = value["status"]

    def _on_tool_call_result(self, event: Event) -> None:
        call = self.calls[event["toolCallId"]]
        call.status, call.output = get_atlas_metadata(event)["status"], event["content"]
        call.result_origin = self._create_origin(event["messageId"])

    def _on_tool_late_result(self, late_result: LateResult) -> None:
        call = self.calls[late_result["toolCallId"]]
        call.status = late_result["outcome"]["status"]
        notice = f"[Notice, not from the user] The earlier call of {call.name} has now ended. Its output: "
        self.history.append(
            Prompt(notice + late_result["content"], is_notice=True, origin=self._create_origin(""))
        )

    def _on_interrupt_requested(self, request: InterruptRequested) -> None:
        call = self.calls[request["toolCallId"]]
        call.status, call.pause, call.decision = "waiting", request, None

    def _on_interrupt_resumed(self, decision: InterruptResumed) -> None:
        call = self.calls[decision["toolCallId"]]
        call.status, call.decision = "pending", decision
        if not (call.pause and call.pause.get("isForm")):
            call.args = copy_json(decision.get("args", call.args))
        self._turn.rounds_since_interrupt = 0

    def _on_agent_handoff(self, handoff: Handoff) -> None:
        self.agent = handoff["target"]
        self._turn.handoff_count += 1
        self._turn.just_handed_off = True

    def _on_remote_run_ended(self, ended: RemoteRunEnded) -> None:
        awaited_calls = [self.calls[entry["toolCallId"]] for entry in ended["awaited"]]
        for call, entry in zip(awaited_calls, ended["awaited"], strict=True):
            call.interrupt, call.decision = entry["interrupt"], None
        run = RemoteRun(ended["threadId"], ended["outcome"], awaited_calls, self._position)
        self._turn.remote_run = self.remote_runs[self.agent] = run

    def _on_remote_messages(self, payload: RemoteMessages) -> None:
        previous_messages = self.remote_snapshots.pop(self.agent, RemoteSnapshot([], 0)).messages
        if 0 <= payload["kept"] <= len(previous_messages):
            messages = previous_messages[: payload["kept"]] + payload["messages"]
            self.remote_snapshots[self.agent] = RemoteSnapshot(messages, self._position)

    def _on_context_trimmed(self, trimmed: ContextTrimmed) -> None:
        self.trimmed_call_ids.update(trimmed["toolCallIds"])
        self.tokens_trimmed_since_usage += trimmed["tokens"]

    def _on_discarded_spending(self, spending: Spending) -> None:
        if spending["rounds"] > spending["unmeteredRounds"]:
            self.usage = Usage.total([self.usage or Usage(), Usage(**spending["usage"])])

    def _on_state_snapshot(self, event: Event) -> None:
        self.state = copy_json(event["snapshot"])

    def _on_state_delta(self, event: Event) -> None:
        self.state = jsonpatch.apply_patch(self.state or {}, copy_json(event["delta"]), in_place=True)

    def _on_messages_snapshot(self, event: Event) -> None:
        messages = [(message["role"], message["content"]) for message in event["messages"]]
        self.history_start, self.usage, self.agent = self._turn.start, None, ""
        self.calls, self.remote_runs, self.remote_snapshots = {}, {}, {}
        self.surfaces, self.trimmed_call_ids, self.tokens_trimmed_since_usage = {}, set(), 0
        self.loaded_instructions = "\n\n".join(text for role, text in messages if role == "system")
        self.history = [
            Prompt(text) if role == "user" else Reply(parts=[TextPart("text", text)])
            for role, text in messages
            if role != "system" and text.strip()
        ]

    def _on_activity_snapshot(self, event: Event) -> None:
        operations = list(event["content"]["a2ui_operations"])
        self.surfaces[event["messageId"]] = SurfaceRecord(
            operations,
            get_atlas_metadata(event)["reusable"],
            get_atlas_metadata(event).get("isRemote", False),
        )

    def _on_activity_delta(self, event: Event) -> None:
        self.surfaces[event["messageId"]].operations += [operation["value"] for operation in event["patch"]]

    def _on_surface_answered(self, value: Event) -> None:
        self.surfaces[value["messageId"]].is_answered = True
