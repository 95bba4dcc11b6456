import { ArrowDown, ArrowUp, ChevronsUpDown } from "lucide";
import { useMemo, useState } from "preact/hooks";
import type { TableColumn } from "../../generated/catalog";
import { compareNumbers, ExactNumber, Icon, isNumber, isNumeric } from "../../shared";
import { formatNumber } from "../formats";
import { formatCell, type Row, toRows } from "../rows";
import type { ViewProps } from "../types";
import { getOwnProperty, toText } from "../values";

const PAGE_ROW_COUNT = 50;
const MAX_COLUMN_COUNT = 50;
const CELL_PREVIEW_LENGTH = 500;
const collator = new Intl.Collator(undefined, { numeric: true });
const SORT_ICONS = { ascending: ArrowUp, descending: ArrowDown };

interface SortOrder {
  key: string;
  direction: keyof typeof SORT_ICONS;
}

interface TableProps {
  rows: Row[];
  columns?: TableColumn[] | null;
  caption?: string;
}

function sortRows(rows: Row[], { key, direction }: SortOrder): Row[] {
  const sign = direction === "ascending" ? 1 : -1;
  const isEmpty = (value: unknown) => Number((value ?? "") === "");
  return rows.toSorted((leftRow, rightRow) => {
    const [a, b] = [getOwnProperty(leftRow, key), getOwnProperty(rightRow, key)];
    const order =
      isNumeric(a) && isNumeric(b) ? compareNumbers(a, b) : collator.compare(toText(a), toText(b));
    return isEmpty(a) - isEmpty(b) || sign * order;
  });
}

function describeColumn(column: TableColumn, sample: Row[]) {
  const values = sample
    .map((row) => getOwnProperty(row, column.key) ?? null)
    .filter((value) => value !== null);
  // Decimals and postcodes are both strings, so parse strings only if the column has a number format.
  const isFormatted = column.currency || typeof column.decimals === "number" ? isNumeric : isNumber;
  const numbers = values.filter(isFormatted);
  // Small numbers may be years and very long ones IDs, so neither gets a thousands separator.
  const hasQuantities =
    numbers.some((value) => Math.abs(Number(value)) >= 10_000) &&
    !numbers.some((value) => value instanceof ExactNumber);
  const grouping = !!column.currency || hasQuantities;
  return {
    key: toText(column.key),
    label: toText(column.label ?? column.key),
    align: column.align ?? (numbers.length > 0 && numbers.length === values.length ? "end" : "start"),
    renderCell: (value: unknown) =>
      isFormatted(value) ? (
        formatNumber(value, { ...column, grouping })
      ) : (
        <Cell content={formatCell(value)} />
      ),
  };
}

function Cell({ content }: { content: string }) {
  const [isExpanded, setExpanded] = useState(false);
  if (isExpanded || content.length <= CELL_PREVIEW_LENGTH) return <>{content}</>;
  return (
    <>
      {`${content.slice(0, CELL_PREVIEW_LENGTH)}… `}
      <button type="button" class="atlas-ui-link" onClick={() => setExpanded(true)}>
        Show all
      </button>
    </>
  );
}

export function Table({ rows, columns, caption }: TableProps) {
  const [order, setOrder] = useState<SortOrder>();
  const [visibleRowCount, setVisibleRowCount] = useState(PAGE_ROW_COUNT);
  const sortedRows = useMemo(() => (order ? sortRows(rows, order) : rows), [rows, order]);
  const sample = rows.slice(0, 1_000);
  const allColumns = columns ?? [...new Set(sample.flatMap(Object.keys))].map((key) => ({ key }));
  const visibleColumns = allColumns
    .slice(0, MAX_COLUMN_COUNT)
    .map((column) => describeColumn(column, sample));
  const getSortDirection = (key: string) => (order?.key === key ? order.direction : undefined);
  const sortBy = (key: string) =>
    setOrder({ key, direction: getSortDirection(key) === "ascending" ? "descending" : "ascending" });

  return (
    <>
      {caption && <div class="atlas-ui-title">{caption}</div>}
      <div class="atlas-ui-table">
        <table aria-label={caption || undefined}>
          <thead>
            <tr>
              {visibleColumns.map(({ key, label, align }) => {
                const direction = getSortDirection(key);
                return (
                  <th key={key} scope="col" data-align={align} aria-sort={direction}>
                    <button type="button" onClick={() => sortBy(key)}>
                      {label}
                      <Icon icon={direction ? SORT_ICONS[direction] : ChevronsUpDown} size={12} />
                    </button>
                  </th>
                );
              })}
            </tr>
          </thead>
          <tbody>
            {sortedRows.slice(0, visibleRowCount).map((row, index) => (
              <tr key={index}>
                {visibleColumns.map(({ key, align, renderCell }) => (
                  <td key={key} data-align={align}>
                    {renderCell(getOwnProperty(row, key))}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
        {rows.length === 0 && <div class="atlas-ui-empty">No rows</div>}
      </div>
      {allColumns.length > visibleColumns.length && (
        <div class="atlas-ui-note">{`${visibleColumns.length} of ${allColumns.length} columns`}</div>
      )}
      {rows.length > PAGE_ROW_COUNT && (
        <div class="atlas-ui-label">
          <span class="atlas-ui-note">{`${formatNumber(Math.min(visibleRowCount, rows.length))} of ${formatNumber(rows.length)} rows`}</span>
          <button
            type="button"
            class="atlas-ui-link"
            aria-disabled={visibleRowCount >= rows.length}
            onClick={() => setVisibleRowCount(visibleRowCount + 4 * PAGE_ROW_COUNT)}
          >
            Show more
          </button>
        </div>
      )}
    </>
  );
}

export function DataTable({ props }: ViewProps<"DataTable">) {
  const rows = useMemo(() => toRows(props.rows), [props.rows]);
  return <Table rows={rows} columns={props.columns} caption={toText(props.caption)} />;
}
