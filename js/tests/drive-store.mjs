// Runs the real Connection and Store without a DOM, reading one JSON command per line from stdin.
// Each response has the messages sent to the kernel and, for some commands, a snapshot of the store.
import { EventEmitter } from "node:events";
import { createInterface } from "node:readline";
import { mock } from "node:test";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const { outputFiles } = await build({
  stdin: {
    contents: ["transport/Connection", "transport/RpcChannel", "store/Store", "store/usageTotals"]
      .map((path) => `export * from "./${path}";`)
      .join(""),
    resolveDir: fileURLToPath(new URL("../src", import.meta.url)),
  },
  bundle: true,
  format: "esm",
  write: false,
});
const { Connection, RpcChannel, Store, getCost, getUsage } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`
);
mock.timers.enable({ apis: ["setTimeout"] });

const sent = [];
let model;
let connection;
let abortController;

function createSnapshot(store) {
  const { items, usageTracker } = store;
  return {
    events: store.log.events,
    state: store.state.value,
    isRunning: store.isRunning.value,
    isWorking: store.isWorking.value,
    waiting: store.calls.waitingCalls.value.map(({ id }) => id),
    calls: items.filter(({ kind }) => kind === "call").map(({ id, view }) => [id, view.value.status]),
    said: items.filter(({ kind, turn }) => kind === "passage" && turn >= 0).map(({ text }) => text.text),
    turns: usageTracker.turns.map(({ finishReason, totals }) => [
      finishReason,
      getUsage(totals),
      getCost(totals),
    ]),
    usage: usageTracker.totals.usage,
  };
}

const commands = {
  open(batch) {
    abortController?.abort();
    abortController = new AbortController();
    model = Object.assign(new EventEmitter(), {
      batch,
      get: () => Buffer.from(model.batch),
      send: (envelope) => sent.push(envelope),
    });
    connection = new Connection(new RpcChannel(model, abortController.signal), abortController.signal);
  },
  batch(batch) {
    model.batch = batch;
    model.emit("change:_batch");
  },
  answer([answer, buffers]) {
    model.emit(
      "msg:custom",
      answer,
      buffers.map((text) => Buffer.from(text)),
    );
  },
  act(action) {
    connection.sendAction(action).catch(() => {}); // the Python side of the test observes each error
  },
  wait: (milliseconds) => void mock.timers.tick(milliseconds),
  look: () => createSnapshot(connection.store),
  play(events) {
    const store = new Store();
    store.applyEvents(events);
    return createSnapshot(store);
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, argument] = JSON.parse(line);
  try {
    const view = commands[name](argument);
    await setImmediate();
    console.log(JSON.stringify({ view, sent: sent.splice(0) }));
  } catch (error) {
    console.log(JSON.stringify({ error: `${error.name}: ${error.message}` }));
  }
}
