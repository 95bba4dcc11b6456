// Drives a server with the official client: sends a prompt, then resolves every interrupt with `payload`.
import { json } from "node:stream/consumers";
import { A2UIMiddleware } from "@ag-ui/a2ui-middleware";
import { HttpAgent } from "@ag-ui/client";

const { url, headers, prompt, payload, state, click } = await json(process.stdin);
const warnings = [];
console.warn = console.error = (...parts) => warnings.push(parts.join(" "));

const agent = new HttpAgent({ url, headers, initialState: state });
if (click) agent.use(new A2UIMiddleware());
agent.addMessage({ id: "prompt", role: "user", content: prompt });
await agent.runAgent();

const interrupts = agent.pendingInterrupts;
if (click) {
  const card = agent.messages.find((message) => message.role === "activity");
  const { surfaceId } = card.content.a2ui_operations[0].createSurface;
  await agent.runAgent({ forwardedProps: { a2uiAction: { userAction: { ...click, surfaceId } } } });
} else {
  const resume = interrupts.map(({ id }) => ({ interruptId: id, status: "resolved", payload }));
  await agent.runAgent({ resume });
}
const { messages, pendingInterrupts: left } = agent;
console.log(JSON.stringify({ interrupts, left, messages, state: agent.state, warnings }));
