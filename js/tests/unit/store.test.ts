import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { EventLog } from "../../src/store/EventLog";
import type { LogEvent } from "../../src/store/events";
import type { SurfaceItem } from "../../src/store/items";
import { type Operation, patchJson } from "../../src/store/patchJson";
import { Store } from "../../src/store/Store";
import { ToolCallRegistry } from "../../src/store/ToolCallRegistry";
import { addRound, countTokens, EMPTY_TOTALS, getCost, getUsage } from "../../src/store/usageTotals";
import { createRandom } from "./support/random";

const ROUND = {
  finishReason: "STOP",
  latencyMs: 1,
  usage: { input_tokens: 10, output_tokens: 5 },
  cost: 0.25,
};
const CALL_INFO = { title: "Search", icon: null, providerId: null };

const createEvent = (type: LogEvent["type"], fields = {}, payload?: object) =>
  ({ type, timestamp: 0, ...fields, ...(payload && { metadata: { atlas: payload } }) }) as LogEvent;
const createCustomEvent = (name: string, value: object, timestamp = 0) =>
  createEvent("CUSTOM", { name, value, timestamp });
const createDelta = (messageId: string, delta: string) =>
  createEvent("TEXT_MESSAGE_CONTENT", { messageId, delta });
const createMessage = (messageId: string, role: string, ...deltas: string[]) => [
  createEvent("TEXT_MESSAGE_START", { messageId, role }),
  ...deltas.map((delta) => createDelta(messageId, delta)),
  createEvent("TEXT_MESSAGE_END", { messageId }),
];

const RUN_STARTED = createEvent("RUN_STARTED", {}, { turn: true, agent: "planner" });
const CALL_STARTED = createEvent("TOOL_CALL_START", { toolCallId: "c", toolCallName: "search" }, CALL_INFO);
const TURN = [
  RUN_STARTED,
  ...createMessage("u", "user", "Hi"),
  createEvent("STEP_STARTED", {}, { provider: "demo" }),
  ...createMessage("a", "assistant", "Hel", "lo"),
  createEvent("STEP_FINISHED", {}, ROUND),
  createEvent("RUN_FINISHED"),
];

function createStore(...events: LogEvent[]): Store {
  const store = new Store();
  store.applyEvents(events);
  return store;
}

const summarizeItems = (store: Store) =>
  store.items.map(
    (item) =>
      `${item.turn} ${item.kind} ${"text" in item ? (typeof item.text === "string" ? item.text : item.text.text) : item.id}`,
  );

