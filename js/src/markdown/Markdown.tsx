import { useLayoutEffect, useRef } from "preact/hooks";
import { addStyles } from "../styles/addStyles";
import { MarkdownStream } from "./MarkdownStream";
import css from "./markdown.css";
import { clearChildren } from "./patch";
import { warmUpLexer } from "./warmUpLexer";

warmUpLexer();

/** Text that may still be streaming. */
export interface TextSource {
  /** Calls `listener` with the current text, then with each delta. Returns an unsubscribe function. */
  subscribe(listener: (delta: string, finished: boolean) => void): () => void;
}

export function Markdown({ text }: { text: string | TextSource }) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const root = ref.current as HTMLDivElement;
    addStyles(root, css);
    clearChildren(root);
    const stream = new MarkdownStream(root);
    if (typeof text === "string") return stream.append(text, true);
    return text.subscribe((delta, finished) => stream.append(delta, finished));
  }, [text]);
  // The two `_ignore` classes stop the host's MathJax 3 or 2 from processing dollar signs.
  return <div ref={ref} class="atlas-markdown mathjax_ignore tex2jax_ignore" />;
}
