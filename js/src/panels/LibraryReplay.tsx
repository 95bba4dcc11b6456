import { ArrowLeft } from "lucide";
import { Skeleton } from "../cards/Skeleton";
import { ErrorMessage } from "../components/ErrorMessage";
import { Icon } from "../components/Icon";
import { Player, type PlayerProps } from "../player/Player";
import { Drawer } from "./Drawer";
import { useQuery } from "./useQuery";

export function LibraryReplay({ entry, onBack }: { entry: number; onBack(): void }) {
  const [replay, loadError] = useQuery<PlayerProps>({ type: "open_entry", entry });
  return (
    <Drawer label="Replay" kind="atlas-library-replay">
      <header>
        <button type="button" class="atlas-button atlas-quiet" onClick={onBack}>
          <Icon icon={ArrowLeft} size={14} />
          Back to the list
        </button>
      </header>
      <div>
        {replay ? (
          <Player {...replay} />
        ) : loadError ? (
          <ErrorMessage text={loadError} />
        ) : (
          <Skeleton lines={3} />
        )}
      </div>
    </Drawer>
  );
}
