import { Check, CloudSun } from "lucide";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ToolDefinition } from "../../generated/payloads";
import { ErrorMessage, Icon, useAction } from "../../shared";
import { Editor } from "./Editor";

export const EMPTY_DEFINITION: ToolDefinition = { name: "", description: "", parameters: [], template: "" };

export interface OpenDraft {
  draft: ToolDefinition;
  replacing: string | null;
}

interface Props extends OpenDraft {
  example?: ToolDefinition;
  onChange(draft: ToolDefinition): void;
  onClose(): void;
}

/** The editor as a page of the Tools panel. */
export function DraftPage({ draft, replacing, example, onChange, onClose }: Props) {
  const [rejectedDraft, setRejectedDraft] = useState<ToolDefinition | null>(null);
  const { send, isBlocked, errorMessage: actionError } = useAction();
  const scroller = useRef<HTMLDivElement>(null);
  useEffect(() => scroller.current?.querySelector("input")?.focus({ preventScroll: true }), []);
  const saveTool = async () =>
    (await send({ type: "save_tool", draft, replacing })) ? onClose() : setRejectedDraft(draft);
  return (
    <>
      <header>
        <b>{replacing ? `Edit ${replacing}` : "New tool"}</b>
        {example && draft === EMPTY_DEFINITION && (
          <button type="button" class="atlas-button atlas-quiet" onClick={() => onChange(example)}>
            <Icon icon={CloudSun} size={14} />
            Load the weather example
          </button>
        )}
      </header>
      <div ref={scroller} class="atlas-builder-scroller">
        <Editor draft={draft} replacing={replacing} onChange={onChange} />
      </div>
      {rejectedDraft === draft && <ErrorMessage text={actionError} />}
      <footer class="atlas-decision">
        <button type="button" class="atlas-button atlas-primary" disabled={isBlocked} onClick={saveTool}>
          <Icon icon={Check} size={14} />
          Save tool
        </button>
        <button type="button" class="atlas-button" onClick={onClose}>
          Cancel
        </button>
      </footer>
    </>
  );
}
