import { loadChunk } from "../transport/lazy";
import type { Formula } from "./findMath";
import type { VirtualElement } from "./patch";
import { scheduleTask } from "./scheduleTask";

/** Displays `source` until the formula is typeset, and permanently if typesetting fails. */
export function createFormulaNode({ source, tex, display }: Formula): VirtualElement {
  const renderInto = (element: HTMLElement) => {
    const sourceNode = document.createTextNode(source);
    element.replaceChildren(sourceNode);
    if (!tex) return;
    loadChunk<typeof import("../entries/chunks/math")>("math").then(
      ({ typesetFormula }) =>
        scheduleTask(() => sourceNode.parentNode && typesetFormula(element, tex, display)),
      console.warn,
    );
  };
  const attributes: Record<string, string> = display
    ? { class: "atlas-math atlas-math-display", tabindex: "0" }
    : { class: "atlas-math" };
  return { tag: "span", attributes, content: { key: source, renderInto } };
}
