import type { Links } from "marked";
import { createInlineNodes } from "./inline";
import { type KeyedContent, patchChildren } from "./patch";

/** Inline parsing can take quadratic time, so longer text is split at a line, sentence or word boundary. */
const MAX_SEGMENT_LENGTH = 3000;
const SEGMENT = new RegExp(
  ["$", "\\n", "[.!?] ", " ", ""].map((end) => `[^]{1,${MAX_SEGMENT_LENGTH}}${end}`).join("|"),
  "gu",
);

/** Renders one document's inline text, and re-renders it when a link is defined after its use. */
export class InlineRenderer {
  private readonly links: Links = Object.create(null);
  private readonly elementsByUndefinedLabel = new Map<string, Set<HTMLElement>>();
  private readonly textByElement = new WeakMap<HTMLElement, string>();

  createContent(text: string): KeyedContent {
    const renderInto = (element: HTMLElement) => {
      const segments = text.length > MAX_SEGMENT_LENGTH ? (text.match(SEGMENT) as string[]) : [text];
      if (segments.length > 1) this.renderSegments(element, segments);
      else this.renderText(element, text);
    };
    return { key: text, renderInto };
  }

  defineLinks(links: Links): void {
    const stale = new Set<HTMLElement>();
    for (const [label, link] of Object.entries(links)) {
      this.links[label] ??= link;
      for (const element of this.elementsByUndefinedLabel.get(label) ?? []) stale.add(element);
      this.elementsByUndefinedLabel.delete(label);
    }
    for (const element of stale) {
      const text = this.textByElement.get(element);
      if (text) this.renderText(element, text);
    }
  }

  private renderSegments(element: HTMLElement, segments: string[]): void {
    this.textByElement.delete(element);
    const spans = segments.map((segment) => ({ tag: "span", content: this.createContent(segment) }));
    patchChildren(element, spans);
  }

  private renderText(element: HTMLElement, text: string): void {
    const resolveLink = (links: Links, label: string) => {
      if (!links[label])
        this.elementsByUndefinedLabel.set(
          label,
          (this.elementsByUndefinedLabel.get(label) ?? new Set()).add(element),
        );
      return links[label];
    };
    this.textByElement.set(element, text);
    patchChildren(element, createInlineNodes(text, new Proxy(this.links, { get: resolveLink })));
  }
}
