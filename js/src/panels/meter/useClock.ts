import { useEffect, useState } from "preact/hooks";
import { useChatContext } from "../../chat/ChatContext";

const TICK_MS = 500;

/** Milliseconds since the latest event, updated every TICK_MS while `isRunning`. Always 0 in a replay. */
export function useClock(isRunning: boolean): number {
  const { store, isLive } = useChatContext();
  const [, setTickCount] = useState(0);
  const isTicking = isRunning && isLive;
  useEffect(() => {
    if (!isTicking) return;
    const timer = setInterval(() => setTickCount((count) => count + 1), TICK_MS);
    return () => clearInterval(timer);
  }, [isTicking]);
  return isTicking ? store.log.msSinceLastEvent : 0;
}
