import temml, { type Options } from "temml";
import css from "../../markdown/math.css";
import { addStyles } from "../../shared";

const MAX_LENGTH = 8000;
const MAX_DEPTH = 50;
/** Macro definitions and large column counts can expand into millions of nodes. */
const UNBOUNDED_EXPANSION =
  /\\(?:[egx]?def|(?:future)?let|(?:new|renew|provide)command)(?![a-zA-Z])|at\*?\}\s*\{[^}]{3}/;
const EXCESS_DEPTH_SELECTOR = `:scope${" > *".repeat(MAX_DEPTH)}`;
const OPTIONS: Options = { trust: false, throwOnError: true, maxSize: [20, 200], wrap: "tex" };

/** Replaces the content of `element` with MathML. Invalid `tex` leaves it unchanged. */
export function typesetFormula(element: HTMLElement, tex: string, displayMode: boolean): void {
  const math =
    tex.length > MAX_LENGTH || UNBOUNDED_EXPANSION.test(tex) ? undefined : toMathML(tex, displayMode);
  if (!math || math.querySelector(EXCESS_DEPTH_SELECTOR)) return;
  // Even with `trust: false`, \label emits an id and \ref an href.
  for (const node of math.querySelectorAll("[id], [href]")) {
    node.removeAttribute("id");
    node.removeAttribute("href");
  }
  addStyles(element, css);
  element.replaceChildren(math);
}

function toMathML(tex: string, displayMode: boolean): Element | undefined {
  try {
    return temml.__renderToMathMLTree(tex, { ...OPTIONS, displayMode }).toNode();
  } catch {
    return undefined;
  }
}
