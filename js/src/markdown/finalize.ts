// Finds the final blocks, which appended text cannot change, so that they are not parsed again.
import type { Token, Tokens } from "marked";
import type { VirtualElement } from "./patch";

/** Code and tables are rendered and finalised in groups of this many lines. The stylesheet assumes it. */
export const LINES_PER_GROUP = 40;
/** A shorter list is cheap to lex again. */
const MIN_FINALIZED_LIST_LENGTH = 8;
const MAX_PREFIX_LENGTH = 200;

type Range = [from: number, to: number];
/** Maps a block sequence, list, table or code token to the range of its final blocks, items or groups. */
export type FinalRanges = Map<Token | Token[], Range>;

/** `source` must be complete lines, since a partial line can change type. `tokens` are its blocks. */
export function finalizeBlocks(source: string, tokens: Token[]) {
  const last = findLastBlockIndex(tokens);
  let first = Math.max(last, 0);
  // How a line is parsed depends on whether it directly follows a paragraph.
  while (/^(paragraph|def)$/.test(tokens[first - 1]?.type ?? "")) first--;
  const finalRanges: FinalRanges = new Map([[tokens, [0, first]]]);
  const lines = source.split("\n");
  const innerRanges = finalizeLastBlock(tokens, 0, finalRanges).filter(([from, to]) => from < to);
  for (const [from, to] of innerRanges.reverse()) lines.splice(from, to - from);
  const splitsContainer = innerRanges.length > 0 && /list|blockquote/.test(tokens[last]?.type ?? "");
  return { finalRanges, open: lines.slice(countLines(tokens.slice(0, first))).join("\n"), splitsContainer };
}

/** Finalises the interior of the last block, recursively. Returns the source line ranges, in order. */
function finalizeLastBlock(siblings: Token[], firstLine: number, finalRanges: FinalRanges): Range[] {
  const index = findLastBlockIndex(siblings);
  const token = siblings[index];
  const line = firstLine + countLines(siblings.slice(0, index));
  const finalizeGroups = (from: number, start: number, count: number): Range[] => {
    const to = Math.max(from, Math.floor((count - 1) / LINES_PER_GROUP));
    finalRanges.set(token as Token, [from, to]);
    return [[start + from * LINES_PER_GROUP, start + to * LINES_PER_GROUP]];
  };
  switch (token?.type) {
    case "code":
      return token.codeBlockStyle ? [] : finalizeGroups(0, line + 1, token.text.trimEnd().split("\n").length);
    case "table":
      // The first group stays open, since it determines the column widths.
      return finalizeGroups(1, line + 2, token.rows.length);
    case "blockquote":
      // Lazy continuation lines make marked regroup its tokens, which invalidates their line counts.
      return /\n(?! {0,3}>|$)/.test(token.raw) ? [] : finalizeChildren(token.tokens ?? [], line, finalRanges);
    case "list":
      return finalizeList(token as Tokens.List, line, finalRanges);
    default:
      return [];
  }
}

/**
 * Finalises the blocks of a quote or list item. Those up to the first blank line after a paragraph stay open,
 * since they start the container. A paragraph after any later blank line parses identically after that one.
 */
function finalizeChildren(children: Token[], line: number, finalRanges: FinalRanges): Range[] {
  const isProse = (index: number) => /paragraph|text/.test(children[index]?.type ?? "");
  const isAfterBlankLine = (index: number) => children[index - 1]?.type === "space";
  const from = children.findIndex((_, index) => isAfterBlankLine(index) && isProse(index - 2));
  const to = children.findLastIndex(
    ({ raw }, index) => isAfterBlankLine(index) && isProse(index) && /^\S/.test(raw),
  );
  const inner = finalizeLastBlock(children, line, finalRanges);
  if (from < 0 || to <= from) return inner;
  finalRanges.set(children, [from, to]);
  return [[line + countLines(children.slice(0, from)), line + countLines(children.slice(0, to))], ...inner];
}

/** The first item stays open, since it starts the list. The last must have the second item's indent. */
function finalizeList(list: Tokens.List, line: number, finalRanges: FinalRanges): Range[] {
  const { items } = list;
  const getItemLine = (index: number) => line + countLines(items.slice(0, index));
  const getIndent = (index: number) => items[index]?.raw.search(/\S/);
  const last = items.length - 1;
  const inner = finalizeChildren(items[last]?.tokens ?? [], getItemLine(last), finalRanges);
  if (items.length < MIN_FINALIZED_LIST_LENGTH || getIndent(1) !== getIndent(last)) return inner;
  finalRanges.set(list, [1, last]);
  return [[getItemLine(1), getItemLine(last)], ...inner];
}

/**
 * Whether `source` may have a lazy continuation line: a quote or list line without its marker or indent.
 * marked parses such a line using the container's earlier content, which may already be finalised.
 */
export function mayHaveLazyLine(source: string): boolean {
  let previousPrefixLength = 0;
  return source.split("\n").some((line) => {
    const [prefix = "", marker] =
      /^(?:[\s>]|([-*+]|\d+[.)])\s)*/.exec(line.slice(0, MAX_PREFIX_LENGTH)) ?? [];
    const isBlank = prefix.length === line.length;
    const isLazy = !isBlank && !marker && prefix.length < previousPrefixLength;
    previousPrefixLength = isBlank ? 0 : prefix.length;
    return isLazy;
  });
}

function findLastBlockIndex(tokens: Token[]): number {
  return tokens.findLastIndex((token) => token.type !== "space");
}

function countLines(tokens: Token[]): number {
  return tokens.reduce((sum, { raw }) => sum + raw.split("\n").length - 1, 0);
}

export function markFinal(vnodes: VirtualElement[], [from, to]: Range = [0, 0]): VirtualElement[] {
  for (const vnode of vnodes.slice(from, to)) vnode.isFinal = true;
  return vnodes;
}

export function splitIntoGroups<Line>(lines: Line[]): Line[][] {
  const length = Math.ceil(lines.length / LINES_PER_GROUP);
  return Array.from({ length }, (_, index) =>
    lines.slice(index * LINES_PER_GROUP, (index + 1) * LINES_PER_GROUP),
  );
}
