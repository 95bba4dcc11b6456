/**
 * Notebook 7 handles keys in the capture phase, so despite stopPropagation "dd" on a button deletes the cell.
 * Its shortcuts match the focused element, and are suppressed only by an attribute on that element.
 */
export function suppressShortcuts(view: HTMLElement, removeSignal: AbortSignal): void {
  const markTarget = ({ target }: Event) =>
    (target as Element).setAttribute("data-lm-suppress-shortcuts", "");
  view.addEventListener("focusin", markTarget, { signal: removeSignal });
}
