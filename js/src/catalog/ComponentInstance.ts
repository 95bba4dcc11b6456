import { signal } from "@preact/signals";
import { parseSafeUrl } from "../markdown/urls";
import { encodeJson, parseJson } from "../shared";
import { Evaluation } from "./Evaluation";
import { type Match, runAfterPendingMatches } from "./matcher";
import { getInputPath, INPUT_COMPONENTS } from "./outline";
import type { SurfaceModel } from "./SurfaceModel";
import type { Definition } from "./types";
import { getErrorMessage, getOwnProperty, isBinding, isRecord, toList, toText } from "./values";

// These properties contain IDs, literal data rows, or values that are resolved separately.
const UNRESOLVED_PROPERTIES = new Set(["children", "action", "checks", "rows", "data"]);

/** A component definition in one scope. Its view reads properties and triggers actions through it. */
export class ComponentInstance {
  /** The error from the last user interaction with this instance. */
  readonly errorMessage = signal<string>();
  private readonly patterns: Match[] = [];

  constructor(
    readonly surface: SurfaceModel,
    readonly definition: Definition,
    readonly scope: string,
    private readonly isBuiltIn: boolean,
  ) {}

  get locked(): boolean {
    return this.surface.card.locked.value;
  }

  /** Shared state cannot be edited from a surface. */
  get editable(): boolean {
    const path = getInputPath(this.definition, this.scope);
    return !this.locked && !(path.startsWith("/state") && this.surface.data.isShared(path));
  }

  evaluate() {
    const { definition, surface } = this;
    const evaluation = new Evaluation(surface.data, this.scope, this.patterns);
    if (!this.isBuiltIn) return { props: evaluation.resolveProperties(definition), failures: [], evaluation };
    const props: Record<string, unknown> = Object.fromEntries(
      Object.entries(definition).map(([key, value]) => [
        key,
        UNRESOLVED_PROPERTIES.has(key) && !isBinding(value) ? value : evaluation.resolve(value),
      ]),
    );
    if (INPUT_COMPONENTS.has(definition.component) && !isBinding(definition.value)) {
      props.value = surface.data.get(getInputPath(definition, this.scope)) ?? props.value;
    }
    const checks = [...toList(definition.checks)];
    if (definition.validationRegexp) {
      const condition = {
        call: "regex",
        args: { value: toText(props.value), pattern: definition.validationRegexp },
      };
      checks.push({ condition, message: "This is not in the expected format." });
    }
    return { props, failures: evaluation.runChecks(checks), evaluation };
  }

  writeValue(value: unknown): void {
    if (!this.editable) return;
    const path = getInputPath(this.definition, this.scope);
    if (this.definition.variant === "obscured") this.surface.secretPaths.add(path);
    this.runCatchingErrors(() => this.surface.data.set(path, value));
  }

  /** Runs the component's action if its checks pass for the current input values. */
  triggerAction(extraContext: Record<string, unknown> = {}): void {
    this.runCatchingErrors(() => {
      // This first evaluation queues the pattern matches whose results `runAction` needs.
      this.resolveEventContext();
      runAfterPendingMatches(() => this.runCatchingErrors(() => this.runAction(extraContext)));
    });
  }

  sendAction(name: string, context: Record<string, unknown>): void {
    const { surface, definition, scope } = this;
    const action = {
      name,
      surfaceId: surface.id,
      sourceComponentId: definition.id,
      context,
      data: surface.getActionData(),
    };
    surface.card.sendAction(parseJson(encodeJson(action)), scope); // deep copy, so the receiver may mutate it
  }

  /** Returns the context of the card's answer if this instance sent it. */
  getSentContext(): Record<string, unknown> | undefined {
    const answer = this.surface.card.answer.value;
    if (answer?.surfaceId !== this.surface.id || answer.sourceComponentId !== this.definition.id) return;
    const context = isRecord(answer.context) ? answer.context : {};
    if (answer.scope !== undefined) return answer.scope === this.scope ? context : undefined;
    if (!this.scope) return context;
    // The answer came from another view and has no scope, so identify the template instance by context.
    const contextEntries = Object.entries(this.resolveEventContext());
    return contextEntries.every(([key, value]) => toText(value) === toText(getOwnProperty(context, key)))
      ? context
      : undefined;
  }

  private runAction(extraContext: Record<string, unknown>): void {
    const { failures, evaluation } = this.evaluate();
    if (failures.length > 0) return;
    const event = getOwnProperty(this.definition.action, "event");
    const call = getOwnProperty(this.definition.action, "functionCall");
    if (event) {
      this.sendAction(toText(getOwnProperty(event, "name")), {
        ...this.resolveEventContext(),
        ...extraContext,
      });
    } else if (getOwnProperty(call, "call") === "openUrl") {
      const url = getOwnProperty(getOwnProperty(call, "args"), "url");
      openUrl(typeof url === "string" ? evaluation.interpolate(url) : toText(evaluation.resolve(url)));
    }
  }

  private resolveEventContext(): Record<string, unknown> {
    const context = getOwnProperty(getOwnProperty(this.definition.action, "event"), "context");
    return this.evaluate().evaluation.resolveProperties(isRecord(context) ? context : {});
  }

  private runCatchingErrors(callback: () => void): void {
    try {
      this.errorMessage.value = undefined;
      callback();
    } catch (error) {
      this.errorMessage.value = getErrorMessage(error);
    }
  }
}

function openUrl(urlText: string): void {
  const url = parseSafeUrl(urlText.trim());
  if (!url) throw new Error("Only http, https and mailto links can be opened.");
  window.open(url, "_blank", "noopener,noreferrer");
}