describe("Store", () => {
  test("builds the same transcript and totals for random batch sizes", () => {
    for (let seed = 1; seed <= 30; seed++) {
      const getRandomInteger = createRandom(seed);
      const store = new Store();
      const events = [...TURN, ...TURN];
      while (events.length) store.applyEvents(events.splice(0, 1 + getRandomInteger(8)));
      assert.deepEqual(
        summarizeItems(store),
        ["0 prompt Hi", "0 passage Hello", "1 prompt Hi", "1 passage Hello"],
        `seed=${seed}`,
      );
      assert.deepEqual(
        [store.log.length.value, store.usageTracker.totals.usd, store.isRunning.value],
        [20, 0.5, false],
        `seed=${seed}`,
      );
    }
  });

  test("getItemRange excludes endTurn", () => {
    const store = createStore(...TURN, ...TURN);
    assert.deepEqual(store.getItemRange(0, 1), [0, 2]);
    assert.deepEqual(store.getItemRange(1, null), [2, 4]);
  });

  for (const [finishReason, expected] of [
    ["STOP", "The model's reply was empty."],
    ["CANCELLED", "Stopped."],
    ["BUDGET_EXCEEDED_USD", "Over budget."],
  ]) {
    test(`adds a notice for a blank reply with finishReason=${finishReason}`, () => {
      const finished = createEvent("RUN_FINISHED", { result: { finishReason, message: "Over budget." } });
      const store = createStore(RUN_STARTED, ...createMessage("a", "assistant", " "), finished);
      assert.equal(summarizeItems(store).at(-1), `0 notice ${expected}`);
    });
  }

  test("RUN_ERROR ends the turn and delays the retry by retryAfter", () => {
    const store = createStore(
      RUN_STARTED,
      createEvent("RUN_ERROR", { message: "429", timestamp: 500 }, { retryAfter: 2 }),
    );
    assert.partialDeepStrictEqual(store.items, [
      { tone: "error", text: "429", actionLabel: "Retry", notBefore: 2500 },
    ]);
    assert.equal(store.isRunning.value, false);
  });

  test("shows the agent's name only when the agent changes", () => {
    const reply = createMessage("a", "assistant", "x");
    const store = createStore(
      RUN_STARTED,
      ...reply,
      CALL_STARTED,
      createCustomEvent("AGENT_HANDOFF", { toolCallId: "c", target: "booker" }),
      ...reply,
    );
    assert.deepEqual(
      store.items.map((item) => item.showsAgentName),
      [true, false, true],
    );
    assert.deepEqual(store.agents, ["planner", "booker"]);
  });

  test("excludes the time waiting for approval from activeMs", () => {
    const store = createStore(
      RUN_STARTED,
      CALL_STARTED,
      createCustomEvent("INTERRUPT_REQUESTED", { toolCallId: "c" }, 100),
    );
    assert.equal(store.isWorking.value, false);
    store.applyEvents([
      createCustomEvent("INTERRUPT_RESUMED", { toolCallId: "c" }, 9000),
      createEvent("RUN_FINISHED", { timestamp: 9050 }),
    ]);
    assert.equal(store.usageTracker.turns[0]?.activeMs, 150);
  });

  test("does not count a round that failed without output or usage", () => {
    const failure = createEvent(
      "STEP_FINISHED",
      {},
      { finishReason: "ERROR", usage: null, cost: null, error: "503", retryInMs: 0 },
    );
    const store = createStore(RUN_STARTED, failure);
    assert.deepEqual([store.usageTracker.totals.rounds, store.retryError.value], [0, "503"]);
  });

  test("MESSAGES_SNAPSHOT replaces the items and resets usage", () => {
    const messages = [
      { role: "system", content: "s" },
      { role: "user", content: "u" },
    ];
    const store = createStore(...TURN, createEvent("MESSAGES_SNAPSHOT", { messages }));
    assert.deepEqual(summarizeItems(store), ["-1 prompt u"]);
    assert.deepEqual([store.historyVersion.value, store.usageTracker.totals.rounds], [1, 0]);
  });

  test("keeps the state before the last event of a batch", () => {
    const store = createStore(
      createEvent("STATE_SNAPSHOT", { snapshot: { a: 1 } }),
      createEvent("STATE_DELTA", { delta: [{ op: "replace", path: "/a", value: 2 }] }),
    );
    assert.deepEqual([store.sharedState.previous, store.state.value], [{ a: 1 }, { a: 2 }]);
  });
});

describe("EventLog", () => {
  test("merges only consecutive deltas of one message, without mutating them", () => {
    const log = new EventLog();
    const first = createDelta("a", "1");
    for (const event of [first, createDelta("a", "2"), createDelta("b", "3"), createDelta("a", "4")])
      log.append(event);
    assert.deepEqual(log.events, [createDelta("a", "12"), createDelta("b", "3"), createDelta("a", "4")]);
    assert.deepEqual(first, createDelta("a", "1"));
  });

  test("a merged delta changes revision but not length", () => {
    const log = new EventLog();
    for (const delta of "ab") {
      log.append(createDelta("a", delta));
      log.notifySubscribers();
    }
    assert.deepEqual([log.length.value, log.revision.value], [1, 2]);
  });

  test("an event without a timestamp inherits the previous one", () => {
    const log = new EventLog();
    for (const timestamp of [7, undefined]) log.append(createEvent("RAW", { timestamp }));
    assert.equal(log.events[1]?.timestamp, 7);
  });
});

describe("patchJson", () => {
  const cases: [unknown, Operation, unknown][] = [
    [[1, 3], { op: "add", path: "/1", value: 2 }, [1, 2, 3]],
    [[1], { op: "add", path: "/-", value: null }, [1, null]],
    [[[1, 2]], { op: "replace", path: "/0/0", value: 9 }, [[9, 2]]],
    [[1, 2], { op: "remove", path: "/0" }, [2]],
    [{ a: 1, b: 2 }, { op: "remove", path: "/a" }, { b: 2 }],
    [[1, 2, 3], { op: "move", from: "/0", path: "/2" }, [2, 3, 1]],
    [{}, { op: "add", path: "/a~1b~01", value: 1 }, { "a/b~1": 1 }],
    [{}, { op: "add", path: "/__proto__", value: { a: 1 } }, JSON.parse('{"__proto__":{"a":1}}')],
    [{ a: 1 }, { op: "replace", path: "", value: [] }, []],
    [{ a: 1 }, { op: "test", path: "/a", value: 1 }, { a: 1 }],
  ];
  for (const [document, operation, expected] of cases) {
    test(`applies ${JSON.stringify(operation)} without mutating the input`, () => {
      const original = structuredClone(document);
      assert.deepEqual(patchJson(document, [operation]), expected);
      assert.deepEqual(document, original);
    });
  }

  test("preserves the identity of unchanged subtrees", () => {
    const document = { a: {}, b: {} };
    assert.equal(
      (patchJson(document, [{ op: "add", path: "/a/x", value: 1 }]) as typeof document).b,
      document.b,
    );
  });

  test("a write to a copy does not change its source", () => {
    const result = patchJson({ a: [] }, [
      { op: "add", path: "/a/-", value: 1 },
      { op: "copy", from: "/a", path: "/b" },
      { op: "add", path: "/b/-", value: 2 },
    ]);
    assert.deepEqual(result, { a: [1], b: [1, 2] });
  });
});

