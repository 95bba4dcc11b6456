import { formatCount } from "../panels/meter/format";
import { isRecord } from "../transport/json";
import { type Column, type Fields, RecordTable } from "./RecordTable";

/** A data frame summary, as produced by tools/results/summary.py. */
interface DataFrameSummary {
  row_count: number;
  column_count: number;
  columns: Column[];
  rows: Fields[];
}

const MAX_COLUMN_COUNT = 60;
const isColumn = (value: unknown) =>
  Array.isArray(value) && value.every((part) => typeof part === "string") && value.length === 2;
const isDataFrameSummary = (value: unknown): value is DataFrameSummary =>
  isRecord(value) &&
  Object.keys(value).slice(0, 4).join() === "row_count,column_count,columns,rows" &&
  [value.row_count, value.column_count].every(Number.isInteger) &&
  Array.isArray(value.columns) &&
  value.columns.every(isColumn) &&
  Array.isArray(value.rows) &&
  value.rows.every(isRecord);
const renderCell = (value: unknown) => <Value data={value} />;
const formatTruncationNote = (rowCount: number) =>
  `Only the first ${formatCount(rowCount, "row")} ${rowCount === 1 ? "is" : "are"} shown and sorted.`;

/** The default renderer of a tool result: records as a table, a mapping as labelled fields. */
export function Value({ data }: { data: unknown }) {
  if (Array.isArray(data)) return <ArrayValue items={data} />;
  if (isDataFrameSummary(data))
    return (
      <RecordTable
        columns={data.columns}
        records={data.rows}
        note={describeDataFrame(data)}
        renderCell={renderCell}
      />
    );
  if (!isRecord(data))
    return <span class="atlas-plain">{data === null || data === undefined ? "–" : String(data)}</span>;
  return (
    <dl class="atlas-fields">
      {Object.entries(data).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <Value data={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function describeDataFrame({ row_count, column_count, columns, rows }: DataFrameSummary): string {
  return [
    `${formatCount(row_count, "row")} × ${formatCount(column_count, "column")}.`,
    rows.length < row_count ? formatTruncationNote(rows.length) : "",
    columns.length < column_count ? `The table ends after ${columns.length} columns.` : "",
  ].join(" ");
}

function ArrayValue({ items }: { items: unknown[] }) {
  if (items.length === 0) return <span class="atlas-aside">None</span>;
  // A truncated array ends with a marker string.
  const last = items.at(-1);
  const records = typeof last === "string" && last.startsWith("[cut:") ? items.slice(0, -1) : items;
  const columns = records.every(isRecord) ? [...new Set(records.flatMap(Object.keys))] : [];
  if (columns.length === 0 || columns.length > MAX_COLUMN_COUNT) {
    return (
      <ul class="atlas-values">
        {items.map((item, index) => (
          <li key={index}>
            <Value data={item} />
          </li>
        ))}
      </ul>
    );
  }
  const note = records.length < items.length ? `${formatTruncationNote(records.length)} ${last}` : undefined;
  return (
    <RecordTable
      columns={columns.map((name) => [name])}
      records={records as Fields[]}
      note={note}
      renderCell={renderCell}
    />
  );
}
