import type { MarkedToken, Token, Tokens } from "marked";
import { createCodeNode } from "./code";
import { type FinalRanges, markFinal } from "./finalize";
import type { MathBlock } from "./findMath";
import { createFormulaNode } from "./formula";
import type { InlineRenderer } from "./InlineRenderer";
import type { VirtualElement } from "./patch";
import { createTableNode } from "./table";

export interface RenderContext {
  inline: InlineRenderer;
  finalRanges?: FinalRanges;
}

export function createBlockNodes(tokens: Token[], context: RenderContext): VirtualElement[] {
  const [from, to] = context.finalRanges?.get(tokens) ?? [0, 0];
  return tokens.flatMap((token, index) => {
    const vnodes = convertToken(token as MarkedToken | MathBlock, context);
    return from <= index && index < to ? markFinal(vnodes, [0, vnodes.length]) : vnodes;
  });
}

function convertToken(token: MarkedToken | MathBlock, context: RenderContext): VirtualElement[] {
  const createTextBlock = (tag: string, text: string) => [
    { tag, content: context.inline.createContent(text) },
  ];
  switch (token.type) {
    // Tight and loose lists render identically, so a later blank line changes no earlier item.
    case "text":
    case "paragraph": {
      const [first] = token.tokens ?? [];
      return createTextBlock("p", token.text.slice(first?.type === "checkbox" ? first.raw.length : 0));
    }
    case "heading":
      return createTextBlock(`h${token.depth}`, token.text);
    case "hr":
      return [{ tag: "hr" }];
    case "blockquote":
      return [{ tag: "blockquote", content: createBlockNodes(token.tokens, context) }];
    case "list":
      return [createListNode(token, context)];
    case "table":
      return [createTableNode(token, context)];
    case "code":
      return [createCodeNode(token, context)];
    case "math":
      return [createFormulaNode(token.formula), ...(token.text ? createTextBlock("p", token.text) : [])];
    default:
      return [];
  }
}

function createListNode(list: Tokens.List, context: RenderContext): VirtualElement {
  const items = list.items.map((item) => createListItemNode(item, context));
  const content = markFinal(items, context.finalRanges?.get(list));
  return list.ordered
    ? { tag: "ol", attributes: { start: `${list.start}` }, content }
    : { tag: "ul", content };
}

function createListItemNode(
  { tokens, task, checked }: Tokens.ListItem,
  context: RenderContext,
): VirtualElement {
  const content = createBlockNodes(tokens, context);
  if (!task) return { tag: "li", content };
  const state = checked ? { checked: "", "aria-label": "Done" } : { "aria-label": "To do" };
  const checkbox = {
    tag: "input",
    attributes: { type: "checkbox", disabled: "", ...state } as Record<string, string>,
  };
  return { tag: "li", attributes: { class: "atlas-task" }, content: [checkbox, ...content] };
}
