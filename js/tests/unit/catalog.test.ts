// biome-ignore-all lint/suspicious/noTemplateCurlyInString: A2UI templates use the same syntax.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { signal } from "@preact/signals";
import { CardModel } from "../../src/catalog/CardModel";
import { DataModel, readPath } from "../../src/catalog/data";
import { Evaluation } from "../../src/catalog/Evaluation";
import { formatDate, formatNumber } from "../../src/catalog/formats";
import { SurfaceModel } from "../../src/catalog/SurfaceModel";
import { ExactNumber } from "../../src/transport/json";

function createData(value: unknown = {}, state = signal<unknown>({})): DataModel {
  const data = new DataModel(state);
  data.set("/", value);
  return data;
}

function createCard(operations: unknown[] = []): CardModel {
  const props = {
    operations,
    modules: {},
    state: signal({}),
    answered: null,
    readonly: false,
    onAction() {},
  };
  const card = new CardModel(props);
  card.update(props);
  return card;
}

function createSurface(components: unknown[], data: unknown = {}): SurfaceModel {
  const surface = new SurfaceModel(createCard(), "s", undefined);
  surface.defineComponents(components);
  surface.data.set("/", data);
  return surface;
}

const evaluateCall = (call: string, args: object, data = {}) =>
  new Evaluation(createData(data), "/rows/0", []).resolve({ call, args });

describe("data pointers", () => {
  test("readPath unescapes keys and ignores inherited properties", () => {
    assert.equal(readPath({ "a/b": [{ "~1": 7 }] }, "/a~1b/0/~01"), 7);
    assert.equal(readPath({}, "/constructor"), undefined);
  });

  test("set creates an array for an index and an object for a name", () => {
    const data = createData();
    data.set("/a/0/b", 1);
    assert.deepEqual(data.get("/"), { a: [{ b: 1 }] });
  });

  test("set removes a key for null, without mutating the previous value", () => {
    const original = { a: 1, b: 2 };
    const data = createData(original);
    data.set("/a", null);
    assert.deepEqual([data.get("/"), original], [{ b: 2 }, { a: 1, b: 2 }]);
  });

  test("set rejects __proto__ and a non-numeric array index", () => {
    assert.throws(() => createData().set("/__proto__/a", 1), /may not contain __proto__/);
    assert.throws(() => createData({ a: [] }).set("/a/b", 1), /"b" is not an index/);
  });

  test("/state reads the shared state until the surface defines its own", () => {
    const state = signal<unknown>({ a: 1 });
    const data = createData({}, state);
    assert.equal(data.get("/state/a"), 1);
    state.value = { a: 2 };
    assert.deepEqual([data.get("/state/a"), data.isShared("/state/a")], [2, true]);
    data.set("/state/a", 3);
    assert.deepEqual([data.get("/state/a"), data.isShared("/state/a")], [3, false]);
  });
});

describe("functions", () => {
  const cases: [string, object, unknown[], unknown[]][] = [
    ["required", {}, [0, "a", "", null, []], [true, true, false, false, false]],
    ["length", { min: 2, max: 3 }, ["a", "ab", [1, 2, 3], "abcd"], [false, true, true, false]],
    ["numeric", { min: 0, max: 5 }, [0, "5", 6, -1, "", null], [true, true, false, false, false, false]],
    ["email", {}, ["a@b.example", "a@b", "a b@c.example", "a@b..c"], [true, false, false, false]],
    ["pluralize", { zero: "0", one: "1", other: "n" }, [0, 1, 2], ["0", "1", "n"]],
    ["formatCurrency", { currency: "USD" }, [1234.5, null], ["$1,234.50", ""]],
    ["not", {}, [true, ""], [false, true]],
  ];
  for (const [name, args, values, expected] of cases) {
    test(`${name} evaluates ${JSON.stringify(values)}`, () => {
      assert.deepEqual(
        values.map((value) => evaluateCall(name, { ...args, value })),
        expected,
      );
    });
  }

  test("and requires every value, and or requires one", () => {
    const inputs = [
      [true, true],
      [true, false],
      [false, false],
    ];
    assert.deepEqual(
      inputs.map((values) => evaluateCall("and", { values })),
      [true, false, false],
    );
    assert.deepEqual(
      inputs.map((values) => evaluateCall("or", { values })),
      [true, true, false],
    );
  });

  test("formatString interpolates relative paths, absolute paths and calls", () => {
    const value = "${name}: ${formatNumber(value: ${/total}, decimals: 1)}${/missing}";
    assert.equal(
      evaluateCall("formatString", { value }, { rows: [{ name: "A" }], total: 1200 }),
      "A: 1,200.0",
    );
  });

  test("runChecks distinguishes a failed check from an evaluation error", () => {
    const failures = new Evaluation(createData(), "", []).runChecks([
      { condition: true, message: "passed" },
      { condition: false, message: "failed" },
      { condition: { call: "toString", args: {} } },
    ]);
    assert.deepEqual(failures, [
      { message: "failed", isEvaluationError: false },
      { message: '"toString" is not a function that gives a value.', isEvaluationError: true },
    ]);
  });
});

