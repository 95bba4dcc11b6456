// The main script: connects a widget's model to the chat or turn component that renders it.
import { type Signal, signal } from "@preact/signals";
import { type ComponentChildren, render } from "preact";
import { Chat } from "../chat/Chat";
import { ChatContext, type ChatContextValue } from "../chat/ChatContext";
import { TurnFrame, type TurnRange } from "../chat/TurnFrame";
import { embedMap } from "../panels/embedMap";
import { addStyles } from "../styles/addStyles";
import css from "../styles/index.css";
import { Connection } from "../transport/Connection";
import { registerChunkSource } from "../transport/lazy";
import type { RpcChannel } from "../transport/RpcChannel";

/** One signal per conversation on the page. A turn's view may initialise before its chat does. */
const contextsByChatId = new Map<string, Signal<ChatContextValue | null>>();

function getContextSignal(chatId: string): Signal<ChatContextValue | null> {
  const context = contextsByChatId.get(chatId) ?? signal(null);
  contextsByChatId.set(chatId, context);
  return context;
}

function connectChat(channel: RpcChannel, closeSignal: AbortSignal): ComponentChildren {
  const chatId: string = channel.model.get("_chat_id");
  const connection = new Connection(channel, closeSignal);
  const unregisterSource = registerChunkSource((name) => channel.fetchScript(name));
  getContextSignal(chatId).value = {
    store: connection.store,
    info: connection.info,
    isLive: true,
    sendAction: (action, buffers) => connection.sendAction(action, buffers),
    query: (request) => connection.query(request),
    embedWidget: (id, host) => embedMap(channel.model, id, host),
  };
  closeSignal.addEventListener("abort", () => {
    unregisterSource();
    contextsByChatId.delete(chatId);
  });
  return <Chat pageId={channel.client} />;
}

function connectTurn({ model }: RpcChannel): ComponentChildren {
  const turns = signal<TurnRange>(model.get("_turns"));
  model.on("change:_turns", () => {
    turns.value = model.get("_turns");
  });
  return <TurnFrame turns={turns} />;
}

/** Called once per widget. Returns a function that renders one view of it. */
export function connectWidget(channel: RpcChannel, closeSignal: AbortSignal) {
  const content = channel.model.get("_turns") ? connectTurn(channel) : connectChat(channel, closeSignal);
  const context = getContextSignal(channel.model.get("_chat_id"));
  const View = () =>
    context.value && <ChatContext.Provider value={context.value}>{content}</ChatContext.Provider>;

  return (element: HTMLElement, removeSignal: AbortSignal) => {
    addStyles(element, css);
    render(<View />, element);
    removeSignal.addEventListener("abort", () => render(null, element));
  };
}
