// Bundled into the highlighting chunks, which register the grammars.
import hljs from "highlight.js/lib/core";

/** The scopes of highlight.js that share each colour in code.css. */
const SCOPES_BY_COLOUR = {
  keyword: "keyword selector-tag template-tag doctag meta",
  string: "string regexp addition code",
  constant: "number literal symbol bullet variable template-variable link",
  name: "title section name attr attribute selector-id selector-class",
  type: "type built_in selector-pseudo selector-attr",
  comment: "comment quote",
  removed: "deletion",
};
const CLASS_BY_SCOPE = new Map(
  Object.entries(SCOPES_BY_COLOUR).flatMap(([colour, scopes]) =>
    scopes.split(" ").map((scope) => [`hljs-${scope}`, `atlas-code-${colour}`]),
  ),
);
/** Some grammars take quadratic time, and longer text is usually data or minified code. */
const MAX_LENGTH = 8000;
const LONG_LINE = /^.{1000}/m;

export interface HighlightResult {
  runs: { text: string; scope?: string }[];
  /** The lines of a scope, such as a string or comment, that is still open at the end of the text. */
  unfinished: string;
}

/** Highlights `text`. `unfinished` holds the preceding lines of a scope that is still open. */
export function highlightCode(text: string, language: string, unfinished = ""): HighlightResult {
  if (!hljs.getLanguage(language) || text.length > MAX_LENGTH || LONG_LINE.test(text)) {
    return { runs: [{ text }], unfinished: "" };
  }
  const code = unfinished + text;
  const html = hljs.highlight(code, { language, ignoreIllegals: true }).value;
  const runs: HighlightResult["runs"] = [];
  const scopes: (string | undefined)[] = [];
  let offset = 0;
  let outerStart = 0;
  let endsInsideScope = false;
  // `html` supplies only the scope boundaries. The text of each run is sliced from `code`.
  for (const [, scopeClass, escaped] of html.matchAll(/<span class="([^" ]*)[^>]*>|<\/span>|([^<]+)/g)) {
    if (escaped) {
      const end = offset + escaped.replace(/&[^;]+;/g, "&").length;
      if (end > unfinished.length) {
        runs.push({ text: code.slice(Math.max(offset, unfinished.length), end), scope: scopes.at(-1) });
      }
      offset = end;
      endsInsideScope = scopes.length > 0;
    } else if (scopeClass) {
      if (!scopes.length) outerStart = offset;
      scopes.push(
        scopeClass === "hljs-subst" ? undefined : (CLASS_BY_SCOPE.get(scopeClass) ?? scopes.at(-1)),
      );
    } else {
      scopes.pop();
    }
  }
  const openLines = endsInsideScope ? code.slice(code.lastIndexOf("\n", outerStart - 1) + 1) : "";
  return { runs, unfinished: openLines.length > MAX_LENGTH ? "" : openLines };
}
