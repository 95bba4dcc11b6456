import type { CallView } from "../store/items";

// biome-ignore lint/suspicious/noControlCharactersInRegex: ANSI escape sequences start with ESC
const ANSI_ESCAPE = /\x1b\[[\d;?]*[A-Za-z]/g;

export function Progress({ fraction, message }: NonNullable<CallView["progress"]>) {
  const percent = fraction === undefined ? undefined : Math.floor(fraction * 100 + 1e-9);
  return (
    <div class="atlas-tool-progress">
      <span>{message}</span>
      <span>{percent !== undefined && `${percent}%`}</span>
      <div role="progressbar" aria-label={message || "Progress"} aria-valuenow={percent}>
        <div style={{ width: `${percent ?? 100}%` }} />
      </div>
    </div>
  );
}

/** As in a terminal, text after a carriage return replaces the line. Text progress bars rely on this. */
export function PrintedOutput({ text }: { text: string }) {
  const lines = text.replace(ANSI_ESCAPE, "").trimEnd().split("\n");
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scroller must be reachable by keyboard
    <section class="atlas-trace atlas-printed" aria-label="Printed output" tabIndex={0}>
      <div>{lines.map((line) => line.split("\r").filter(Boolean).at(-1) ?? "").join("\n")}</div>
    </section>
  );
}
