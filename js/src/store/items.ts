// The item types of a transcript. Fields that can change after the first render are signals.
import type { Signal } from "@preact/signals";
import type { SurfaceAction } from "../entries/chunks/catalog";
import type {
  CallOutcome,
  CallStatus,
  Handoff,
  ImageContent,
  InterruptRequested,
  InterruptResumed,
  ToolIcon,
} from "../generated/payloads";
import type { StreamingText } from "./StreamingText";

export interface PromptItem {
  kind: "prompt";
  text: StreamingText;
  displayText?: string;
  images: Signal<ImageContent[]>;
}

export interface TextPartItem {
  kind: "passage";
  text: StreamingText;
  isReasoning: Signal<boolean>;
  startedAt: number;
  seconds: number;
}

export interface SurfaceItem {
  kind: "surface";
  id: string;
  operations: Signal<unknown[]>;
  answered: Signal<SurfaceAction | null>;
  reusable: boolean;
  error?: string;
}

export interface CallView {
  status: CallStatus;
  /** JSON text, set when the arguments have finished streaming. */
  args?: string;
  interrupt?: InterruptRequested;
  decision?: InterruptResumed;
  preview?: SurfaceItem;
  surfaces: SurfaceItem[];
  content?: string;
  outcome?: CallOutcome;
  startedAt?: number;
  seconds?: number;
  handoff?: Handoff;
  progress?: { fraction?: number; message?: string };
  printedOutput?: string;
  images?: ImageContent[];
}

export interface CallItem {
  kind: "call";
  id: string;
  name: string;
  title: string;
  icon: ToolIcon | null;
  partialArgs: string;
  view: Signal<CallView>;
}

export interface NoticeItem {
  kind: "notice";
  tone: "error" | "budget" | "quiet";
  text: string;
  /** The label of the button that resumes the turn. It is rendered only for the last turn. */
  actionLabel?: "Retry" | "Continue";
  /** The earliest time at which the provider allows a retry, on the browser's clock. */
  notBefore?: number;
}

export type ItemContent = PromptItem | TextPartItem | SurfaceItem | CallItem | NoticeItem;

export type TranscriptItem = ItemContent & {
  agent: string;
  /** The zero-based turn index; -1 between turns. */
  turn: number;
  /** Whether the agent's name is rendered above the item. */
  showsAgentName: boolean;
};
