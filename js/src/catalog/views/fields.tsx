import { formatISO } from "date-fns";
import { useRef } from "preact/hooks";
import { formatDate, formatNumber, parseDate } from "../formats";
import type { ViewProps } from "../types";
import { toNumber, toText } from "../values";
import { useField } from "./useField";

const getInputValue = (event: Event) => (event.currentTarget as HTMLInputElement).value;

function Label({ of, id }: { of: unknown; id: string }) {
  return toText(of) ? (
    <label class="atlas-ui-label" for={id}>
      {toText(of)}
    </label>
  ) : null;
}

function getInputAttributes(variant: unknown) {
  // Prevent the browser from autofilling the saved Jupyter server password.
  if (variant === "obscured") return { type: "password", autoComplete: "new-password" } as const;
  if (variant === "number") return { type: "number", step: "any" } as const;
  return { type: "text", autoComplete: "off" } as const;
}

export function TextField(view: ViewProps<"TextField">) {
  const { label, value, variant } = view.props;
  const { id, control, error, write } = useField(view);
  const commonProps = {
    ...control,
    id,
    class: "atlas-input",
    value: toText(value),
    onInput: (event: Event) => write(getInputValue(event)),
  };
  return (
    <>
      <Label of={label} id={id} />
      {variant === "longText" ? (
        <textarea {...commonProps} rows={3} />
      ) : (
        <input {...commonProps} {...getInputAttributes(variant)} />
      )}
      {error}
    </>
  );
}

export function CheckBox(view: ViewProps<"CheckBox">) {
  const { control, error, write } = useField(view);
  const label = toText(view.props.label);
  return (
    <>
      <label class="atlas-ui-option">
        <input
          {...control}
          type="checkbox"
          checked={view.props.value === true}
          onChange={(event) => write(event.currentTarget.checked)}
        />
        {label && <span>{label}</span>}
      </label>
      {error}
    </>
  );
}

/** Returns 1 for an integer range such as 1 to 5; otherwise a size that gives about 100 steps. */
function getStepSize(min: number, max: number, value: number): number {
  const isIntegerRange = max - min > 1 && [min, max, value].every(Number.isInteger);
  return isIntegerRange ? 1 : Math.min(0.1, 10 ** Math.floor(Math.log10((max - min) / 100))) || 1;
}

export function Slider(view: ViewProps<"Slider">) {
  const { id, control, error, write } = useField(view);
  const [min, max] = [toNumber(view.props.min ?? 0), toNumber(view.props.max)];
  const value = toNumber(view.props.value ?? min);
  // Keep the smallest step so far; otherwise dragging over an integer would increase the step to 1.
  const step = useRef(1);
  step.current = Math.min(step.current, getStepSize(min, max, value));
  return (
    <>
      <Label of={view.props.label} id={id} />
      <div class="atlas-ui-range">
        <input
          {...control}
          {...{ id, min, max }}
          type="range"
          step={step.current}
          value={value}
          onInput={(event) => write(Number(getInputValue(event)))}
        />
        <span aria-hidden="true">{formatNumber(value)}</span>
      </div>
      {error}
    </>
  );
}

const DATE_PATTERNS = { date: "yyyy-MM-dd", time: "HH:mm", "datetime-local": "yyyy-MM-dd'T'HH:mm" };
const TIME_ZONE_PATTERN = /T.*(Z|[+-]\d\d:?\d\d)$/;

export function DateTimeInput(view: ViewProps<"DateTimeInput">) {
  const { label, value, min, max, enableDate, enableTime } = view.props;
  const { id, control, error, write } = useField(view);
  const typeWithTime = enableDate ? "datetime-local" : "time";
  const type = enableTime ? typeWithTime : "date";
  const toLocalValue = (dateValue: unknown) =>
    parseDate(dateValue) ? formatDate(dateValue, DATE_PATTERNS[type]) : "";
  const hasTimeZone = useRef(false);
  hasTimeZone.current ||= TIME_ZONE_PATTERN.test(toText(value).slice(0, 40));

  function handleInput(event: Event) {
    // If the original value had a time zone, write the new value with one too.
    const date = type === "datetime-local" && hasTimeZone.current && parseDate(getInputValue(event));
    write(date ? formatISO(date) : getInputValue(event));
  }

  return (
    <>
      <Label of={label} id={id} />
      <input
        {...control}
        id={id}
        class="atlas-input"
        type={type as "date"}
        min={toLocalValue(min)}
        max={toLocalValue(max)}
        value={toLocalValue(value)}
        onInput={handleInput}
      />
      {error}
    </>
  );
}
