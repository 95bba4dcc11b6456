import { useUniqueId } from "../catalog/useUniqueId";
import { focusOnMount } from "../chat/focus";
import type { ArgumentField } from "../generated/payloads";

// Bidirectional and invisible control characters could spoof the displayed value of an argument.
const INVISIBLE = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}]/gu;
export const escapeInvisibleCharacters = (text: string, pattern = INVISIBLE) =>
  text.replace(
    pattern,
    (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`,
  );

/** Lists every argument untruncated. `originalFields` holds the model's values, to display user edits. */
export function ArgumentList({
  fields,
  originalFields,
}: {
  fields: ArgumentField[];
  originalFields: ArgumentField[];
}) {
  return (
    <dl class="atlas-fields">
      {fields.map(({ name, label, text, kind }) => {
        const originalText = originalFields.find((field) => field.name === name)?.text ?? text;
        return (
          <div key={name}>
            <dt>{label}</dt>
            <dd class={`atlas-plain ${kind === "json" || text.includes("\n") ? "atlas-exact" : ""}`}>
              {originalText !== text && <del>{escapeInvisibleCharacters(originalText)}</del>}
              {escapeInvisibleCharacters(text) || "–"}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

interface FormProps {
  fields: ArgumentField[];
  edits: Record<string, string>;
  /** Whether to focus the first field. True when the user opened the form. */
  focusesOnMount: boolean;
  onEdit(name: string, text: string): void;
}

export function ArgumentForm({ fields, edits, focusesOnMount, onEdit }: FormProps) {
  const id = useUniqueId();
  return (
    <div class="atlas-fields atlas-form">
      {fields.map((field, index) => {
        const hintId = field.description ? `${id}-${index}-hint` : undefined;
        const inputProps = {
          id: `${id}-${index}`,
          ref: focusesOnMount && index === 0 ? focusOnMount : undefined,
          "aria-describedby": hintId,
          class: `atlas-input ${field.kind === "json" ? "atlas-exact" : ""}`,
          value: Object.hasOwn(edits, field.name) ? edits[field.name] : field.text,
          onInput: (event: Event) => onEdit(field.name, (event.target as HTMLInputElement).value),
        };
        return (
          <div key={field.name}>
            <label for={inputProps.id}>{field.label}</label>
            <div>
              {field.kind === "choice" ? (
                <select {...inputProps}>
                  {field.choices?.map((choice) => (
                    <option key={choice}>{choice}</option>
                  ))}
                </select>
              ) : field.kind === "number" ? (
                <input {...inputProps} type="text" inputMode="decimal" />
              ) : (
                <textarea {...inputProps} rows={1} spellcheck={false} />
              )}
              {hintId && <small id={hintId}>{field.description}</small>}
            </div>
          </div>
        );
      })}
    </div>
  );
}
