import { Plus, X } from "lucide";
import { useRef } from "preact/hooks";
import type { ToolParameter } from "../../generated/payloads";
import { Icon, IconButton } from "../../shared";

const TYPE_LABELS: Record<ToolParameter["type"], string> = {
  string: "String",
  number: "Number",
  boolean: "Boolean",
};
const EMPTY_PARAMETER: ToolParameter = { name: "", type: "string", required: true, description: "" };

interface Props {
  parameters: ToolParameter[];
  error?: string;
  onChange(parameters: ToolParameter[]): void;
}

export function Parameters({ parameters, error, onChange }: Props) {
  const addedIndex = useRef(-1);
  const focusIfNew = (index: number) => (input: HTMLInputElement | null) => {
    if (!input || index !== addedIndex.current) return;
    addedIndex.current = -1;
    input.focus();
  };
  const addParameter = () => {
    addedIndex.current = parameters.length;
    onChange([...parameters, EMPTY_PARAMETER]);
  };
  return (
    <fieldset class="atlas-parameters">
      <legend>Parameters</legend>
      {parameters.map((parameter, index) => {
        const parameterLabel = `parameter ${index + 1}`;
        const updateParameter = (change: Partial<ToolParameter>) =>
          onChange(
            parameters.map((other, otherIndex) => (otherIndex === index ? { ...other, ...change } : other)),
          );
        return (
          <div key={index} class="atlas-parameter">
            <input
              ref={focusIfNew(index)}
              class="atlas-input atlas-exact"
              aria-label={`Name of ${parameterLabel}`}
              placeholder="name"
              spellcheck={false}
              value={parameter.name}
              onInput={({ currentTarget }) => updateParameter({ name: currentTarget.value })}
            />
            <select
              class="atlas-input"
              aria-label={`Type of ${parameterLabel}`}
              value={parameter.type}
              onInput={({ currentTarget }) =>
                updateParameter({ type: currentTarget.value as ToolParameter["type"] })
              }
            >
              {Object.entries(TYPE_LABELS).map(([type, label]) => (
                <option key={type} value={type}>
                  {label}
                </option>
              ))}
            </select>
            <label>
              <input
                type="checkbox"
                aria-label={`Required: ${parameterLabel}`}
                checked={parameter.required}
                onInput={({ currentTarget }) => updateParameter({ required: currentTarget.checked })}
              />
              Required
            </label>
            <IconButton
              icon={X}
              label={`Remove ${parameterLabel}`}
              onClick={() => onChange(parameters.filter((_, otherIndex) => otherIndex !== index))}
            />
            <textarea
              class="atlas-input"
              rows={1}
              aria-label={`Description of ${parameterLabel}`}
              placeholder="What it means (optional)"
              value={parameter.description}
              onInput={({ currentTarget }) => updateParameter({ description: currentTarget.value })}
            />
          </div>
        );
      })}
      {error && <p class="atlas-refusal">{error}</p>}
      <button type="button" class="atlas-button atlas-quiet" onClick={addParameter}>
        <Icon icon={Plus} size={14} />
        Add a parameter
      </button>
    </fieldset>
  );
}
