// A page for tests/browser/test_markdown*.py. `show` renders a string; `stream` renders streamed text.
import { Lexer } from "marked";
import { render } from "preact";
import { Markdown, type TextSource } from "../src/markdown/Markdown";
import { addStyles } from "../src/styles/addStyles";
import theme from "../src/styles/theme.css";
import { registerChunkSource } from "../src/transport/lazy";

const host = document.body.appendChild(Object.assign(document.createElement("div"), { className: "atlas" }));
addStyles(host, theme);

const seen = { chunks: [] as string[], lexed: 0, following: 0 };

registerChunkSource(async (name) => {
  seen.chunks.push(name);
  return (await fetch(`${name}.js`)).text();
});

for (const method of ["blockTokens", "inlineTokens"] as const) {
  const lex = Lexer.prototype[method];
  Lexer.prototype[method] = function (this: Lexer, source: string, ...rest: never[]) {
    seen.lexed += source.length;
    return Reflect.apply(lex, this, [source, ...rest]);
  };
}

function show(text: string | TextSource): Element {
  render(<Markdown text={text} />, host);
  return host.firstElementChild as Element;
}

/** Returns a function that appends text. */
function stream(): (delta: string, finished?: boolean) => void {
  let appendText: Parameters<TextSource["subscribe"]>[0];
  show({
    subscribe(listener) {
      appendText = listener;
      seen.following++;
      listener("", false);
      return () => seen.following--;
    },
  });
  return (delta, finished = false) => appendText(delta, finished);
}

/** Streams `fragments` and returns the finished root element. */
function streamAll(fragments: string[]): Element {
  const appendText = stream();
  for (const fragment of fragments) appendText(fragment);
  appendText("", true);
  return host.firstElementChild as Element;
}

Object.assign(window, { host, seen, show, stream, streamAll });
