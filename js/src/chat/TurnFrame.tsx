import type { ReadonlySignal } from "@preact/signals";
import { Square } from "lucide";
import { Icon } from "../components/Icon";
import { Announcer } from "./Announcer";
import { useAction, useChatContext } from "./ChatContext";
import { Frame } from "./Frame";
import { Transcript } from "./Transcript";

/** The start turn index and the exclusive end index, which is null while unknown. */
export type TurnRange = [number, number | null];

/** Renders a turn in the output of the cell that awaits it. */
export function TurnFrame({ turns }: { turns: ReadonlySignal<TurnRange> }) {
  const { store, info } = useChatContext();
  const { send } = useAction();
  return (
    <Frame kind="atlas-turn" label="The turn that this cell asked for">
      {info.value && <Announcer />}
      <Transcript key={store.historyVersion.value} turns={turns.value} />
      {store.isRunning.value && turns.value[1] === null && (
        <button
          type="button"
          class="atlas-button atlas-quiet atlas-stop"
          onClick={() => send({ type: "stop" })}
        >
          <Icon icon={Square} size={11} />
          Stop
        </button>
      )}
    </Frame>
  );
}
