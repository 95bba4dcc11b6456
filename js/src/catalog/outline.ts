// Traverses a surface before rendering, to reject cycles and exceeded limits early.
import { toAbsolutePath } from "./data";
import { MAX_DEPTH, MAX_RENDERED_COUNT } from "./limits";
import type { SurfaceModel } from "./SurfaceModel";
import type { Definition } from "./types";
import { getErrorMessage, getOwnProperty, isBinding, isRecord, toList, toText } from "./values";

/** Identifies a component instance. Instances of a template share `id` and differ in `scope`. */
export interface ComponentRef {
  id: string;
  scope: string;
}

export interface Outline {
  errorMessage?: string;
  /** The paths that inputs write to, in closed tabs and dialogs too. */
  inputPaths: string[];
  obscuredPaths: string[];
  /** The content of each Modal, by the `getRefKey` of its trigger. */
  dialogs: Map<string, ComponentRef>;
}

export const INPUT_COMPONENTS = new Set([
  "TextField",
  "CheckBox",
  "ChoicePicker",
  "ChoiceChips",
  "Slider",
  "DateTimeInput",
]);
const CONTAINER_COMPONENTS = new Set(["Row", "Column", "List", "Stack", "Grid", "Section"]);

export function getRefKey({ id, scope }: ComponentRef): string {
  return id + scope;
}

/** An input without a binding stores its value under `/_unbound`, so that actions include it. */
export function getInputPath(definition: Definition, scope: string): string {
  if (isBinding(definition.value)) return toAbsolutePath(definition.value.path, scope);
  const key = getRefKey({ id: definition.id, scope });
  return `/_unbound/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

export function expandChildren(children: unknown, scope: string, surface: SurfaceModel): ComponentRef[] {
  if (!isRecord(children)) return toList(children).map((id) => ({ id: toText(id), scope }));
  const path = toAbsolutePath(toText(children.path), scope);
  // One item over the limit is enough for `buildOutline` to reject the surface.
  const length = Math.min(surface.data.getLength(path), MAX_RENDERED_COUNT + 1);
  return Array.from({ length }, (_, index) => ({
    id: toText(children.componentId),
    scope: `${path}/${index}`,
  }));
}

function getChildren(definition: Definition): unknown {
  if (CONTAINER_COMPONENTS.has(definition.component)) return definition.children;
  switch (definition.component) {
    case "Card":
    case "Button":
      return [definition.child];
    case "Modal":
      return [definition.trigger, definition.content];
    case "Tabs":
      return toList(definition.tabs).map((tab) => getOwnProperty(tab, "child"));
  }
}

export function buildOutline(surface: SurfaceModel): Outline {
  const outline: Outline = { inputPaths: [], obscuredPaths: [], dialogs: new Map() };
  let componentCount = 0;

  function visitComponent({ id, scope }: ComponentRef, ancestorIds: string[]): void {
    if (ancestorIds.includes(id)) throw new Error(`Its components form a cycle: "${id}" contains itself.`);
    if (ancestorIds.length >= MAX_DEPTH) throw new Error(`It nests more than ${MAX_DEPTH} levels deep.`);
    if (++componentCount > MAX_RENDERED_COUNT)
      throw new Error(`It expands to more than ${MAX_RENDERED_COUNT} components.`);
    const definition = surface.getDefinition(id).value;
    if (!definition) return;
    if (INPUT_COMPONENTS.has(definition.component)) {
      (definition.variant === "obscured" ? outline.obscuredPaths : outline.inputPaths).push(
        getInputPath(definition, scope),
      );
    } else if (definition.component === "Modal") {
      const trigger = getRefKey({ id: toText(definition.trigger), scope });
      outline.dialogs.set(trigger, { id: toText(definition.content), scope });
    }
    const path = [...ancestorIds, id];
    for (const child of expandChildren(getChildren(definition), scope, surface)) visitComponent(child, path);
  }

  try {
    visitComponent({ id: "root", scope: "" }, []);
  } catch (error) {
    outline.errorMessage = getErrorMessage(error);
  }
  return outline;
}
