import { useUniqueId } from "../../catalog/useUniqueId";
import type { ToolParameter } from "../../generated/payloads";
import { Skeleton } from "../../shared";
import type { usePreview } from "./usePreview";

interface Props extends ReturnType<typeof usePreview> {
  parameters: ToolParameter[];
}

const getOwnValue = (texts: Record<string, string> = {}, name: string) =>
  Object.hasOwn(texts, name) ? texts[name] : undefined;

/** Renders a field for each parameter, and the tool's result for those values. */
export function PreviewPane({ parameters, preview, loadError, values, setValue }: Props) {
  const id = useUniqueId();
  const namedParameters = parameters.filter(({ name }) => name);
  const error = loadError || preview?.faults.values;
  return (
    <section class="atlas-trial" aria-label="Preview">
      <header>
        <b>Preview</b>
        <span class="atlas-chip">Made-up data</span>
      </header>
      {namedParameters.length > 0 && (
        <div class="atlas-trial-values">
          {namedParameters.map(({ name, type }, index) => {
            const placeholder = getOwnValue(preview?.samples, name) ?? "Left out";
            const fieldProps = {
              id: `${id}-${index}`,
              class: "atlas-input",
              value: getOwnValue(values, name) ?? "",
              onInput: (event: Event) => setValue(name, (event.target as HTMLInputElement).value),
            };
            return (
              <div key={index}>
                <label for={fieldProps.id}>{name}</label>
                {type === "boolean" ? (
                  <select {...fieldProps}>
                    <option value="">{placeholder}</option>
                    {["true", "false"].map(
                      (choice) => choice !== placeholder && <option key={choice}>{choice}</option>,
                    )}
                  </select>
                ) : (
                  <input {...fieldProps} type="text" placeholder={placeholder} autocomplete="off" />
                )}
              </div>
            );
          })}
        </div>
      )}
      <output aria-label="Result">
        {error ? (
          <p class="atlas-refusal">{error}</p>
        ) : !preview ? (
          <Skeleton lines={3} />
        ) : preview.result === null ? (
          <p class="atlas-aside">The result appears here once the parameters and the template are valid.</p>
        ) : (
          <pre>{preview.result}</pre>
        )}
      </output>
    </section>
  );
}
