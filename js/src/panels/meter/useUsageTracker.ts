import { useChatContext } from "../../chat/ChatContext";
import type { UsageTracker } from "../../store/UsageTracker";

/** Returns the usage tracker. Reading `log.length` subscribes the calling component to new events. */
export function useUsageTracker(): UsageTracker {
  const { store } = useChatContext();
  void store.log.length.value;
  return store.usageTracker;
}
