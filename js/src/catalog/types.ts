import type { Binding, Catalog } from "../generated/catalog";
import type { ComponentInstance } from "./ComponentInstance";

export interface SurfaceAction {
  name: string;
  surfaceId: string;
  sourceComponentId: string;
  context: Record<string, unknown>;
  /** The surface's data model at the click, without its obscured fields. */
  data: unknown;
}

/** A component definition with unresolved properties. */
export type Definition = { id: string; component: string } & Record<string, unknown>;

/** A binding can resolve to any type, so a bindable property is `unknown` after resolution. */
type Resolved<Value> = Binding extends Value
  ? unknown
  : Value extends object
    ? { [Key in keyof Value]: Resolved<Value[Key]> }
    : Value;

export type Props<Name extends keyof Catalog> = {
  [Key in keyof Catalog[Name]]: Key extends "children" | "action"
    ? Catalog[Name][Key]
    : Resolved<Catalog[Name][Key]>;
};

export interface CheckFailure {
  message: string;
  /** Evaluating the check threw an error. */
  isEvaluationError: boolean;
}

export interface ViewProps<Name extends keyof Catalog> {
  props: Props<Name>;
  failures: CheckFailure[];
  instance: ComponentInstance;
}
