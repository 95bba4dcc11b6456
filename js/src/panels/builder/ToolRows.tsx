import { Braces, Code, Copy, type IconNode, Pencil, Play, Trash2 } from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { CodeToolInfo, TemplateToolInfo, ToolDefinition } from "../../generated/payloads";
import { ConfirmDeletion, Icon, IconButton } from "../../shared";
import { PreviewPane } from "./PreviewPane";
import { usePreview } from "./usePreview";

interface ToolHeaderProps {
  icon: IconNode;
  name: string;
  parameters: string[];
  summary: string;
  badge: string;
  children?: ComponentChildren;
}

function ToolHeader({ icon, name, parameters, summary, badge, children }: ToolHeaderProps) {
  return (
    <div class="atlas-tool-head">
      <span class="atlas-avatar">
        <Icon icon={icon} size={14} />
      </span>
      <div class="atlas-tool-text">
        <span>
          <span class="atlas-exact">
            <b>{name}</b>({parameters.join(", ")})
          </span>{" "}
          {badge && <span class="atlas-chip">{badge}</span>}
        </span>
        <small>{summary}</small>
      </div>
      {children && <div class="atlas-decision">{children}</div>}
    </div>
  );
}

export function CodeToolRow({ tool }: { tool: CodeToolInfo }) {
  return (
    <li aria-label={tool.name}>
      <ToolHeader icon={Code} {...tool} badge={tool.needsApproval ? "Needs approval" : ""} />
    </li>
  );
}

interface TemplateToolRowProps {
  tool: TemplateToolInfo;
  onEdit(): void;
  onDelete(): void;
}

export function TemplateToolRow({
  tool: { definition, code, caveat },
  onEdit,
  onDelete,
}: TemplateToolRowProps) {
  const [openSection, setOpenSection] = useState<"trial" | "code" | "confirmation" | null>(null);
  const [isCopied, setCopied] = useState(false);
  const copyCode = async () => {
    // Also display the code, because the Clipboard API is unavailable in an insecure context.
    setOpenSection("code");
    setCopied(false);
    await navigator.clipboard.writeText(code);
    setCopied(true);
  };
  const { name, description, parameters } = definition;
  return (
    <li aria-label={name}>
      <ToolHeader
        icon={Braces}
        name={name}
        parameters={parameters.map((parameter) => parameter.name)}
        summary={description}
        badge={caveat}
      >
        {openSection === "confirmation" ? (
          <ConfirmDeletion onDelete={onDelete} onCancel={() => setOpenSection(null)} />
        ) : (
          <>
            <button
              type="button"
              class="atlas-button"
              aria-expanded={openSection === "trial"}
              onClick={() => setOpenSection(openSection === "trial" ? null : "trial")}
            >
              <Icon icon={Play} size={13} />
              Try
            </button>
            <IconButton icon={Pencil} label="Edit" onClick={onEdit} />
            <IconButton icon={Copy} label="Copy as code" onClick={copyCode} />
            <IconButton icon={Trash2} label="Delete" onClick={() => setOpenSection("confirmation")} />
          </>
        )}
      </ToolHeader>
      {openSection === "trial" && <StoredToolPreview definition={definition} />}
      {openSection === "code" && (
        <section class="atlas-trial" aria-label="Code">
          <header>
            <p class="atlas-aside" role="status">
              {isCopied ? "Copied. Paste it" : "Copy this"} into a cell, and add the tool to your agent’s
              tools.
            </p>
            <button type="button" class="atlas-button atlas-quiet" onClick={() => setOpenSection(null)}>
              Hide
            </button>
          </header>
          <pre>{code}</pre>
        </section>
      )}
    </li>
  );
}

function StoredToolPreview({ definition }: { definition: ToolDefinition }) {
  return <PreviewPane parameters={definition.parameters} {...usePreview(definition, definition.name)} />;
}
