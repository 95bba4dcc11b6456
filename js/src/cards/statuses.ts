import { Ban, Check, CircleAlert, Clock, Hand, type IconNode } from "lucide";
import type { CallStatus } from "../generated/payloads";

/** Each status has a label and an icon as well as a colour. */
export interface StatusStyle {
  label: string;
  /** Replaces `label` in the waterfall's narrow column. */
  shortLabel?: string;
  icon: IconNode;
  tone: "busy" | "good" | "bad" | "person" | "off";
}

export const CALL_STATUSES: Record<CallStatus, StatusStyle> = {
  pending: { label: "Preparing", icon: Clock, tone: "busy" },
  waiting: { label: "Needs your decision", shortLabel: "Waiting", icon: Hand, tone: "person" },
  queued: { label: "Waiting for the kernel", shortLabel: "Queued", icon: Clock, tone: "busy" },
  running: { label: "Running", icon: Clock, tone: "busy" },
  done: { label: "Done", icon: Check, tone: "good" },
  error: { label: "Failed", icon: CircleAlert, tone: "bad" },
  rejected: { label: "Declined", shortLabel: "Rejected", icon: Ban, tone: "off" },
  cancelled: { label: "Stopped", icon: Ban, tone: "off" },
  still_running: { label: "Still running", icon: Clock, tone: "busy" },
  unknown: { label: "Outcome unknown", shortLabel: "Unknown", icon: CircleAlert, tone: "off" },
};
