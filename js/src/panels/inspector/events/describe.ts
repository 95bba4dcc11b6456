// Event names, kinds and summaries for the list. A loaded log may contain types that the store ignores.
import { countTokens, format } from "../../../shared";
import type { LogEvent } from "../../../store/events";

const MAX_SUMMARY_LENGTH = 200;

const KIND_BY_PREFIX = Object.entries({
  RUN_: "Runs",
  REMOTE_RUN_: "Runs",
  STEP_: "Rounds",
  TEXT_: "Messages",
  MESSAGES_: "Messages",
  REASONING_: "Thinking",
  TOOL_: "Tools",
  INTERRUPT_: "Pauses",
  AGENT_: "Handoffs",
  STATE_: "State",
  ACTIVITY_: "Cards",
  SURFACE_: "Cards",
});

export const EVENT_KINDS = [...new Set(KIND_BY_PREFIX.map(([, kind]) => kind)), "Other"];

/** Returns the display name. For a RAW event, it is the type of the wrapped event. */
export function getEventName(event: LogEvent): string {
  if (event.type === "CUSTOM") return event.name === "PROTOCOL_NOTE" ? event.value.eventType : event.name;
  return (event.type === "RAW" && getStringProperty(event.event, "type")) || event.type;
}

export function isFailure(event: LogEvent): boolean {
  return event.type === "CUSTOM" && event.name === "PROTOCOL_NOTE"
    ? event.value.isViolation
    : event.type === "RUN_ERROR";
}

function getStringProperty(container: unknown, key: string): string | undefined {
  const value = (container as Record<string, unknown> | null)?.[key];
  return typeof value === "string" ? value.slice(0, MAX_SUMMARY_LENGTH) : undefined;
}

export function getEventKind(event: LogEvent): string {
  const name = getEventName(event);
  return KIND_BY_PREFIX.find(([prefix]) => name.startsWith(prefix))?.[1] ?? "Other";
}

export const summarizeEvent = (event: LogEvent): string =>
  (getSummaryText(event) ?? "").slice(0, MAX_SUMMARY_LENGTH);

function getSummaryText(event: LogEvent): string | undefined {
  switch (event.type) {
    case "RUN_STARTED":
      return event.metadata.atlas.turn ? event.metadata.atlas.agent : "between turns";
    case "RUN_FINISHED":
      return event.result?.finishReason;
    case "RUN_ERROR":
      return event.message;
    case "STEP_STARTED":
      return event.metadata.atlas.model;
    case "STEP_FINISHED": {
      const { finishReason, usage, error } = event.metadata.atlas;
      return [finishReason, usage && format.formatTokens(countTokens(usage)), error]
        .filter(Boolean)
        .join(" · ");
    }
    case "TEXT_MESSAGE_START":
      return event.role;
    case "TEXT_MESSAGE_CONTENT":
    case "REASONING_MESSAGE_CONTENT":
    case "TOOL_CALL_ARGS":
      return event.delta;
    case "TOOL_CALL_START":
      return event.toolCallName;
    case "TOOL_CALL_RESULT":
      return event.content;
    case "STATE_DELTA":
      return event.delta.map(({ op, path }) => `${op} ${path}`).join(", ");
    case "MESSAGES_SNAPSHOT":
      return format.formatCount(event.messages.length, "message");
    case "RAW":
      return getStringProperty(event.event, "stepName") ?? getStringProperty(event.event, "name");
    case "CUSTOM":
      if (event.name === "REMOTE_RUN_ENDED") return event.value.outcome;
      if (event.name === "PROTOCOL_NOTE") return event.value.message;
      if (event.name === "TOOL_STATUS") return event.value.status;
      if (event.name === "INTERRUPT_REQUESTED") return event.value.question || "approval";
      if (event.name === "INTERRUPT_RESUMED") return event.value.action;
      if (event.name === "AGENT_HANDOFF") return `${event.value.source} → ${event.value.target}`;
      if (event.name === "NOTICE") return event.value.message;
  }
}
