import { ArrowDown, ArrowUp } from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "../components/Icon";
import { compareNumbers, isNumber, isNumeric } from "../transport/json";

export type Fields = Record<string, unknown>;
export type Column = [name: string, type?: string];

interface Props {
  columns: Column[];
  records: Fields[];
  /** Describes the omitted rows or columns, if any. */
  note?: string;
  renderCell(value: unknown): ComponentChildren;
}

/** Initialised lazily, since construction takes milliseconds. */
let collator: Intl.Collator | undefined;
const getCell = (record: Fields, name: string) => (Object.hasOwn(record, name) ? record[name] : null);
const toText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

/** Decimals are serialised as strings, so numeric strings are compared as numbers. */
function compareCells(a: unknown, b: unknown): number {
  collator ??= new Intl.Collator(undefined, { numeric: true });
  return isNumeric(a) && isNumeric(b) ? compareNumbers(a, b) : collator.compare(toText(a), toText(b));
}

/** Clicking a header cycles through ascending, descending and unsorted. Null values always sort last. */
export function RecordTable({ columns, records, note, renderCell }: Props) {
  const [order, setOrder] = useState<{ by: string; sign: 1 | -1 } | null>(null);
  const rows = [...records.entries()];
  if (order) {
    rows.sort(([, first], [, second]) => {
      const [a, b] = [getCell(first, order.by), getCell(second, order.by)];
      return a === null || b === null
        ? Number(a === null) - Number(b === null)
        : order.sign * compareCells(a, b);
    });
  }
  const alignment = columns.map(([name]) =>
    records.some((record) => isNumber(getCell(record, name))) ? "atlas-numeric" : undefined,
  );
  return (
    <div class="atlas-records">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scroller must be reachable by keyboard */}
      <div tabIndex={0}>
        <table class="atlas-table">
          <thead>
            <tr>
              {columns.map(([name, type], index) => {
                const sign = order?.by === name ? order.sign : undefined;
                return (
                  <th
                    key={name}
                    class={alignment[index]}
                    aria-sort={sign && (sign > 0 ? "ascending" : "descending")}
                  >
                    <button
                      type="button"
                      title={type && `${name}: ${type}`}
                      onClick={() => setOrder(sign === -1 ? null : { by: name, sign: sign ? -1 : 1 })}
                    >
                      <span>{name}</span>
                      {sign && <Icon icon={sign > 0 ? ArrowUp : ArrowDown} size={12} />}
                    </button>
                  </th>
                );
              })}
            </tr>
          </thead>
          <tbody>
            {rows.map(([key, record]) => (
              <tr key={key}>
                {columns.map(([name], index) => (
                  <td key={name} class={alignment[index]}>
                    {renderCell(getCell(record, name))}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {note && <p class="atlas-aside">{note}</p>}
    </div>
  );
}
