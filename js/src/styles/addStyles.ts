const stylesheetsByParent = new WeakMap<Node, Set<string>>();

/** Adds the stylesheet `css`, once, to the document or shadow root that contains `element`. */
export function addStyles(element: Element, css: string): void {
  const root = element.getRootNode();
  const parent = root instanceof ShadowRoot ? root : document.head;
  const stylesheets = stylesheetsByParent.get(parent) ?? new Set();
  if (stylesheets.has(css)) return;
  stylesheetsByParent.set(parent, stylesheets.add(css));
  parent.append(Object.assign(document.createElement("style"), { textContent: css }));
}
