// Reads a JSON list of runs, each a list of events, and prints the official client's errors and warnings.
import { json } from "node:stream/consumers";
import { HttpAgent } from "@ag-ui/client";

const errors = [];
console.warn = console.error = (...parts) => errors.push(parts.join(" "));

const runs = await json(process.stdin);
let stream = "";
const agent = new HttpAgent({
  url: "http://127.0.0.1/",
  threadId: runs[0][0].threadId,
  fetch: async () => new Response(stream, { headers: { "Content-Type": "text/event-stream" } }),
});

for (const events of runs) {
  stream = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
  // The client starts no run while an interrupt is unanswered.
  const resume = agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, status: "cancelled" }));
  try {
    await agent.runAgent({ runId: events[0].runId, ...(resume.length ? { resume } : {}) });
  } catch (error) {
    errors.push(String(error));
  }
}
console.log(JSON.stringify(errors));
