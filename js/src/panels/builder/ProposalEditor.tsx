import { useEffect } from "preact/hooks";
import type { ToolDefinition } from "../../generated/payloads";
import { BuilderRoot } from "./BuilderRoot";
import { Editor } from "./Editor";

interface Props {
  proposed: ToolDefinition;
  /** The edited field values as strings. While null, the card lists the arguments instead. */
  edits: Record<string, string> | null;
  onEdit(edits: Record<string, string>): void;
}

/** Edits the tool that the agent proposed. The parent card renders the decision buttons. */
export function ProposalEditor({ proposed, edits, onEdit }: Props) {
  useEffect(() => onEdit({}), []);
  if (!edits) return null;
  const parameters = edits.parameters ? JSON.parse(edits.parameters) : proposed.parameters;
  const handleChange = (draft: ToolDefinition) =>
    onEdit({ ...draft, parameters: JSON.stringify(draft.parameters) });
  return (
    <BuilderRoot kind="atlas-proposal">
      <p class="atlas-aside">
        The agent asks for this tool. It runs no code and looks nothing up: it only fills in the template.
      </p>
      <Editor draft={{ ...proposed, ...edits, parameters }} replacing={null} onChange={handleChange} />
    </BuilderRoot>
  );
}
