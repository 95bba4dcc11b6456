import { Check } from "lucide";
import { useState } from "preact/hooks";
import { Icon } from "../../shared";
import { getAriaAttributes } from "../aria";
import type { ViewProps } from "../types";
import { toText } from "../values";
import { getButtonAria } from "./Button";
import { useField } from "./useField";

export function ChoicePicker(view: ViewProps<"ChoicePicker">) {
  const { label, options, value, variant, displayStyle, filterable } = view.props;
  const { id, control, error, write } = useField(view);
  const [filter, setFilter] = useState("");
  const isMultiple = variant === "multipleSelection";
  const selectedValues = [value ?? []].flat();
  const usesChips = displayStyle === "chips";
  const filteredOptions = options.filter((option) =>
    toText(option.label).toLowerCase().includes(filter.toLowerCase()),
  );

  function toggleOption(option: string) {
    if (!isMultiple) write([option]);
    else
      write(
        selectedValues.includes(option)
          ? selectedValues.filter((other) => other !== option)
          : [...selectedValues, option],
      );
  }

  return (
    <fieldset {...control}>
      {toText(label) && <legend class="atlas-ui-label">{toText(label)}</legend>}
      {filterable && (
        <input
          class="atlas-input"
          type="search"
          aria-label="Filter the options"
          placeholder="Filter"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      <div class={usesChips ? "atlas-ui-chips" : "atlas-ui-options"}>
        {filteredOptions.map((option) => (
          <label key={option.value} class={usesChips ? "atlas-ui-chip" : "atlas-ui-option"}>
            <input
              type={(isMultiple ? "checkbox" : "radio") as "radio"}
              name={id}
              checked={selectedValues.includes(option.value)}
              onChange={() => toggleOption(option.value)}
            />
            {usesChips && selectedValues.includes(option.value) && <Icon icon={Check} size={14} />}
            <span>{toText(option.label)}</span>
          </label>
        ))}
        {filteredOptions.length === 0 && <span class="atlas-ui-note">No options</span>}
      </div>
      {error}
    </fieldset>
  );
}

export function ChoiceChips({ props, instance }: ViewProps<"ChoiceChips">) {
  const selectedValue = instance.getSentContext()?.value ?? props.value;

  function selectValue(value: string) {
    instance.writeValue(value);
    if (props.action) instance.triggerAction({ value });
  }

  return (
    <fieldset {...getAriaAttributes(props)} disabled={props.action ? instance.locked : !instance.editable}>
      {toText(props.label) && <legend class="atlas-ui-label">{toText(props.label)}</legend>}
      <div class="atlas-ui-chips">
        {props.options.map(({ label, value }) => (
          <button
            key={value}
            type="button"
            class="atlas-ui-chip"
            aria-pressed={value === selectedValue}
            {...getButtonAria(toText(label))}
            onClick={() => selectValue(value)}
          >
            {value === selectedValue && <Icon icon={Check} size={14} />}
            {toText(label)}
          </button>
        ))}
      </div>
    </fieldset>
  );
}
