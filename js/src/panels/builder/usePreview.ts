import { useState } from "preact/hooks";
import type { ToolDefinition, ToolPreview } from "../../generated/payloads";
import { useQuery } from "../../shared";

/** Requests the validation errors of `draft` and its result for the entered `values` from Python. */
export function usePreview(draft: ToolDefinition, replacing: string | null) {
  const [values, setValues] = useState<Record<string, string>>({});
  const [preview, loadError] = useQuery<ToolPreview>({ type: "preview_tool", draft, replacing, values });
  const setValue = (name: string, text: string) => setValues({ ...values, [name]: text });
  return { preview, loadError, values, setValue };
}
