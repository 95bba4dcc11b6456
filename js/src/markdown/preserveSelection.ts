type Point = [node: Node, offset: number];

/** Runs `rerender`, which changes the nodes of `element` but not its text, and restores the selection. */
export function preserveSelection(element: Element, rerender: () => void): void {
  const selection = getSelection();
  const { anchorNode, focusNode } = selection ?? {};
  if (
    !selection ||
    !anchorNode ||
    !focusNode ||
    !(element.contains(anchorNode) || element.contains(focusNode))
  ) {
    rerender();
    return;
  }
  const resolveAnchor = savePoint(element, [anchorNode, selection.anchorOffset]);
  const resolveFocus = savePoint(element, [focusNode, selection.focusOffset]);
  rerender();
  selection.setBaseAndExtent(...resolveAnchor(), ...resolveFocus());
}

function savePoint(element: Element, point: Point): () => Point {
  if (!element.contains(point[0])) return () => point;
  const precedingRange = new Range();
  precedingRange.setStart(element, 0);
  precedingRange.setEnd(...point);
  const offset = precedingRange.toString().length;
  return () => findPointAtOffset(element, offset);
}

function findPointAtOffset(element: Element, offset: number): Point {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let remaining = offset;
  while (walker.nextNode()) {
    const text = walker.currentNode as Text;
    if (remaining <= text.length) return [text, remaining];
    remaining -= text.length;
  }
  return [element, 0];
}
