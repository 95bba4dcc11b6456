import type { ComponentChildren } from "preact";
import { useUniqueId } from "../../catalog/useUniqueId";

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="atlas-setup-field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface TextProps {
  label: string;
  value: string;
  placeholder?: string;
  isSecret?: boolean;
  isNumber?: boolean;
  onInput(value: string): void;
}

export function TextField({ label, value, placeholder, isSecret, isNumber, onInput }: TextProps) {
  return (
    <Field label={label}>
      <input
        class="atlas-input"
        {...(isSecret ? { type: "password" } : { type: "text" })}
        inputMode={isNumber ? "decimal" : undefined}
        // Browsers ignore "off" on a password field, and would autofill the Jupyter server password.
        autocomplete={isSecret ? "new-password" : "off"}
        spellcheck={false}
        placeholder={placeholder}
        value={value}
        onInput={({ currentTarget }) => onInput(currentTarget.value)}
      />
    </Field>
  );
}

interface SegmentedControlProps<Value> {
  label: string;
  options: [Value, string][];
  value: Value;
  onChange(value: Value): void;
}

/** A radio group styled as a segmented control. */
export function SegmentedControl<Value>({ label, options, value, onChange }: SegmentedControlProps<Value>) {
  const groupName = useUniqueId();
  return (
    <div class="atlas-segments" role="radiogroup" aria-label={label}>
      {options.map(([option, title]) => (
        <label key={title}>
          <input type="radio" name={groupName} checked={option === value} onChange={() => onChange(option)} />
          {title}
        </label>
      ))}
    </div>
  );
}
