import { ChevronRight } from "lucide";
import { useMemo, useState } from "preact/hooks";
import { format, Icon, isContainer, useChatContext } from "../../../shared";
import { Details, formatJson, Verbatim } from "../Details";
import { type Row, VirtualList } from "../VirtualList";
import { computeDifference } from "./difference";
import { flattenTree, isMarked, type TreeNode } from "./flattenTree";

const CHANGE_LABELS = { added: "Added", changed: "Changed", removed: "Removed", inside: "Changed inside" };
const PREVIEW_LENGTH = 200;
const PREVIEW_ENTRY_COUNT = 3;

export function State() {
  const { sharedState: shared, isRunning } = useChatContext().store;
  const state = shared.current.value;
  const [openOverrides, setOpenOverrides] = useState(new Map<string, boolean>());
  const [selectedId, setSelectedId] = useState<string>();
  const change = useMemo(() => computeDifference(shared.previous, state), [state]);
  const nodes = useMemo(() => flattenTree(state, change, openOverrides), [state, change, openOverrides]);
  if (nodes.length === 0) return <p class="atlas-nothing">The shared state is empty.</p>;

  const selectedIndex = nodes.findIndex(({ id }) => id === selectedId);
  const node = nodes[selectedIndex];
  const markedNodes = nodes.filter(isMarked);
  const toggleBranch = (branch?: TreeNode) =>
    branch?.isOpen !== undefined && setOpenOverrides(new Map(openOverrides).set(branch.id, !branch.isOpen));
  const handleHorizontalKey = (direction: number) => {
    if (node?.isOpen === direction < 0) toggleBranch(node);
    else if (direction < 0 && node?.parent) setSelectedId(node.parent);
    else if (direction > 0 && node?.isOpen) setSelectedId(nodes[selectedIndex + 1]?.id);
  };
  return (
    <>
      <div class="atlas-toolbar">
        <span class="atlas-gist" role="status" aria-live={isRunning.value ? "off" : undefined}>
          {markedNodes[0] ? `Last change: ${markedNodes[0].id}` : "The last update changed nothing"}
          {markedNodes.length > 1 && ` and ${format.formatInteger(markedNodes.length - 1)} more`}
        </span>
        <small>{format.formatCount(shared.changeCount.value, "update")}</small>
      </div>
      <div class="atlas-panes">
        <VirtualList
          isTree
          label="Shared state"
          rowCount={nodes.length}
          rowHeight={26}
          renderRow={(index) => renderNodeRow(nodes[index] as TreeNode)}
          selectedIndex={selectedIndex}
          onSelect={(index) => setSelectedId(nodes[index]?.id)}
          onActivate={(index) => toggleBranch(nodes[index])}
          onHorizontalKey={handleHorizontalKey}
          scrollTarget={{ index: node ? -1 : nodes.findIndex(isMarked), version: state }}
        />
        {node && !isContainer(node.value) && (
          <Details key={node.id} title={node.id} onClose={() => setSelectedId(undefined)}>
            <Verbatim label="Value" text={formatFullValue(node.value)} />
            {node.change?.kind === "changed" && (
              <Verbatim label="Before" text={formatFullValue(node.change.before)} />
            )}
          </Details>
        )}
      </div>
    </>
  );
}

function renderNodeRow(node: TreeNode): Row {
  const change = isMarked(node) ? node.change : undefined;
  return {
    class: `atlas-node ${change ? `atlas-was-${change.kind}` : ""}`,
    "aria-level": node.level,
    "aria-posinset": node.index + 1,
    "aria-setsize": node.siblingCount,
    "aria-expanded": node.isOpen,
    children: (
      <>
        <span class="atlas-twist" style={{ marginLeft: `${16 * (node.level - 1)}px` }}>
          {node.isOpen !== undefined && <Icon icon={ChevronRight} size={14} />}
        </span>
        <b>{node.key}</b>
        <span class={`atlas-json-${typeof node.value}`}>
          {node.isOpen === false ? formatCollapsedBranch(node.value as object) : formatPreview(node.value)}
        </span>
        {change && <span class="atlas-chip">{CHANGE_LABELS[change.kind]}</span>}
        {change?.kind === "changed" && <span class="atlas-gist">was {formatPreview(change.before)}</span>}
      </>
    ),
  };
}

function formatPreview(value: unknown): string {
  if (Array.isArray(value)) return `[${format.formatCount(value.length, "item")}]`;
  if (isContainer(value)) return `{${format.formatCount(Object.keys(value).length, "key")}}`;
  return JSON.stringify(typeof value === "string" ? value.slice(0, PREVIEW_LENGTH) : value);
}

/** Includes the first entries of a collapsed object, to distinguish the items of a list. */
function formatCollapsedBranch(branch: object): string {
  if (Array.isArray(branch)) return formatPreview(branch);
  const entries = Object.entries(branch);
  const firstEntries = entries
    .slice(0, PREVIEW_ENTRY_COUNT)
    .map(([key, value]) => `${key}: ${formatPreview(value)}`);
  return `{${firstEntries.join(", ")}${entries.length > firstEntries.length ? ", …" : ""}}`;
}

const formatFullValue = (value: unknown) => (typeof value === "string" && value ? value : formatJson(value));
