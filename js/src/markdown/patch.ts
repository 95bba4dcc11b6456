// A minimal virtual DOM. Preact would replace the data of a streaming text node, which clears the user's
// selection, and it cannot exclude finalised nodes from diffing.

export type VirtualNode = string | VirtualElement;

export interface VirtualElement {
  tag: string;
  attributes?: Record<string, string>;
  content?: VirtualNode[] | KeyedContent;
  /** Rendered once more, then left in the DOM and omitted from later virtual trees. */
  isFinal?: boolean;
}

/** Content with its own render function, which runs again only when `key` changes. */
export interface KeyedContent {
  key: string;
  renderInto(element: HTMLElement): void;
}

type RenderedNode = { vnode: VirtualNode; node: ChildNode };

const renderedChildren = new WeakMap<Element, RenderedNode[]>();
const contentKeys = new WeakMap<Node, string>();

export function patchChildren(parent: Element, vnodes: VirtualNode[]): void {
  const previousChildren = renderedChildren.get(parent) ?? [];
  const nextChildren: RenderedNode[] = [];
  vnodes.forEach((vnode, index) => {
    const previous = previousChildren[index];
    const node = typeof vnode === "string" ? patchText(vnode, previous) : patchElement(vnode, previous);
    if (!previous) parent.appendChild(node);
    else if (previous.node !== node) previous.node.replaceWith(node);
    if (typeof vnode === "string" || !vnode.isFinal) nextChildren.push({ vnode, node });
  });
  for (const { node } of previousChildren.slice(vnodes.length)) node.remove();
  renderedChildren.set(parent, nextChildren);
}

/** Whether all children of `parent`, including final ones, match the tags and content keys of `vnodes`. */
export function hasMatchingChildren(parent: Node, vnodes: VirtualNode[]): boolean {
  const isMatch = (vnode: VirtualNode, node: Node) => {
    if (typeof vnode === "string") return node.nodeValue === vnode;
    if ((node as Element).localName !== vnode.tag) return false;
    return Array.isArray(vnode.content)
      ? hasMatchingChildren(node, vnode.content)
      : contentKeys.get(node) === vnode.content?.key;
  };
  const nodes = [...parent.childNodes];
  return (
    nodes.length === vnodes.length &&
    nodes.every((node, index) => isMatch(vnodes[index] as VirtualNode, node))
  );
}

/** Removes all children of `parent`, including final ones. */
export function clearChildren(parent: Element): void {
  renderedChildren.delete(parent);
  parent.replaceChildren();
}

function patchText(text: string, previous?: RenderedNode): ChildNode {
  if (typeof previous?.vnode !== "string") return document.createTextNode(text);
  if (text !== previous.vnode) {
    let commonPrefixLength = 0;
    while (text[commonPrefixLength] === previous.vnode[commonPrefixLength]) commonPrefixLength++;
    (previous.node as Text).replaceData(
      commonPrefixLength,
      previous.vnode.length - commonPrefixLength,
      text.slice(commonPrefixLength),
    );
  }
  return previous.node;
}

function patchElement(vnode: VirtualElement, previous?: RenderedNode): ChildNode {
  const { tag, attributes, content } = vnode;
  const reusedVnode =
    typeof previous?.vnode === "object" && isSameKind(previous.vnode, vnode) ? previous.vnode : undefined;
  const element = reusedVnode ? (previous?.node as HTMLElement) : document.createElement(tag);
  for (const name in reusedVnode?.attributes) {
    if (attributes?.[name] === undefined) element.removeAttribute(name);
  }
  for (const name in attributes) {
    if (attributes[name] !== reusedVnode?.attributes?.[name])
      element.setAttribute(name, attributes[name] as string);
  }
  if (Array.isArray(content)) patchChildren(element, content);
  else if (content && content.key !== (reusedVnode?.content as KeyedContent | undefined)?.key) {
    contentKeys.set(element, content.key);
    content.renderInto(element);
  }
  return element;
}

function isSameKind(a: VirtualElement, b: VirtualElement): boolean {
  return a.tag === b.tag && a.attributes?.class === b.attributes?.class;
}
