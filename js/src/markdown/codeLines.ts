// Renders one group of code lines: as plain text immediately, and highlighted when near the viewport.
import { loadChunk } from "../transport/lazy";
import type { HighlightResult } from "./highlight";
import { patchChildren } from "./patch";
import { preserveSelection } from "./preserveSelection";
import { scheduleTask } from "./scheduleTask";

type Highlighter = typeof import("../entries/chunks/highlight");

interface LineGroup {
  text: string;
  language: string;
  /** The latest highlight result and its input text, which may be a prefix of the current text. */
  highlighted?: HighlightResult & { text: string };
  /** Whether highlighting is scheduled and has not finished. */
  pending?: boolean;
}

/** The minimum interval between highlighting passes over streaming code. */
const HIGHLIGHT_THROTTLE_MS = 150;
const PYTHON = /^py(thon)?$/i;
const OBSERVER_OPTIONS = { rootMargin: "600px", scrollMargin: "600px" };
const lineGroups = new WeakMap<Element, LineGroup>();

const viewportObserver = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    viewportObserver.unobserve(target);
    scheduleHighlight(target);
  }
}, OBSERVER_OPTIONS);

function scheduleHighlight(element: Element): void {
  const getChunkName = () =>
    PYTHON.test(lineGroups.get(element)?.language ?? "") ? "highlight-python" : "highlight";
  const name = getChunkName();
  // While the chunk loads, streaming may change the language from "py" to "pycon".
  const task = (chunk: Highlighter) =>
    getChunkName() === name ? highlightNextGroup(element, chunk) : scheduleHighlight(element);
  loadChunk<Highlighter>(name).then((chunk) => scheduleTask(() => task(chunk)), console.warn);
}

export function renderCodeLines(element: Element, text: string, language: string): void {
  const previous = lineGroups.get(element);
  const isAppend = previous?.language === language && text.startsWith(previous.highlighted?.text ?? "");
  const lines: LineGroup = {
    text,
    language,
    highlighted: isAppend ? previous.highlighted : undefined,
    pending: previous?.pending,
  };
  lineGroups.set(element, lines);
  renderLineGroup(element, lines);
  if (!language || lines.pending) return;
  lines.pending = true;
  if (previous) setTimeout(() => viewportObserver.observe(element), HIGHLIGHT_THROTTLE_MS);
  else viewportObserver.observe(element);
}

function renderLineGroup(element: Element, { text, highlighted }: LineGroup): void {
  const vnodes = (highlighted?.runs ?? []).map(({ text, scope }) =>
    scope ? { tag: "span", attributes: { class: scope }, content: [text] } : text,
  );
  const rest = text.slice(highlighted?.text.length);
  patchChildren(element, rest ? [...vnodes, rest] : vnodes);
}

/** Highlights one group per call, earlier ones first, as a scope can span groups. True if more remain. */
function highlightNextGroup(element: Element, { highlightCode }: Highlighter): boolean {
  const getCurrentHighlight = (group: Element | null) => {
    const lines = group && lineGroups.get(group);
    return lines?.highlighted?.text === lines?.text ? lines?.highlighted : undefined;
  };
  let first = element;
  while (first.previousElementSibling && !getCurrentHighlight(first.previousElementSibling))
    first = first.previousElementSibling;
  const lines = lineGroups.get(first) as LineGroup;
  const { text, language } = lines;
  lines.highlighted = {
    ...highlightCode(text, language, getCurrentHighlight(first.previousElementSibling)?.unfinished),
    text,
  };
  if (first !== element) return true;
  lines.pending = false;
  preserveSelection(element, () => renderLineGroup(element, lines));
  return false;
}
