// A surface's data model: immutable JSON with one signal per path.
import { computed, type ReadonlySignal, signal } from "@preact/signals";
import { MAX_DEPTH, MAX_LIST_GAP } from "./limits";
import { getOwnProperty, isRecord, toList } from "./values";

const INDEX_PATTERN = /^\d+$/;

/** `scope` is the path of the template item that a relative path starts from. */
export function toAbsolutePath(path: string, scope: string): string {
  return path.startsWith("/") ? path : `${scope}/${path}`;
}

function splitPath(path: string): string[] {
  const parts = path.split("/").filter(Boolean);
  const keys = parts.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  if (keys.includes("__proto__")) throw new Error("A path may not contain __proto__.");
  if (keys.length > MAX_DEPTH) throw new Error("A path is too deep.");
  return keys;
}

export function readPath(data: unknown, path: string): unknown {
  return splitPath(path).reduce(getOwnProperty, data);
}

/** Returns `data` with `value` at `keys`; null removes a key. Objects in `ownedCopies` are mutated. */
export function copyWithValue(
  data: unknown,
  keys: string[],
  value: unknown,
  ownedCopies: WeakSet<object>,
): unknown {
  const [key, ...rest] = keys;
  if (key === undefined) return value;
  const child = copyWithValue(getOwnProperty(data, key), rest, value, ownedCopies);
  if (isRecord(data) || !(Array.isArray(data) || INDEX_PATTERN.test(key))) {
    const original = isRecord(data) ? data : {};
    const fields = ownedCopies.has(original) ? original : { ...original };
    if (child === undefined || child === null) delete fields[key];
    else fields[key] = child;
    ownedCopies.add(fields);
    return fields;
  }
  const original = toList(data);
  const items = ownedCopies.has(original) ? original : [...original];
  if (!INDEX_PATTERN.test(key) || Number(key) > items.length + MAX_LIST_GAP) {
    throw new Error(`"${key}" is not an index of the list there.`);
  }
  items[Number(key)] = child;
  ownedCopies.add(items);
  return items;
}

interface PathNode {
  value: ReadonlySignal<unknown>;
  length?: ReadonlySignal<number>;
  children: Map<string, PathNode>;
}

export class DataModel {
  private readonly data = signal<unknown>({});
  private readonly root: PathNode = { value: this.data, children: new Map() };

  constructor(sharedState: ReadonlySignal<unknown>) {
    const state = computed(() =>
      this.ownsState() ? getOwnProperty(this.data.value, "state") : sharedState.value,
    );
    this.root.children.set("state", { value: state, children: new Map() });
  }

  /** A component that reads `path` re-renders only when the value at `path` changes. */
  get(path: string): unknown {
    return this.getNode(path).value.value;
  }

  getLength(path: string): number {
    const node = this.getNode(path);
    node.length ??= computed(() => toList(node.value.value).length);
    return node.length.value;
  }

  isShared(path: string): boolean {
    return splitPath(path)[0] === "state" && !this.ownsState();
  }

  set(path: string, value: unknown, ownedCopies = new WeakSet<object>()): void {
    this.data.value = copyWithValue(this.data.peek(), splitPath(path), value, ownedCopies) ?? {};
  }

  omitPaths(paths: Iterable<string>): unknown {
    const ownedCopies = new WeakSet<object>();
    let data = this.data.peek();
    for (const path of paths) {
      if (readPath(data, path) !== undefined)
        data = copyWithValue(data, splitPath(path), undefined, ownedCopies);
    }
    return data ?? {};
  }

  private ownsState(): boolean {
    return getOwnProperty(this.data.value, "state") !== undefined;
  }

  private getNode(path: string): PathNode {
    return splitPath(path).reduce((parent, key) => {
      let node = parent.children.get(key);
      if (!node) {
        node = { value: computed(() => getOwnProperty(parent.value.value, key)), children: new Map() };
        parent.children.set(key, node);
      }
      return node;
    }, this.root);
  }
}
