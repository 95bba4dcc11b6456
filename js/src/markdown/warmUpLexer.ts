import { MarkdownStream } from "./MarkdownStream";
import { scheduleTask } from "./scheduleTask";

const AFTER_FIRST_PAINT_MS = 100;
const SAMPLES = [
  "## a\n\nb **c** *d*\n",
  "a `b` [c](https://d) _e_\n",
  "- a\n- b\n\n1. c\n   - d\n\ne\n",
  "| a |\n|---|\n| b |\n",
  "> a\n\n```\nb\n```\n",
];

/**
 * Precompiles marked's regular expressions, which takes as long as rendering a long reply.
 * Engines compile an expression on its second use, and separately for non-Latin-1 input.
 */
export function warmUpLexer(): void {
  setTimeout(() => {
    for (const text of SAMPLES.flatMap((sample) => [sample, sample.replace(/[a-e]/g, "$&ā")])) {
      scheduleTask(() => new MarkdownStream(document.createElement("div")).append(text.repeat(3), false));
    }
  }, AFTER_FIRST_PAINT_MS);
}
