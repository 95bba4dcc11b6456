// Runs a surface's regular expressions in a worker, which can be terminated on timeout.
import { signal } from "@preact/signals";
import { MATCH_TIMEOUT_MS } from "./limits";

const WORKER_SOURCE = String.raw`onmessage = ({ data: [pattern, text] }) => {
  postMessage("started");
  try {
    postMessage(new RegExp(pattern, /\\p\{/i.test(pattern) ? "u" : "").test(text));
  } catch (error) {
    postMessage(error);
  }
}`;

/** Null until the first match completes. */
type MatchResult = boolean | Error | null;

const pendingMatches = new Set<Match>();
const idleCallbacks: (() => void)[] = [];
let workerUrl: string | undefined;
let worker: Worker | undefined;
let isProcessing = false;

/** One use of a pattern. `test` returns the previous result while a match is pending, to avoid flicker. */
export class Match {
  readonly result = signal<MatchResult>(null);
  pattern?: string;
  text?: string;

  test(pattern: string, text: string): boolean {
    if (pattern !== this.pattern || text !== this.text) {
      Object.assign(this, { pattern, text });
      pendingMatches.add(this);
      if (!isProcessing) void processPendingMatches();
    }
    if (this.result.value instanceof Error) throw this.result.value;
    return this.result.value === true;
  }
}

/** Runs `callback` when no match is pending; synchronously if none is pending already. */
export function runAfterPendingMatches(callback: () => void): void {
  if (isProcessing) idleCallbacks.push(callback);
  else callback();
}

async function processPendingMatches(): Promise<void> {
  isProcessing = true;
  for (const match of pendingMatches) {
    pendingMatches.delete(match);
    const { pattern, text } = match;
    const result = await matchInWorker(pattern, text).catch((error: Error) => error);
    match.result.value = result;
    if (!(result instanceof Error)) continue;
    // Fail pending matches of the same pattern too, or each template instance would time out in turn.
    for (const other of pendingMatches) {
      if (other !== match && other.pattern === pattern && pendingMatches.delete(other))
        other.result.value = result;
    }
  }
  isProcessing = false;
  for (const callback of idleCallbacks.splice(0)) queueMicrotask(callback);
}

function matchInWorker(pattern?: string, text?: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    workerUrl ??= URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
    worker ??= new Worker(workerUrl);
    let timer: number | undefined;
    const abortMatch = (reason: string) => {
      worker?.terminate();
      worker = undefined;
      reject(new Error(reason));
    };
    worker.onerror = () => abortMatch("This page does not let the pattern be checked.");
    worker.onmessage = ({ data }) => {
      clearTimeout(timer);
      if (data === "started") {
        timer = setTimeout(abortMatch, MATCH_TIMEOUT_MS, "This card's pattern took too long to check.");
      } else if (typeof data === "boolean") resolve(data);
      else reject(data);
    };
    worker.postMessage([pattern, text]);
  });
}
