import type { ReadonlySignal } from "@preact/signals";
import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import type { ChatInfo } from "../generated/payloads";
import type { EmbeddedWidget } from "../host/leaflet";
import type { Store } from "../store/Store";
import type { Action } from "../transport/RpcChannel";

/** The state and actions available to the chat's components. */
export interface ChatContextValue {
  store: Store;
  info: ReadonlySignal<ChatInfo | null>;
  /** False in a replay, where controls that send actions are disabled or omitted. */
  isLive: boolean;
  sendAction(action: Action, buffers?: ArrayBuffer[]): Promise<void>;
  /** Undefined in a replay. */
  query?<Result>(request: Action): Promise<Result>;
  embedWidget(widgetId: string, host: HTMLElement): Promise<EmbeddedWidget>;
}

export const ChatContext = createContext<ChatContextValue>(null as never);
export const useChatContext = () => useContext(ChatContext);

/** Returns a function that sends an action, with the request's pending state and error message. */
export function useAction() {
  const { sendAction, isLive } = useChatContext();
  const [isSending, setSending] = useState(false);
  const [errorMessage, setErrorMessage] = useState("");
  const send = async (action: Action) => {
    setSending(true);
    setErrorMessage("");
    try {
      await sendAction(action);
      return true;
    } catch (error) {
      setErrorMessage((error as Error).message);
      return false;
    } finally {
      setSending(false);
    }
  };
  return { send, isBlocked: isSending || !isLive, errorMessage };
}

const HUE_COUNT = 5;

export function getHueClass(store: Store, agent: string): string {
  return `atlas-hue-${Math.max(store.agents.indexOf(agent), 0) % HUE_COUNT}`;
}
