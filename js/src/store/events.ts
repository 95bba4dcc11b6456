// The AG-UI events that the store reads, as Python writes them.

import type * as ours from "../generated/payloads";
import type { Operation } from "./patchJson";

type Event<Type extends string, Fields = object, Payload = undefined> = Fields & {
  type: Type;
  timestamp: number;
} & (Payload extends undefined ? { metadata?: undefined } : { metadata: { atlas: Payload } });

type Custom<Name extends string, Value> = Event<"CUSTOM", { name: Name; value: Value }>;

export interface RunResult {
  finishReason: string;
  message?: string;
}

export type CustomEvent =
  | Custom<"TOOL_STATUS", ours.CallProgress>
  | Custom<"TOOL_LATE_RESULT", ours.LateResult>
  | Custom<"INTERRUPT_REQUESTED", ours.InterruptRequested>
  | Custom<"INTERRUPT_RESUMED", ours.InterruptResumed>
  | Custom<"AGENT_HANDOFF", ours.Handoff>
  | Custom<"SURFACE_ANSWERED", ours.SurfaceAnswered>
  | Custom<"CONTEXT_TRIMMED", ours.ContextTrimmed>
  | Custom<"TOOL_UPDATE", ours.CallUpdate>
  | Custom<"PICTURES", ours.ImageContents>
  | Custom<"NOTICE", ours.Notice>
  | Custom<"DISCARDED_SPENDING", ours.Spending>
  | Custom<"REMOTE_RUN_ENDED", ours.RemoteRunEnded>
  | Custom<"REMOTE_MESSAGES", ours.RemoteMessages>
  | Custom<"PROTOCOL_NOTE", ours.ProtocolNote>
  | Custom<"TEXT_WAS_THOUGHT", object>;

export type LogEvent =
  | CustomEvent
  | Event<"RAW", { event: unknown }>
  | Event<"RUN_STARTED", object, ours.RunInfo>
  | Event<"RUN_FINISHED", { result?: RunResult }>
  | Event<"RUN_ERROR", { message: string; code: string }, ours.ErrorInfo>
  | Event<"STEP_STARTED", object, ours.RoundInfo>
  | Event<"STEP_FINISHED", object, ours.RoundOutcome>
  | Event<"TEXT_MESSAGE_START", { messageId: string; role: string }, ours.PromptInfo | undefined>
  | Event<"REASONING_MESSAGE_START", { messageId: string }>
  | Event<"TEXT_MESSAGE_CONTENT" | "REASONING_MESSAGE_CONTENT", { messageId: string; delta: string }>
  | Event<"TEXT_MESSAGE_END" | "REASONING_MESSAGE_END", { messageId: string }>
  | Event<"TOOL_CALL_START", { toolCallId: string; toolCallName: string }, ours.CallInfo>
  | Event<"TOOL_CALL_ARGS", { toolCallId: string; delta: string }>
  | Event<"TOOL_CALL_END", { toolCallId: string }>
  | Event<"TOOL_CALL_RESULT", { toolCallId: string; content: string }, ours.CallOutcome>
  | Event<"STATE_SNAPSHOT", { snapshot: unknown }>
  | Event<"STATE_DELTA", { delta: Operation[] }>
  | Event<"MESSAGES_SNAPSHOT", { messages: { role: string; content: string }[] }>
  | Event<
      "ACTIVITY_SNAPSHOT",
      { messageId: string; content: { a2ui_operations: unknown[] } },
      ours.SurfaceInfo
    >
  | Event<"ACTIVITY_DELTA", { messageId: string; patch: { value: unknown }[] }>;
