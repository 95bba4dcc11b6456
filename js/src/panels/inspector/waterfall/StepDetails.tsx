import type { RoundOutcome } from "../../../generated/payloads";
import { format, tryParseJson, useChatContext, Value } from "../../../shared";
import { formatJson, Verbatim } from "../Details";
import { USAGE_FIELDS } from "../usage";
import { getStatusStyle } from "./statuses";
import type { Step } from "./TurnSteps";

export function StepDetails({ step }: { step: Step }) {
  const { start, end, outcome } = step;
  if (step.kind === "event") return <EventTexts step={step} />;
  const fields = {
    Status: getStatusStyle(step).label,
    Agent: step.agent,
    Model: step.model,
    "Began at": format.formatDuration(start),
    Took: end === undefined ? undefined : format.formatDuration(end - start),
    "Finish reason": outcome?.finishReason,
    ...(outcome && getUsageFields(outcome)),
    "Retried after": outcome?.retryInMs === undefined ? undefined : format.formatDuration(outcome.retryInMs),
  };
  return (
    <>
      <Value data={Object.fromEntries(Object.entries(fields).filter(([, value]) => value))} />
      {step.kind === "round" ? <RoundTexts step={step} /> : <CallTexts step={step} />}
    </>
  );
}

function getUsageFields({ countedLater, usage, cost }: RoundOutcome): Record<string, string> {
  if (countedLater) return { Tokens: "Counted with the last round of this run" };
  const counts =
    usage &&
    USAGE_FIELDS.map(([name, label]) => `${format.formatInteger(usage[name] ?? 0)} ${label.toLowerCase()}`);
  return { Tokens: counts?.join(", ") ?? format.formatInteger(null), Cost: format.formatDollars(cost) };
}

function EventTexts({ step }: { step: Step }) {
  const event = useChatContext().store.log.events[step.first];
  const isNote = event?.type === "CUSTOM" && event.name === "PROTOCOL_NOTE";
  return (
    <>
      <Verbatim label={step.status === "error" ? "Protocol violation" : "Unknown event"} text={step.detail} />
      <Verbatim label="As received" text={isNote ? formatIfJson(event.value.received) : null} />
    </>
  );
}

function RoundTexts({ step }: { step: Step }) {
  const { log } = useChatContext().store;
  // Subscribe to log changes only while the round is unfinished.
  if (step.last === undefined) void log.revision.value;
  const output = { thinking: "", text: "", calls: "" };
  for (const event of log.events.slice(step.first, step.last)) {
    if (event.type === "REASONING_MESSAGE_CONTENT") output.thinking += event.delta;
    if (event.type === "TEXT_MESSAGE_CONTENT") output.text += event.delta;
    if (event.type === "TOOL_CALL_START") output.calls += `${event.toolCallName}\n`;
    if (event.type === "CUSTOM" && event.name === "TEXT_WAS_THOUGHT") {
      output.thinking += output.text;
      output.text = "";
    }
  }
  return (
    <>
      <Verbatim label="Error" text={step.detail} />
      <Verbatim label="Thinking" text={output.thinking} />
      <Verbatim label="Text" text={output.text} />
      <Verbatim label="Tools called" text={output.calls} />
    </>
  );
}

function CallTexts({ step }: { step: Step }) {
  const { calls, log } = useChatContext().store;
  const view = calls.getCall(step.callId ?? "")?.view.value;
  const endEvent = step.last === undefined ? undefined : log.events[step.last];
  const { args, optionId, note } = view?.decision ?? {};
  const endedLate = step.status === "still_running" && view?.status !== step.status;
  return (
    <>
      <Verbatim label="Traceback" text={step.kind === "tool" ? view?.outcome?.traceback : null} />
      <Verbatim label="Arguments" text={formatIfJson(view?.args)} />
      <Verbatim label="Arguments as edited" text={formatJson(args)} />
      <Verbatim label="Question" text={view?.interrupt?.question} />
      <Verbatim label="Choice" text={view?.interrupt?.options.find(({ id }) => id === optionId)?.title} />
      <Verbatim label="Note" text={note} />
      {endEvent?.type === "TOOL_CALL_RESULT" && (
        <Verbatim
          label={step.status === "error" ? "Error" : "Output"}
          text={formatIfJson(endEvent.content)}
        />
      )}
      {endedLate && <Verbatim label="Late output" text={formatIfJson(view?.content)} />}
    </>
  );
}

function formatIfJson(text = ""): string {
  const parsed = tryParseJson(text);
  return typeof parsed === "object" ? formatJson(parsed) : text;
}
