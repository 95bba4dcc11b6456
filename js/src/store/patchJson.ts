// Immutable JSON Patch: unchanged subtrees keep their identity. Python has validated the operations.
import { isContainer } from "../transport/json";

export type Operation =
  | { op: "add" | "replace" | "test"; path: string; value: unknown }
  | { op: "remove"; path: string }
  | { op: "move" | "copy"; path: string; from: string };

const splitPointer = (pointer: string) =>
  pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));

const getChild = (parent: unknown, key: string): unknown =>
  isContainer(parent) && Object.hasOwn(parent, key) ? Reflect.get(parent, key) : undefined;

export function patchJson(document: unknown, operations: Operation[]): unknown {
  /** The containers that this patch has copied, which it may mutate. */
  let copies = new WeakSet<object>();

  function writeAtPath(parent: unknown, [key, ...rest]: string[], op: string, value?: unknown): unknown {
    if (key === undefined) return value;
    if (!isContainer(parent)) return parent;
    const copy = copies.has(parent) ? parent : Array.isArray(parent) ? [...parent] : { ...parent };
    copies.add(copy);
    const child = writeAtPath(getChild(copy, key), rest, op, value);
    const effectiveOp = rest.length ? "replace" : op;
    if (Array.isArray(copy)) {
      const index = key === "-" ? copy.length : Number(key);
      copy.splice(index, Number(effectiveOp !== "add"), ...(effectiveOp === "remove" ? [] : [child]));
    } else if (effectiveOp === "remove") Reflect.deleteProperty(copy, key);
    // Assigning to the key `__proto__` would set the prototype.
    else
      Object.defineProperty(copy, key, {
        value: child,
        enumerable: true,
        writable: true,
        configurable: true,
      });
    return copy;
  }

  return operations.reduce((current, operation) => {
    const path = splitPointer(operation.path);
    switch (operation.op) {
      case "test":
        return current;
      case "remove":
        return writeAtPath(current, path, "remove");
      case "add":
      case "replace":
        return writeAtPath(current, path, operation.op, operation.value);
    }
    const source = splitPointer(operation.from);
    const value = source.reduce(getChild, current);
    if (operation.op === "move")
      return writeAtPath(writeAtPath(current, source, "remove"), path, "add", value);
    copies = new WeakSet(); // `value` is about to have two parents
    return writeAtPath(current, path, "add", value);
  }, document);
}
