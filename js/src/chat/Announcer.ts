// Screen reader announcements. The transcript has `aria-live="off"`, since it changes with every token.
import { useEffect, useRef } from "preact/hooks";
import type { Store } from "../store/Store";
import { useChatContext } from "./ChatContext";

const ANNOUNCEMENT_LIFETIME_MS = 10_000;

/** One region per page: a chat can have several views, and the host may hide any of them. */
const liveRegion = Object.assign(document.createElement("div"), { className: "atlas-announcements" });
liveRegion.setAttribute("aria-live", "polite");
liveRegion.style.cssText = "position:fixed;top:0;width:1px;height:1px;overflow:hidden;clip-path:inset(50%)";
const announcedSubjects = new WeakSet<object>();

function announceOnce(subject: object | undefined, text: string): void {
  if (!subject || announcedSubjects.has(subject)) return;
  announcedSubjects.add(subject);
  const line = liveRegion.appendChild(Object.assign(document.createElement("p"), { textContent: text }));
  setTimeout(() => line.remove(), ANNOUNCEMENT_LIFETIME_MS);
}

function announceTurnEnd(store: Store, turn: number): void {
  const lastItem = store.items.findLast((item) => item.turn === turn);
  if (lastItem?.kind !== "notice") announceOnce(lastItem, `${lastItem?.agent} has replied.`);
  // Other notices already have `role="alert"`.
  else if (lastItem.tone === "quiet") announceOnce(lastItem, `${lastItem.agent}: ${lastItem.text}`);
}

/** Announces each interrupt, and each turn that ends while it is mounted. It renders nothing. */
export function Announcer() {
  const { store } = useChatContext();
  const waitingCalls = store.calls.waitingCalls.value;
  const lastEndedTurn = store.turn.value - Number(store.isRunning.value);
  const lastEndedTurnAtMount = useRef(lastEndedTurn).current;
  useEffect(() => {
    if (!liveRegion.isConnected) document.body.append(liveRegion);
  }, []);
  useEffect(() => {
    if (lastEndedTurn > lastEndedTurnAtMount) announceTurnEnd(store, lastEndedTurn);
  }, [lastEndedTurn]);
  useEffect(() => {
    for (const { title, view } of waitingCalls)
      announceOnce(view.peek().interrupt, `Waiting for your decision: ${title}.`);
  }, [waitingCalls]);
  return null;
}
