// The exports that a lazy chunk may import from the main script. Any other import is bundled twice.

export { Skeleton } from "./cards/Skeleton";
export { CALL_STATUSES } from "./cards/statuses";
export { Value } from "./cards/Value";
export { getHueClass, useAction, useChatContext } from "./chat/ChatContext";
export { ConfirmDeletion } from "./components/ConfirmDeletion";
export { ErrorMessage } from "./components/ErrorMessage";
export { Icon } from "./components/Icon";
export { IconButton } from "./components/IconButton";
export { Markdown } from "./markdown/Markdown";
export * as format from "./panels/meter/format";
export { useClock } from "./panels/meter/useClock";
export { useUsageTracker } from "./panels/meter/useUsageTracker";
export { useQuery } from "./panels/useQuery";
export { countTokens, EMPTY_TOTALS, getCost, getUsage } from "./store/usageTotals";
export { addStyles } from "./styles/addStyles";
export { useStyles } from "./styles/useStyles";
export { importSource } from "./transport/importSource";
export * from "./transport/json";
export { loadChunk } from "./transport/lazy";
