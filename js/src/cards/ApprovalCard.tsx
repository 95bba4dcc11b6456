import { Pencil, Undo2 } from "lucide";
import { useState } from "preact/hooks";
import { useChatContext } from "../chat/ChatContext";
import { Icon } from "../components/Icon";
import { LazyPanel } from "../components/LazyPanel";
import type { ArgumentField, InterruptRequested } from "../generated/payloads";
import type { CallView } from "../store/items";
import { tryParseJson } from "../transport/json";
import { ArgumentForm, ArgumentList } from "./ArgumentFields";
import { CodeEditor, CodeListing } from "./CodeArgument";
import { DecisionBar, useDecision } from "./Decision";
import { Disclosure } from "./Disclosure";
import { SurfaceView } from "./SurfaceView";

interface Props {
  toolName: string;
  interrupt: InterruptRequested;
  view: CallView;
}

/** The text of each edited field, by field name. */
type Edits = Record<string, string>;

interface EditingProps {
  /** Null in read-only mode. */
  edits: Edits | null;
  onEdit(edits: Edits | null): void;
}

export function ApprovalCard(props: Props) {
  const { interrupt, view } = props;
  const [edits, onEdit] = useState<Edits | null>(interrupt.isForm ? {} : null);
  const isOpen = view.status === "waiting";
  const isEditing = isOpen && edits !== null;
  // A preview shows the model's original arguments, so it is hidden during and after an edit.
  const hasOriginalArguments = !isEditing && !view.decision?.args;
  return (
    <>
      {view.preview && hasOriginalArguments && view.surfaces.length === 0 && (
        <SurfaceView surface={view.preview} readonly />
      )}
      {!!interrupt.facts?.length && <ArgumentList fields={interrupt.facts} originalFields={[]} />}
      {isOpen && <Editor {...props} edits={edits} onEdit={onEdit} />}
      {!isEditing && <Arguments {...props} />}
      {isOpen && <ApprovalButtons interrupt={interrupt} edits={edits} onEdit={onEdit} />}
    </>
  );
}

function Editor({ toolName, interrupt, edits, onEdit }: Props & EditingProps) {
  const { isLive } = useChatContext();
  // ProposalEditor enters edit mode once it has loaded; until then the read-only arguments stay visible.
  if (interrupt.editor === "tool" && isLive) {
    return (
      <LazyPanel chunk="tools" name="ProposalEditor" props={{ proposed: interrupt.args, edits, onEdit }} />
    );
  }
  if (!edits) return null;
  const code = getPythonCode(toolName, interrupt);
  if (code !== null)
    return <CodeEditor code={edits.code ?? code} onEdit={(text) => onEdit({ code: text })} />;
  return (
    <ArgumentForm
      fields={interrupt.fields}
      edits={edits}
      focusesOnMount={!interrupt.isForm}
      onEdit={(name, text) => onEdit({ ...edits, [name]: text })}
    />
  );
}

/** The call's arguments. With a preview, they are collapsed until the decision and omitted after it. */
function Arguments({ toolName, interrupt, view: { decision, preview, status } }: Props) {
  const wasEdited = Boolean(decision?.args);
  if (interrupt.fields.length === 0 || (interrupt.isForm && !wasEdited)) return null;
  const code = getPythonCode(toolName, interrupt);
  const formatFields = (fields: ArgumentField[]) =>
    interrupt.editor === "tool" ? fields.map(formatDefinitionField) : fields;
  const list =
    code === null ? (
      <ArgumentList
        fields={formatFields(decision?.fields ?? interrupt.fields)}
        originalFields={interrupt.isForm ? [] : formatFields(interrupt.fields)}
      />
    ) : (
      <CodeListing code={decision?.fields?.[0]?.text ?? code} originalCode={code} />
    );
  if (interrupt.showFields || !preview || wasEdited) return list;
  return status === "waiting" ? <Disclosure label="Arguments">{list}</Disclosure> : null;
}

function ApprovalButtons({ interrupt, edits, onEdit }: Pick<Props, "interrupt"> & EditingProps) {
  const sender = useDecision();
  const changedEntries = Object.entries(edits ?? {}).filter(([name, text]) =>
    interrupt.fields.some((field) => field.name === name && field.text !== text),
  );
  // A proposed tool is always in edit mode, so the button only discards changes.
  const isTool = interrupt.editor === "tool";
  const canToggle = !interrupt.isForm && (isTool ? changedEntries : interrupt.fields).length > 0;
  return (
    <DecisionBar
      interrupt={interrupt}
      sender={sender}
      approval={{
        type: "approve",
        toolCallId: interrupt.toolCallId,
        edits: Object.fromEntries(changedEntries),
      }}
    >
      {canToggle && (
        <button
          type="button"
          class="atlas-button atlas-quiet"
          onClick={() => onEdit(edits && !isTool ? null : {})}
        >
          <Icon icon={edits ? Undo2 : Pencil} size={13} />
          {edits ? "Discard changes" : "Edit"}
        </button>
      )}
    </DecisionBar>
  );
}

/** Returns the `code` argument of a `run_python` call that has no other argument; otherwise null. */
function getPythonCode(toolName: string, { fields: [first, ...others] }: InterruptRequested): string | null {
  return toolName === "run_python" && first?.name === "code" && others.length === 0 ? first.text : null;
}

/** Formats a proposed tool's `field`. The trailing newline puts edited text below the original. */
function formatDefinitionField(field: ArgumentField): ArgumentField {
  if (field.name === "template") return { ...field, text: `${field.text.trimEnd()}\n` };
  const parameters = field.name === "parameters" && tryParseJson(field.text);
  if (!Array.isArray(parameters)) return field;
  const lines = parameters.map(
    (parameter) =>
      `${parameter?.name} (${parameter?.type}${parameter?.required ? "" : ", optional"})${parameter?.description ? `: ${parameter.description}` : ""}\n`,
  );
  return { ...field, text: lines.join("") };
}
