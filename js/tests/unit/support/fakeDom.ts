// The subset of the DOM that the Markdown renderer uses. Import it before any module in src/markdown.

/** The results of an HTML parser, which also decodes a known prefix of an unknown entity name. */
const DECODED_ENTITIES: Record<string, string> = {
  "&amp;": "&",
  "&lt;": "<",
  "&#x1F600;": "😀",
  "&notes;": "¬es;",
};

export class FakeNode {
  childNodes: FakeNode[] = [];
  parentNode?: FakeNode;
  innerHTML = "";
  private readonly attributes = new Map<string, string>();

  constructor(
    readonly localName?: string,
    public nodeValue: string | null = null,
  ) {}

  /** The value of a textarea whose `innerHTML` is one entity. */
  get value(): string {
    return DECODED_ENTITIES[this.innerHTML] ?? this.innerHTML;
  }

  setAttribute(name: string, value: string): void {
    this.attributes.set(name, value);
  }

  removeAttribute(name: string): void {
    this.attributes.delete(name);
  }

  appendChild(node: FakeNode): void {
    node.parentNode = this;
    this.childNodes.push(node);
  }

  replaceChildren(...nodes: FakeNode[]): void {
    for (const node of this.childNodes.splice(0)) node.parentNode = undefined;
    for (const node of nodes) this.appendChild(node);
  }

  replaceWith(...nodes: FakeNode[]): void {
    const siblings = this.parentNode?.childNodes;
    siblings?.splice(siblings.indexOf(this), 1, ...nodes);
    for (const node of nodes) node.parentNode = this.parentNode;
    this.parentNode = undefined;
  }

  remove(): void {
    this.replaceWith();
  }

  replaceData(offset: number, count: number, data: string): void {
    const text = this.nodeValue ?? "";
    this.nodeValue = text.slice(0, offset) + data + text.slice(offset + count);
  }

  /** Returns the children as HTML, with sorted attributes and with "<" escaped in text. */
  serializeChildren(): string {
    return this.childNodes.map((node) => node.serializeNode()).join("");
  }

  private serializeNode(): string {
    if (this.nodeValue !== null) return this.nodeValue.replaceAll("<", "&lt;");
    const attributes = [...this.attributes].map(([name, value]) => ` ${name}="${value}"`).sort();
    return `<${this.localName}${attributes.join("")}>${this.serializeChildren()}</${this.localName}>`;
  }
}

Object.assign(globalThis, {
  document: {
    createElement: (tag: string) => new FakeNode(tag),
    createTextNode: (text: string) => new FakeNode(undefined, text),
  },
});
