// Converts inline Markdown to virtual nodes. Only the tags and attributes listed here can reach the DOM.
import type { Links, MarkedToken, Token, Tokens } from "marked";
import { decodeEntities } from "./decodeEntities";
import { type Formula, replaceMath } from "./findMath";
import { createFormulaNode } from "./formula";
import { createHtmlImageNode, createImageNode } from "./image";
import { lexInline } from "./lexersOnDemand";
import type { VirtualNode } from "./patch";
import { parseSafeUrl } from "./urls";

const MAYBE_MARKUP = /[\\`*_~[<&$@\n]|:\/\/|www\./;
const PAIRED_TAG = /^<(sub|sup|kbd|b|i|u|s|em|strong|del|ins|mark|small|code)>$/;
const BREAK_TAG = /^<br\s*\/?>$/i;
/** Private-use characters are placeholders for formulas, so marked parses no emphasis or escapes in TeX. */
const FIRST_PLACEHOLDER_CODE = 0xe000;
const PLACEHOLDER = /([\ue000-\uf8ff])/g;

export function createInlineNodes(text: string, links: Links): VirtualNode[] {
  return MAYBE_MARKUP.test(text) ? new InlineParser().parse(text, links) : [text];
}

class InlineParser {
  private readonly originals: (Formula | string)[] = [];

  parse(text: string, links: Links): VirtualNode[] {
    const createPlaceholder = (original: Formula | string) =>
      String.fromCharCode(FIRST_PLACEHOLDER_CODE + this.originals.push(original) - 1);
    const source = replaceMath(text.replace(PLACEHOLDER, createPlaceholder), createPlaceholder);
    return this.convertTokens(lexInline(source, links));
  }

  private convertTokens(tokens: Token[]): VirtualNode[] {
    const vnodes: VirtualNode[] = [];
    for (let index = 0; index < tokens.length; index++) {
      const token = tokens[index] as MarkedToken;
      if (token.type === "br" && BREAK_TAG.test(tokens[index - 1]?.raw ?? "")) continue;
      const tag = token.type === "html" && PAIRED_TAG.exec(token.raw)?.[1];
      const closingTag = `</${tag}>`;
      const end = tag
        ? tokens.findIndex(({ raw }, tokenIndex) => tokenIndex > index && raw === closingTag)
        : -1;
      if (tag && end > 0) {
        vnodes.push({ tag, content: this.convertTokens(tokens.slice(index + 1, end)) });
        index = end;
      } else {
        for (const vnode of this.convertToken(token)) appendMergingText(vnodes, vnode);
      }
    }
    return vnodes;
  }

  private convertToken(token: MarkedToken): VirtualNode[] {
    switch (token.type) {
      case "text":
        return this.expandFormulas(token.text);
      case "escape":
        return [token.text];
      case "strong":
      case "em":
      case "del":
        // "~5 km (~10 min)" is not struck through.
        if (token.type === "del" && !token.raw.startsWith("~~"))
          return ["~", ...this.convertTokens(token.tokens), "~"];
        return [{ tag: token.type, content: this.convertTokens(token.tokens) }];
      case "codespan":
        return [{ tag: "code", content: [this.restoreSource(token.text)] }];
      case "br":
        return [{ tag: "br" }];
      case "link":
        return this.convertLink(token);
      case "image":
        return [createImageNode(this.decodeText(token.href), this.decodeText(token.text))];
      default: {
        const html = this.restoreSource(token.raw);
        return [BREAK_TAG.test(html) ? { tag: "br" } : (createHtmlImageNode(html) ?? html)];
      }
    }
  }

  private convertLink({ autolink, href, raw, text, tokens }: Tokens.Link): VirtualNode[] {
    const url = parseSafeUrl(autolink ? this.restoreSource(href) : this.decodeText(href));
    if (!url) return autolink ? [this.restoreSource(raw)] : this.convertTokens(tokens);
    const attributes = { href: url.href, title: url.href, target: "_blank", rel: "noopener noreferrer" };
    return [
      { tag: "a", attributes, content: autolink ? [this.restoreSource(text)] : this.convertTokens(tokens) },
    ];
  }

  private expandFormulas(text: string): VirtualNode[] {
    return text.split(PLACEHOLDER).map((part, index) => {
      if (index % 2 === 0) return decodeEntities(part);
      const original = this.getOriginal(part);
      return typeof original === "string" ? original : createFormulaNode(original);
    });
  }

  private decodeText(text: string): string {
    return decodeEntities(this.restoreSource(text));
  }

  private restoreSource(text: string): string {
    return text.replace(PLACEHOLDER, (placeholder) => {
      const original = this.getOriginal(placeholder);
      return typeof original === "string" ? original : original.source;
    });
  }

  private getOriginal(placeholder: string): Formula | string {
    return this.originals[placeholder.charCodeAt(0) - FIRST_PLACEHOLDER_CODE] ?? placeholder;
  }
}

/** Merges adjacent strings into one text node, which is updated in place however marked tokenises it. */
function appendMergingText(vnodes: VirtualNode[], vnode: VirtualNode): void {
  if (typeof vnode === "string" && typeof vnodes.at(-1) === "string") vnodes.push(`${vnodes.pop()}${vnode}`);
  else if (vnode) vnodes.push(vnode);
}
