import { CircleAlert, Info, RotateCw, Wallet } from "lucide";
import { useEffect, useState } from "preact/hooks";
import { useAction, useChatContext } from "../chat/ChatContext";
import { Icon } from "../components/Icon";
import type { NoticeItem } from "../store/items";

const ICONS = { error: CircleAlert, budget: Wallet, quiet: Info };

export function Notice({ notice, turn }: { notice: NoticeItem; turn: number }) {
  const { store } = useChatContext();
  const { send, isBlocked, errorMessage } = useAction();
  const remainingSeconds = useSecondsUntil(notice.notBefore ?? 0);
  return (
    <div class={`atlas-notice atlas-tone-${notice.tone}`}>
      <Icon icon={ICONS[notice.tone]} />
      {/* The button is outside the alert, since it may count down. */}
      <span role={notice.tone === "quiet" ? undefined : "alert"}>{errorMessage || notice.text}</span>
      {notice.actionLabel && store.turn.value === turn && (
        <button
          type="button"
          class="atlas-button"
          disabled={isBlocked || remainingSeconds > 0}
          onClick={() => send({ type: "retry" })}
        >
          <Icon icon={RotateCw} size={14} />
          {remainingSeconds > 0 ? `${notice.actionLabel} in ${remainingSeconds} s` : notice.actionLabel}
        </button>
      )}
    </div>
  );
}

function useSecondsUntil(timestamp: number): number {
  const [, setTickCount] = useState(0);
  const seconds = Math.ceil((timestamp - Date.now()) / 1000);
  useEffect(() => {
    if (seconds <= 0) return;
    const timer = setTimeout(() => setTickCount((count) => count + 1), 1000);
    return () => clearTimeout(timer);
  });
  return seconds;
}