describe("usageTotals", () => {
  const totals = addRound(EMPTY_TOTALS, ROUND);

  test("sums each usage counter and the cost", () => {
    const sum = addRound(totals, { ...ROUND, usage: { input_tokens: 1, cached_tokens: 2 } });
    assert.deepEqual(
      [getUsage(sum), getCost(sum)],
      [{ input_tokens: 11, output_tokens: 5, cached_tokens: 2 }, 0.5],
    );
    assert.equal(countTokens(sum.usage), 16);
  });

  test("usage and cost are null without rounds", () => {
    assert.deepEqual([getUsage(EMPTY_TOTALS), getCost(EMPTY_TOTALS), countTokens(null)], [null, null, null]);
  });

  test("an unpriced round makes the cost null, but a free round does not", () => {
    assert.deepEqual(
      [null, 0].map((cost) => getCost(addRound(totals, { ...ROUND, cost }))),
      [null, 0.25],
    );
  });

  test("an unmetered round makes the usage null", () => {
    assert.equal(getUsage(addRound(totals, { ...ROUND, usage: null })), null);
  });
});

describe("ToolCallRegistry", () => {
  function createRegistry() {
    const registry = new ToolCallRegistry();
    return { registry, view: registry.startCall("c", "search", CALL_INFO).view };
  }

  test("publishes the arguments only at endArgs", () => {
    const { registry, view } = createRegistry();
    for (const delta of ['{"a"', ":1}"]) registry.appendArgs("c", delta);
    assert.equal(view.value.args, undefined);
    registry.endArgs("c");
    assert.equal(view.value.args, '{"a":1}');
  });

  test("lists a waiting call once, until its status changes", () => {
    const { registry } = createRegistry();
    const counts = (["waiting", "waiting", "running"] as const).map((status) => {
      registry.updateCall("c", { status });
      return registry.waitingCalls.value.length;
    });
    assert.deepEqual(counts, [1, 1, 0]);
  });

  test("a late result does not decrement unfinishedCount again", () => {
    const { registry, view } = createRegistry();
    registry.updateCall("c", { startedAt: 1000 });
    registry.finishCall("c", "", { status: "still_running" }, 2000);
    registry.finishCall("c", "raw", { status: "done", shown: "formatted" }, 3500);
    assert.equal(registry.unfinishedCount.value, 0);
    assert.partialDeepStrictEqual(view.value, { status: "done", content: "formatted", seconds: 2.5 });
  });

  test("ignores a result for an unknown ID", () => {
    const { registry } = createRegistry();
    registry.finishCall("unknown", "", { status: "done" }, 0);
    assert.equal(registry.unfinishedCount.value, 1);
  });

  test("merges progress and concatenates printed output", () => {
    const { registry, view } = createRegistry();
    registry.applyProgressUpdate({ toolCallId: "c", fraction: 0.5, printed: "a" });
    registry.applyProgressUpdate({ toolCallId: "c", message: "m", printed: "b" });
    assert.deepEqual(
      [view.value.progress, view.value.printedOutput],
      [{ fraction: 0.5, message: "m" }, "ab"],
    );
  });

  test("attaches a surface as the preview only before the tool starts", () => {
    const { registry, view } = createRegistry();
    registry.attachSurface("c", { id: "before" } as SurfaceItem);
    registry.updateCall("c", { startedAt: 0 });
    registry.attachSurface("c", { id: "after" } as SurfaceItem);
    assert.deepEqual([view.value.preview, view.value.surfaces], [{ id: "before" }, [{ id: "after" }]]);
  });
});
