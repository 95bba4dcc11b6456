// Creates the transcript notices for finish reasons, errors and context trimming.
import type { ContextTrimmed, ErrorInfo } from "../generated/payloads";
import type { RunResult } from "./events";
import type { NoticeItem, TranscriptItem } from "./items";

const NOTICES_BY_FINISH_REASON: Record<string, Omit<NoticeItem, "kind" | "tone">> = {
  CANCELLED: { text: "Stopped." },
  MAX_TOKENS: { text: "The reply was cut off at the model's output limit.", actionLabel: "Continue" },
  MAX_AGENT_ROUNDS: { text: "The agent reached its limit of rounds.", actionLabel: "Continue" },
};

/** Returns the notice for the finish reason in `result`, or null if none is needed. */
export function createFinishNotice(
  result: RunResult | undefined,
  turnItems: TranscriptItem[],
): NoticeItem | null {
  const reason = result?.finishReason ?? "STOP";
  if (reason.startsWith("BUDGET_EXCEEDED")) {
    return {
      kind: "notice",
      tone: "budget",
      text: String(result?.message ?? reason),
      actionLabel: "Continue",
    };
  }
  const isEmpty = reason === "STOP" && turnItems.every(hasNoReplyContent);
  const notice = isEmpty ? { text: "The model's reply was empty." } : NOTICES_BY_FINISH_REASON[reason];
  return notice ? { kind: "notice", tone: "quiet", ...notice } : null;
}

export function createErrorNotice(
  text: string,
  { retryAfter, isFinal }: ErrorInfo,
  timestamp: number,
): NoticeItem {
  // The kernel's clock may be ahead of the page's.
  const notBefore = Math.min(timestamp, Date.now()) + 1000 * (retryAfter ?? 0);
  return { kind: "notice", tone: "error", text, actionLabel: isFinal ? undefined : "Retry", notBefore };
}

export function createTrimNotice({ toolCallIds }: ContextTrimmed): NoticeItem {
  const results = toolCallIds.length === 1 ? "1 old tool result" : `${toolCallIds.length} old tool results`;
  const text = `To fit the context window, the model is no longer sent ${results}. The log keeps everything.`;
  return { kind: "notice", tone: "quiet", text };
}

function hasNoReplyContent(item: TranscriptItem): boolean {
  return (
    item.kind === "prompt" || (item.kind === "passage" && (item.isReasoning.value || item.text.isBlank.value))
  );
}
