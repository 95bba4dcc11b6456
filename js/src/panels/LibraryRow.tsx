import { Play, Trash2 } from "lucide";
import { useState } from "preact/hooks";
import { ConfirmDeletion } from "../components/ConfirmDeletion";
import { Icon } from "../components/Icon";
import { IconButton } from "../components/IconButton";
import type { EntryRow } from "../generated/payloads";
import { formatCount } from "./meter/format";

interface Props {
  entry: EntryRow;
  onPlay(): void;
  onContinue(): void;
  onDelete(): void;
}

export function LibraryRow({ entry, onPlay, onContinue, onDelete }: Props) {
  const [isConfirming, setConfirming] = useState(false);
  const savedAtText = new Date(entry.savedAt).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const details = [entry.agent, formatCount(entry.turns, "turn"), savedAtText];
  return (
    <li>
      <div>
        <b>{entry.title || "Untitled"}</b>
        <small>
          {entry.name && <span class="atlas-chip">{entry.name}</span>} {details.filter(Boolean).join(" · ")}
        </small>
      </div>
      {isConfirming ? (
        <ConfirmDeletion onDelete={onDelete} onCancel={() => setConfirming(false)} />
      ) : (
        <>
          <button type="button" class="atlas-button" onClick={onPlay}>
            <Icon icon={Play} size={13} />
            Replay
          </button>
          <button type="button" class="atlas-button" onClick={onContinue}>
            Continue
          </button>
          <IconButton icon={Trash2} label="Delete" onClick={() => setConfirming(true)} />
        </>
      )}
    </li>
  );
}
