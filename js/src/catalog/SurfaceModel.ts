import { computed, type Signal, signal } from "@preact/signals";
import type { CardModel } from "./CardModel";
import { DataModel, readPath } from "./data";
import { buildOutline, type ComponentRef } from "./outline";
import type { Definition } from "./types";
import { isRecord } from "./values";

/** One A2UI surface: its components, its data and its open dialogs. */
export class SurfaceModel {
  readonly data: DataModel;
  readonly outline = computed(() => buildOutline(this));
  readonly errorMessage = computed(() => this.outline.value.errorMessage);
  /** Counts updates to the components. */
  readonly revision = signal(0);
  readonly openDialogs = signal<ComponentRef[]>([]);
  /** The total cost of the mounted components; see cost.ts. */
  renderCost = { cost: 0 };
  /** Paths written by an obscured field. They are omitted from actions even if the field is replaced. */
  readonly secretPaths = new Set<string>();
  private readonly definitions = new Map<string, Signal<Definition | undefined>>();

  constructor(
    readonly card: CardModel,
    readonly id: string,
    readonly theme: unknown,
  ) {
    this.data = new DataModel(card.state);
  }

  /** The signal's value is undefined until component `id` is defined. */
  getDefinition(id: string): Signal<Definition | undefined> {
    let definition = this.definitions.get(id);
    if (!definition) {
      definition = signal();
      this.definitions.set(id, definition);
    }
    return definition;
  }

  defineComponents(components: unknown[]): void {
    for (const component of components) {
      if (
        !isRecord(component) ||
        typeof component.id !== "string" ||
        typeof component.component !== "string"
      ) {
        throw new Error("A component lacks its id or its type.");
      }
      this.getDefinition(component.id).value = component as Definition;
    }
    this.revision.value++;
  }

  getActionData(): unknown {
    return this.data.omitPaths([...this.outline.value.obscuredPaths, ...this.secretPaths]);
  }

  /** Restores only the input paths, to preserve data that the agent changed after the answer. */
  restoreInputs(submittedData: unknown): void {
    const ownedCopies = new WeakSet<object>();
    for (const path of this.outline.value.inputPaths) {
      const value = readPath(submittedData, path);
      if (value !== undefined && value !== null && !this.data.isShared(path))
        this.data.set(path, value, ownedCopies);
    }
  }
}
