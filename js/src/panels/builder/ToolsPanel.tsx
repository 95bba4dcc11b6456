import { CloudSun, Plus } from "lucide";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ToolListing } from "../../generated/payloads";
import { ErrorMessage, Icon, Skeleton, useAction, useChatContext, useQuery } from "../../shared";
import { BuilderRoot } from "./BuilderRoot";
import { DraftPage, EMPTY_DEFINITION, type OpenDraft } from "./DraftPage";
import { CodeToolRow, TemplateToolRow } from "./ToolRows";

/** Keyed by store, so that a draft persists when the panel is closed. */
const unsavedDrafts = new WeakMap<object, OpenDraft | null>();

export function ToolsPanel() {
  const { store, info } = useChatContext();
  const [openDraft, setOpenDraft] = useState(unsavedDrafts.get(store) ?? null);
  const updateOpenDraft = (page: OpenDraft | null) => {
    unsavedDrafts.set(store, page);
    setOpenDraft(page);
  };
  const [version, setVersion] = useState(0);
  const [listing, loadError] = useQuery<ToolListing>({ type: "list_tools" }, version);
  const { send, errorMessage: actionError } = useAction();
  const newButton = useRef<HTMLButtonElement>(null);
  const refreshTools = () => setVersion((count) => count + 1);
  // Reload when a tool call ends (it may have been a proposal) or the agent changes.
  useEffect(refreshTools, [store.calls.unfinishedCount.value, info.value?.agent]);
  // The focused control has unmounted, so move focus to `newButton`.
  const returnToList = () => {
    updateOpenDraft(null);
    refreshTools();
    requestAnimationFrame(() => newButton.current?.focus({ preventScroll: true }));
  };
  const deleteTool = (name: string) => send({ type: "delete_tool", name }).then(returnToList);

  if (openDraft) {
    return (
      <BuilderRoot kind="atlas-tools">
        <DraftPage
          {...openDraft}
          example={listing?.example}
          onChange={(draft) => updateOpenDraft({ ...openDraft, draft })}
          onClose={returnToList}
        />
      </BuilderRoot>
    );
  }
  return (
    <BuilderRoot kind="atlas-tools">
      <header>
        <b>Template tools</b>
        <button
          ref={newButton}
          type="button"
          class="atlas-button atlas-primary"
          onClick={() => updateOpenDraft({ draft: EMPTY_DEFINITION, replacing: null })}
        >
          <Icon icon={Plus} size={14} />
          New tool
        </button>
      </header>
      <ErrorMessage text={actionError || loadError || listing?.notice || ""} />
      {/* A cell may have changed the tools while the pointer was outside the panel. */}
      <div class="atlas-builder-scroller" onPointerEnter={refreshTools}>
        {!listing && !loadError && <Skeleton lines={3} />}
        {listing?.made.length === 0 && (
          <div class="atlas-no-tools">
            <p class="atlas-aside">
              Make a tool without code. It answers from a JSON template that you write, and the agent can use
              it on your next prompt.
            </p>
            <button
              type="button"
              class="atlas-button"
              onClick={() => updateOpenDraft({ draft: listing.example, replacing: null })}
            >
              <Icon icon={CloudSun} size={14} />
              Load the weather example
            </button>
          </div>
        )}
        <ul>
          {listing?.made.map((tool) => (
            <TemplateToolRow
              key={tool.definition.name}
              tool={tool}
              onEdit={() => updateOpenDraft({ draft: tool.definition, replacing: tool.definition.name })}
              onDelete={() => deleteTool(tool.definition.name)}
            />
          ))}
        </ul>
        {Object.entries(listing?.given ?? {}).map(([agent, tools]) => (
          <section key={agent} class="atlas-given" aria-label={`Tools of ${agent}`}>
            <b>Written in code for {agent}</b>
            <ul>
              {tools.map((tool) => (
                <CodeToolRow key={tool.name} tool={tool} />
              ))}
            </ul>
          </section>
        ))}
      </div>
    </BuilderRoot>
  );
}
