import { Bookmark, Trash2 } from "lucide";
import { useEffect, useState } from "preact/hooks";
import { Skeleton } from "../cards/Skeleton";
import { useAction, useChatContext } from "../chat/ChatContext";
import { ErrorMessage } from "../components/ErrorMessage";
import { Icon } from "../components/Icon";
import type { EntryRow } from "../generated/payloads";
import type { Action } from "../transport/RpcChannel";
import { Drawer } from "./Drawer";
import { LibraryReplay } from "./LibraryReplay";
import { LibraryRow } from "./LibraryRow";
import { useQuery } from "./useQuery";

const PAGE_SIZE = 50;

export function Library({ onDone }: { onDone(): void }) {
  const { store } = useChatContext();
  const { send, isBlocked, errorMessage: actionError } = useAction();
  const [search, setSearch] = useState("");
  const [limit, setLimit] = useState(PAGE_SIZE);
  const [changeCount, setChangeCount] = useState(0);
  const [replayEntryId, setReplayEntryId] = useState<number | null>(null);
  const [isConfirming, setConfirming] = useState(false);
  const [entries, loadError] = useQuery<EntryRow[]>({ type: "list_entries", search, limit }, changeCount);
  useEffect(() => setLimit(PAGE_SIZE), [search]);

  const applyChange = async (action: Action) => {
    await send(action);
    setConfirming(false);
    setChangeCount((count) => count + 1);
  };
  const continueEntry = async (entry: number) => (await send({ type: "continue_entry", entry })) && onDone();

  if (replayEntryId !== null)
    return <LibraryReplay entry={replayEntryId} onBack={() => setReplayEntryId(null)} />;
  return (
    <Drawer label="Library" kind="atlas-library">
      <header>
        <input
          class="atlas-input"
          type="search"
          aria-label="Search the library"
          placeholder="Search the library"
          value={search}
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
        <button
          type="button"
          class="atlas-button"
          disabled={isBlocked || store.itemCount.value === 0}
          onClick={() => applyChange({ type: "save", turn: null })}
        >
          <Icon icon={Bookmark} size={14} />
          Save this chat
        </button>
      </header>
      <ErrorMessage text={actionError || loadError} />
      {!entries && !loadError && <Skeleton lines={3} />}
      {entries?.length === 0 && (
        <p class="atlas-aside">{search ? "Nothing matches." : "Nothing is saved yet."}</p>
      )}
      <ul>
        {entries?.map((entry) => (
          <LibraryRow
            key={entry.id}
            entry={entry}
            onPlay={() => setReplayEntryId(entry.id)}
            onContinue={() => continueEntry(entry.id)}
            onDelete={() => applyChange({ type: "delete_entry", entry: entry.id })}
          />
        ))}
      </ul>
      <footer class="atlas-decision">
        {entries?.length === limit && (
          <button type="button" class="atlas-button" onClick={() => setLimit(limit + PAGE_SIZE)}>
            Show more
          </button>
        )}
        <span />
        {isConfirming ? (
          <>
            <p class="atlas-refusal">Delete everything in the library, for good?</p>
            <button
              type="button"
              class="atlas-button atlas-risky"
              onClick={() => applyChange({ type: "delete_all" })}
            >
              Yes, delete everything
            </button>
            <button type="button" class="atlas-button" onClick={() => setConfirming(false)}>
              Keep it all
            </button>
          </>
        ) : (
          !!entries?.length && (
            <button type="button" class="atlas-button atlas-quiet" onClick={() => setConfirming(true)}>
              <Icon icon={Trash2} size={14} />
              Delete all
            </button>
          )
        )}
      </footer>
    </Drawer>
  );
}
