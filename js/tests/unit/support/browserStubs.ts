// Replaces the imports that run-unit-tests.mjs lists in `REPLACEMENTS`.

/** Preact's `render`: the header of a code block stays empty. */
export function render(): void {}

/** Renders `text` without syntax highlighting. */
export function renderCodeLines(element: HTMLElement, text: string): void {
  element.replaceChildren(document.createTextNode(text));
}

/** Never resolves, so a formula displays its source. */
export function loadChunk(): Promise<never> {
  return new Promise(() => {});
}
