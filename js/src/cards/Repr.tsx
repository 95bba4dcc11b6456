// An object's HTML repr is untrusted. It is parsed in an inert document, and only allowlisted elements and
// attributes are rebuilt, so the output has no classes, styles, controls or external resources.
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";
import { Markdown } from "../markdown/Markdown";
import { parseSafeUrl } from "../markdown/urls";

const parseTagSet = (list: string) => new Set(list.split(" "));
const ALLOWED_TAGS = parseTagSet(
  "b blockquote br caption code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i li ol p pre s small span strong sub summary sup table tbody td tfoot th thead tr u ul",
);
/** These are removed with their children. Other elements outside `ALLOWED_TAGS` are unwrapped. */
const REMOVED_TAGS = parseTagSet(
  "audio button canvas dialog iframe input noembed noframes noscript object script select style svg template textarea title video",
);
const INLINE_IMAGE = /^data:image\/(png|jpeg|gif|webp|svg\+xml);base64,/;
const MAX_DEPTH = 60;
const MAX_CELL_SPAN = 200;

export function Repr({ html }: { html: string }) {
  const content = useMemo(
    () => sanitizeChildren(new DOMParser().parseFromString(html, "text/html").body, 0),
    [html],
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scroller must be reachable by keyboard
    <div class="atlas-repr mathjax_ignore tex2jax_ignore" tabIndex={0}>
      {content}
    </div>
  );
}

function sanitizeChildren(parent: Node, depth: number): ComponentChildren[] {
  return depth > MAX_DEPTH ? ["…"] : Array.from(parent.childNodes, (node) => sanitizeNode(node, depth + 1));
}

function sanitizeNode(node: Node, depth: number): ComponentChildren {
  if (node instanceof Text) return node.data;
  // A form's named fields can shadow its properties (DOM clobbering), so forms are skipped.
  if (!(node instanceof HTMLElement) || node instanceof HTMLFormElement) return null;
  const tag = node.localName;
  if (REMOVED_TAGS.has(tag) || node.hidden) return null;
  if (node.hasAttribute("data-markdown")) return <Markdown text={node.textContent} />;
  if (node instanceof HTMLImageElement) {
    const source = node.getAttribute("src") ?? "";
    return INLINE_IMAGE.test(source) ? <img src={source} alt={node.alt} /> : node.alt || "[image]";
  }
  const children = sanitizeChildren(node, depth);
  const url = tag === "a" && parseSafeUrl(node.getAttribute("href") ?? "");
  if (url)
    return h(
      "a",
      { href: url.href, title: url.href, target: "_blank", rel: "noopener noreferrer" },
      children,
    );
  if (node instanceof HTMLTableCellElement) {
    const spans = {
      colSpan: Math.min(node.colSpan, MAX_CELL_SPAN),
      rowSpan: Math.min(node.rowSpan, MAX_CELL_SPAN),
    };
    return h(tag, spans, children);
  }
  return ALLOWED_TAGS.has(tag) ? h(tag, null, children) : children;
}
