// Distinguishes maths from prices, price ratings ("$$"), shell variables and escaped brackets.
import type { Token } from "marked";

export interface Formula {
  /** The source text, including delimiters. */
  source: string;
  /** Undefined until the closing delimiter arrives. */
  tex?: string;
  display: boolean;
}

export interface MathBlock {
  type: "math";
  raw: string;
  formula: Formula;
  /** The text after the closing delimiter on the same line. */
  text: string;
}

/** Matches a delimiter alone on its line, or followed by TeX that continues on the next line. */
export const MATH_BLOCK_START = String.raw` {0,3}(?:\$\$|\\\[)(?![^\n]*(?:\$|\\\]))(?=[ \t]*(?:\n|$)|[^\n]*[\\^=])`;
const blockStart = new RegExp(`^${MATH_BLOCK_START}`);

/** Like a code fence, a maths block spans blank lines, up to its closing delimiter or the end of `source`. */
export function readMathBlock(source: string, previous?: Token): MathBlock | undefined {
  const opening = blockStart.exec(source)?.[0];
  if (!opening) return;
  const usesDollars = opening.endsWith("$");
  const inParagraph = previous?.type === "paragraph" || previous?.type === "text";
  if (usesDollars && inParagraph && hasUnclosedDollars(previous.raw)) return;
  const closeIndex = source.indexOf(usesDollars ? "$$" : "\\]", opening.length);
  const end = closeIndex < 0 ? source.length : closeIndex + 2;
  const text = source.slice(end).split("\n", 1)[0] as string;
  const tex = closeIndex < 0 ? undefined : source.slice(opening.length, closeIndex);
  const formula = { source: source.slice(0, end).trim(), tex, display: true };
  return { type: "math", raw: source.slice(0, end + text.length), formula, text: text.trim() };
}

function hasUnclosedDollars(paragraph: string): boolean {
  const parts = paragraph.split("$$");
  return parts.length % 2 === 0 && /[\\^_=+]|^\s*\w\s*$/.test(parts.at(-1) as string);
}

const TEX_SYNTAX = /\\[a-zA-Z]|[\^={]|\w_\w/;
const INLINE = new RegExp(
  [
    String.raw`\\\((?<round>(?:(?!\\\()[^])+?)\\\)`,
    String.raw`\\\[(?<square>(?:(?!\\\[)[^])+?)\\\]`,
    String.raw`(?<!\$)\$\$(?<double>(?:\\[^]|[^\\$])+)\$\$(?![$\d])`,
    String.raw`(?<![$a-zA-Z\d])\$(?<single>(?:\\.|[^\\$\n\`])+)\$(?=(?:th|s)?(?![$a-zA-Z\d]))`,
    // Escapes, code spans and URLs are matched so that their content is skipped.
    String.raw`\\[^]|(?<ticks>\`+)(?!\`)(?:[^]*?(?<!\`)\k<ticks>(?!\`))?|https?://[^\s<>)]+`,
  ].join("|"),
  "g",
);

/** Replace each formula in a run of inline text. */
export function replaceMath(text: string, replace: (formula: Formula) => string): string {
  let result = "";
  let consumedLength = 0;
  INLINE.lastIndex = 0;
  for (let match = INLINE.exec(text); match; match = INLINE.exec(text)) {
    const { round, square, double, single } = match.groups ?? {};
    const tex = round ?? square ?? double ?? single;
    if (!tex) continue;
    if (round || (square ? isBracketedMath(square) : isDollarMath(tex, !!single))) {
      const display = !!(square ?? double);
      result += text.slice(consumedLength, match.index) + replace({ source: match[0], tex, display });
      consumedLength = INLINE.lastIndex;
    } else {
      // The rejected match's closing delimiter may open a valid formula.
      INLINE.lastIndex = match.index + 2;
    }
  }
  return result + text.slice(consumedLength);
}

/** `\[1\]` is also the Markdown escape for "[1]". */
function isBracketedMath(content: string): boolean {
  return TEX_SYNTAX.test(content) || /^\s|[+<>]/.test(content);
}

function isDollarMath(content: string, single: boolean): boolean {
  const [spaceBefore, spaceAfter] = [/^\s/.test(content), /\s$/.test(content)];
  if (single && spaceBefore !== spaceAfter) return false;
  if (single && spaceBefore) return /\\[a-zA-Z]|\^|^ [a-zA-Z] (=|$)/.test(content);
  if (TEX_SYNTAX.test(content)) return true;
  const hasWords = /\s[a-zA-Z]{3}|[a-zA-Z]{3}[,.]?\s|^\W*\d.*\s[a-zA-Z]{2}|\s(to|or)\s/.test(content);
  const isFragment = /^[),]|[(/–-]$|\*\*/.test(content);
  return /[\p{L}\d\\]/u.test(content) && !hasWords && !isFragment;
}
