import type { Tokens } from "marked";
import type { RenderContext } from "./blocks";
import { LINES_PER_GROUP, markFinal, splitIntoGroups } from "./finalize";
import type { VirtualElement } from "./patch";

/** A cell with more characters than this gets a larger minimum width. */
const LONG_CELL_LENGTH = 30;

export function createTableNode(table: Tokens.Table, { inline, finalRanges }: RenderContext): VirtualElement {
  const createRowNode = (cells: Tokens.TableCell[]): VirtualElement => ({
    tag: "tr",
    // Padding short rows would let a few bytes of input create many nodes.
    content: cells
      .slice(0, cells.findLastIndex(({ text, header }) => text || header) + 1)
      .map(createCellNode),
  });
  const createCellNode = ({ text, header, align }: Tokens.TableCell): VirtualElement => ({
    tag: header ? "th" : "td",
    attributes: {
      ...(align && { "data-align": align }),
      ...(text.length > LONG_CELL_LENGTH && { "data-wordy": "" }),
    },
    content: inline.createContent(text),
  });
  const bodies = splitIntoGroups(table.rows).map((rows) => ({
    tag: "tbody",
    content: rows.map(createRowNode),
  }));
  const content = [
    { tag: "thead", content: [createRowNode(table.header)] },
    ...markFinal(bodies, finalRanges?.get(table)),
  ];
  const attributes = bodies.length > 1 ? getFixedColumnAttributes(table) : undefined;
  return {
    tag: "div",
    attributes: { class: "atlas-table", tabindex: "0" },
    content: [{ tag: "table", attributes, content }],
  };
}

/** Automatic layout remeasures all rows on each append, so widths are computed from the first rows. */
function getFixedColumnAttributes({ header, rows }: Tokens.Table): Record<string, string> {
  const sampleRows = [header, ...rows.slice(0, LINES_PER_GROUP)];
  const widths = header.map((_, column) => {
    const maxLength = Math.max(...sampleRows.map((cells) => cells[column]?.text.length ?? 0));
    // In em, including padding. A character is about 0.6 em wide.
    return Math.ceil(0.6 * Math.min(Math.max(maxLength, 5), 40)) + 2;
  });
  const minWidths = widths.map((width) => Math.min(width, 14));
  const columns = widths.map((width, column) => `minmax(${minWidths[column]}em,${width}fr)`).join(" ");
  return { "data-long": "", style: `--columns:${columns};--least:${minWidths.reduce((a, b) => a + b)}em` };
}
