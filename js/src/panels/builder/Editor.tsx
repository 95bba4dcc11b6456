import { useUniqueId } from "../../catalog/useUniqueId";
import type { ToolDefinition } from "../../generated/payloads";
import { Parameters } from "./Parameters";
import { PreviewPane } from "./PreviewPane";
import { usePreview } from "./usePreview";

interface Props {
  draft: ToolDefinition;
  /** The name of the stored tool being edited, or null for a new tool. */
  replacing: string | null;
  onChange(draft: ToolDefinition): void;
}

/** The template tool editor, used by the Tools panel and by proposal cards. */
export function Editor({ draft, replacing, onChange }: Props) {
  const id = useUniqueId();
  const previewState = usePreview(draft, replacing);
  const errors = previewState.preview?.faults ?? {};

  const renderField = (
    fieldName: "name" | "description" | "template",
    label: string,
    example: string,
    hint = "",
  ) => {
    // Hide the error of an empty field; saving reports missing values.
    const error = draft[fieldName] && errors[fieldName];
    const commonProps = {
      id: `${id}-${fieldName}`,
      class: `atlas-input atlas-draft-${fieldName} ${fieldName === "description" ? "" : "atlas-exact"}`,
      placeholder: example,
      spellcheck: fieldName === "description",
      value: draft[fieldName],
      "aria-invalid": !!error,
      "aria-describedby": `${id}-${fieldName}-note`,
      onInput: (event: Event) =>
        onChange({ ...draft, [fieldName]: (event.target as HTMLInputElement).value }),
    };
    return (
      <div>
        <label for={commonProps.id}>{label}</label>
        {fieldName === "name" ? (
          <input {...commonProps} type="text" autocomplete="off" />
        ) : (
          <textarea {...commonProps} rows={fieldName === "template" ? 7 : 2} />
        )}
        <p id={`${id}-${fieldName}-note`} class={error ? "atlas-refusal" : "atlas-aside"} aria-live="polite">
          {error || hint}
        </p>
      </div>
    );
  };

  return (
    <div class="atlas-editor">
      <div class="atlas-draft">
        {renderField("name", "Name", "look_up_order")}
        {renderField("description", "Description", "What it does, and when the agent should use it")}
        <Parameters
          parameters={draft.parameters}
          error={errors.parameters}
          onChange={(parameters) => onChange({ ...draft, parameters })}
        />
      </div>
      <div class="atlas-draft">
        {renderField(
          "template",
          "Response template",
          '{"order": "{{number}}", "status": "shipped"}',
          "JSON, with {{name}} wherever a parameter’s value goes.",
        )}
        <PreviewPane parameters={draft.parameters} {...previewState} />
      </div>
    </div>
  );
}
