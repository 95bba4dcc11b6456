import { batch, computed, type ReadonlySignal, signal } from "@preact/signals";
import { MAX_SURFACE_COUNT } from "./limits";
import { SurfaceModel } from "./SurfaceModel";
import type { SurfaceAction } from "./types";
import { getErrorMessage, getOwnProperty, toList, toText } from "./values";

export interface SurfaceProps {
  /** A2UI messages. The list is append-only. */
  operations: unknown[];
  /** The ES module source of each custom component, by name. */
  modules: Record<string, string>;
  /** Shared state. An update must replace every object on the path to the changed value. */
  state: ReadonlySignal<unknown>;
  answered: SurfaceAction | null;
  readonly: boolean;
  reusable?: boolean;
  onAction(action: SurfaceAction): void;
}

/** `scope` identifies the template instance. It is set only in the view that was clicked. */
type Answer = SurfaceAction & { scope?: string };

const MESSAGE_KINDS = ["createSurface", "updateComponents", "updateDataModel", "deleteSurface"] as const;

/** All surfaces of one card. An action on any of them locks the card, unless it is `reusable`. */
export class CardModel {
  readonly surfaces = signal<SurfaceModel[]>([]);
  readonly errorMessage = signal<string>();
  private readonly props;
  private readonly localAnswer = signal<Answer | null>(null);
  private appliedCount = 0;

  private readonly stateSource = computed(() => this.props.value.state);
  readonly state = computed(() => this.stateSource.value.value);
  readonly modules = computed(() => this.props.value.modules);
  readonly answer = computed<Answer | null>(() =>
    this.props.value.reusable ? null : (this.localAnswer.value ?? this.props.value.answered),
  );
  readonly locked = computed(() => this.props.value.readonly || this.answer.value !== null);

  constructor(props: SurfaceProps) {
    this.props = signal(props);
  }

  update(props: SurfaceProps): void {
    batch(() => {
      const wasRetracted = this.props.value.answered && !props.answered;
      const isAnsweredByOtherView = props.answered && !isSameAnswer(props.answered, this.localAnswer.value);
      if (wasRetracted || isAnsweredByOtherView) this.localAnswer.value = null;
      this.props.value = props;
      const ownedCopies = new WeakSet<object>();
      for (const operation of props.operations.slice(this.appliedCount))
        this.runCatchingErrors(() => this.applyOperation(operation, ownedCopies));
      this.appliedCount = props.operations.length;
    });
    const { answered, reusable } = props;
    if (answered && !reusable) {
      this.runCatchingErrors(() =>
        batch(() => this.findSurface(answered.surfaceId)?.restoreInputs(answered.data)),
      );
    }
  }

  sendAction(action: SurfaceAction, scope: string): void {
    if (this.locked.value) return;
    const { reusable, onAction } = this.props.value;
    if (!reusable) this.localAnswer.value = { ...action, scope };
    onAction(action);
  }

  private runCatchingErrors(callback: () => void): void {
    try {
      callback();
    } catch (error) {
      this.errorMessage.value = getErrorMessage(error);
    }
  }

  private findSurface(id: string): SurfaceModel | undefined {
    return this.surfaces.value.find((surface) => surface.id === id);
  }

  private applyOperation(operation: unknown, ownedCopies: WeakSet<object>): void {
    const kind = MESSAGE_KINDS.find((kind) => getOwnProperty(operation, kind));
    if (!kind) throw new Error("A message is not A2UI v0.9.");
    const body = getOwnProperty(operation, kind);
    const id = toText(getOwnProperty(body, "surfaceId"));
    const surface = this.findSurface(id);
    if (kind === "createSurface") {
      // AG-UI's middleware repeats createSurface in each snapshot.
      if (surface) return;
      if (this.surfaces.value.length >= MAX_SURFACE_COUNT) throw new Error("The card has too many surfaces.");
      this.surfaces.value = [
        ...this.surfaces.value,
        new SurfaceModel(this, id, getOwnProperty(body, "theme")),
      ];
    } else if (!surface) {
      throw new Error(`There is no surface "${id}".`);
    } else if (kind === "deleteSurface") {
      this.surfaces.value = this.surfaces.value.filter((other) => other !== surface);
    } else if (kind === "updateComponents") {
      surface.defineComponents(toList(getOwnProperty(body, "components")));
    } else {
      surface.data.set(toText(getOwnProperty(body, "path")), getOwnProperty(body, "value"), ownedCopies);
    }
  }
}

function isSameAnswer(left: SurfaceAction, right: SurfaceAction | null): boolean {
  if (!right) return false;
  return left.sourceComponentId === right.sourceComponentId && toText(left.context) === toText(right.context);
}
