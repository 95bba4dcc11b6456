import { Check } from "lucide";
import type { StatusStyle } from "../../../cards/statuses";
import { CALL_STATUSES } from "../../../shared";
import type { Step } from "./TurnSteps";

const STATUSES: Record<Step["status"], StatusStyle> = {
  ...CALL_STATUSES,
  approved: { label: "Approved", icon: Check, tone: "person" },
  selected: { label: "Chosen", icon: Check, tone: "person" },
};

export function getStatusStyle({ kind, status }: Step): StatusStyle {
  const style = STATUSES[status];
  const isViolation = kind === "event" && status === "error";
  return { ...style, label: isViolation ? "Violation" : (style.shortLabel ?? style.label) };
}

const FINISH_REASON_LABELS = new Map([
  ["STOP", "Finished"],
  ["ERROR", "Failed"],
  ["CANCELLED", "Stopped"],
  ["MAX_TOKENS", "Cut off at the output limit"],
  ["MAX_AGENT_ROUNDS", "Reached its limit of rounds"],
  ["BUDGET_EXCEEDED:tokens", "Reached its token budget"],
  ["BUDGET_EXCEEDED:rounds", "Reached its round budget"],
  ["BUDGET_EXCEEDED:cost", "Reached its cost budget"],
]);

export function formatFinishReason(finishReason = "Under way"): string {
  return FINISH_REASON_LABELS.get(finishReason) ?? finishReason;
}