describe("formats", () => {
  const numberCases: [unknown, object, string][] = [
    [1234.56789, {}, "1,234.56789"],
    ["1.50", {}, "1.50"],
    [1234.5, { decimals: 0, grouping: false }, "1235"],
    [1e-7, {}, "1e-7"],
    [new ExactNumber("9007199254740993"), {}, "9,007,199,254,740,993"],
    ["abc", {}, ""],
  ];
  for (const [value, style, expected] of numberCases) {
    test(`formatNumber formats ${value} with ${JSON.stringify(style)}`, () =>
      assert.equal(formatNumber(value, style), expected));
  }

  for (const [value, pattern, expected] of [
    ["2025-03-01", "MMM d", "Mar 1"],
    ["2025-12-30", "'DAY' DD, YYYY", "DAY 30, 2025"],
    ["14:05", "h:mm a", "2:05 PM"],
    [0, "yyyy-MM-dd HH:mm", "1969-12-31 16:00"],
    ["tomorrow", "MMM d", "tomorrow"],
  ] as const) {
    test(`formatDate formats ${value} with ${pattern}`, () =>
      assert.equal(formatDate(value, pattern), expected));
  }
});

describe("SurfaceModel", () => {
  const FORM = [
    { id: "root", component: "Column", children: ["name", "pin"] },
    { id: "name", component: "TextField", value: { path: "/name" } },
    { id: "pin", component: "TextField", variant: "obscured", value: { path: "/pin" } },
  ];

  test("getActionData omits obscured fields and secretPaths", () => {
    const surface = createSurface(FORM, { name: "A", pin: "1", previousPin: "2" });
    surface.secretPaths.add("/previousPin");
    assert.deepEqual(surface.getActionData(), { name: "A" });
    assert.equal(surface.data.get("/pin"), "1");
  });

  test("restoreInputs writes only the paths of unobscured inputs", () => {
    const surface = createSurface(FORM, { name: "", total: 2 });
    surface.restoreInputs({ name: "A", pin: "1", total: 1 });
    assert.deepEqual(surface.data.get("/"), { name: "A", total: 2 });
  });

  test("expands a template once per array item", () => {
    const surface = createSurface(
      [
        { id: "root", component: "List", children: { path: "/rows", componentId: "row" } },
        { id: "row", component: "CheckBox", value: { path: "done" } },
      ],
      { rows: [{}, {}] },
    );
    assert.deepEqual(surface.outline.value.inputPaths, ["/rows/0/done", "/rows/1/done"]);
  });

  test("reports a cycle until the component is redefined", () => {
    const surface = createSurface([{ id: "root", component: "Card", child: "root" }]);
    assert.equal(surface.errorMessage.value, 'Its components form a cycle: "root" contains itself.');
    surface.defineComponents([{ id: "root", component: "Text" }]);
    assert.equal(surface.errorMessage.value, undefined);
  });

  test("rejects a component without a type", () => {
    assert.throws(() => createSurface([{ id: "root" }]), /lacks its id or its type/);
  });
});

describe("limits", () => {
  test("a path has at most 50 keys", () => {
    assert.equal(readPath({}, "/a".repeat(50)), undefined);
    assert.throws(() => readPath({}, "/a".repeat(51)), /too deep/);
  });

  test("an index exceeds the array length by at most 1000", () => {
    const data = createData({ a: [], b: [] });
    data.set("/a/1000", 1);
    assert.equal(data.getLength("/a"), 1001);
    assert.throws(() => data.set("/b/1001", 1), /"1001" is not an index/);
  });

  test("components nest at most 50 levels deep", () => {
    const getError = (length: number) =>
      createSurface(
        Array.from({ length }, (_, index) => ({
          id: index ? `${index}` : "root",
          component: "Column",
          children: index + 1 < length ? [`${index + 1}`] : [],
        })),
      ).errorMessage.value;
    assert.deepEqual([50, 51].map(getError), [undefined, "It nests more than 50 levels deep."]);
  });

  test("a surface expands to at most 20000 components, including the root", () => {
    const root = { id: "root", component: "List", children: { path: "/rows", componentId: "row" } };
    const getError = (rowCount: number) =>
      createSurface([root], { rows: Array(rowCount).fill(0) }).errorMessage.value;
    assert.deepEqual([19_999, 20_000].map(getError), [
      undefined,
      "It expands to more than 20000 components.",
    ]);
  });

  test("a card has at most 20 surfaces", () => {
    const card = createCard(
      Array.from({ length: 21 }, (_, index) => ({ createSurface: { surfaceId: `${index}` } })),
    );
    assert.deepEqual(
      [card.surfaces.value.length, card.errorMessage.value],
      [20, "The card has too many surfaces."],
    );
  });

  test("a formatted string has at most 100000 characters", () => {
    const text = "a".repeat(100_000);
    assert.equal(evaluateCall("formatString", { value: "${/text}" }, { text }), text);
    assert.throws(() => evaluateCall("formatString", { value: "${/text}!" }, { text }), /too long/);
  });

  test("a component makes at most 5000 calls", () => {
    const evaluation = new Evaluation(createData(), "", []);
    const call = { call: "not", args: {} };
    assert.deepEqual(evaluation.resolve(Array(5000).fill(call)), Array(5000).fill(true));
    assert.throws(() => evaluation.resolve(call), /too many functions/);
  });
});
