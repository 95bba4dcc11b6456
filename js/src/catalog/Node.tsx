import { type ComponentType, createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { getAriaAttributes } from "./aria";
import { ComponentInstance } from "./ComponentInstance";
import { assertWithinBudget, estimateCost, useCost } from "./cost";
import { ErrorNotice, Skeleton } from "./Notices";
import { type ComponentRef, expandChildren, getRefKey, INPUT_COMPONENTS } from "./outline";
import type { SurfaceModel } from "./SurfaceModel";
import type { CheckFailure, Definition } from "./types";
import { getErrorMessage, getOwnProperty, toNumber } from "./values";
import { VIEWS } from "./views";
import { Custom } from "./views/Custom";

export const SurfaceContext = createContext<SurfaceModel>(undefined as never);

type View = ComponentType<{
  props: Record<string, unknown>;
  failures: CheckFailure[];
  instance: ComponentInstance;
}>;

// Rendered as data attributes, which the stylesheets select on.
const STYLE_PROPERTIES = [
  "variant",
  "tone",
  "justify",
  "align",
  "direction",
  "gap",
  "axis",
  "fit",
  "level",
  "columns",
  "listStyle",
];
// A failed evaluation may have used all of its MAX_STEP_COUNT steps.
const FAILED_EVALUATION_COST = 500;
const SELF_LABELLING_COMPONENTS = new Set([...INPUT_COMPONENTS, "Button", "Icon"]);

export function Node({ id, scope }: ComponentRef) {
  const definition = useContext(SurfaceContext).getDefinition(id).value;
  return definition ? (
    <ComponentView key={getRefKey({ id, scope })} definition={definition} scope={scope} />
  ) : (
    <Skeleton />
  );
}

export function Children({ of, instance }: { of: unknown; instance: ComponentInstance }) {
  const occurrenceCounts = new Map<string, number>();
  return expandChildren(of, instance.scope, instance.surface).map((childRef) => {
    // The same child may be listed twice.
    const count = occurrenceCounts.get(getRefKey(childRef)) ?? 0;
    occurrenceCounts.set(getRefKey(childRef), count + 1);
    return <Node key={`${count} ${getRefKey(childRef)}`} {...childRef} />;
  });
}

function ComponentView({ definition, scope }: { definition: Definition; scope: string }) {
  const surface = useContext(SurfaceContext);
  const type = definition.component;
  const BuiltIn = getOwnProperty<View>(VIEWS, type);
  const instance = useMemo(
    () => new ComponentInstance(surface, definition, scope, !!BuiltIn),
    [surface, definition, scope, BuiltIn],
  );
  // Preact still renders the siblings of a component that threw, so check the budget before evaluating.
  assertWithinBudget(surface);
  const { props, failures, steps, errorMessage } = tryEvaluate(instance);
  useCost(surface, estimateCost(type, props) + steps);
  if (errorMessage) return <ErrorNotice>{`"${definition.id}" cannot be drawn. ${errorMessage}`}</ErrorNotice>;

  const View = BuiltIn ?? Custom;
  const weight = toNumber(props.weight);
  const styleProperties = BuiltIn
    ? STYLE_PROPERTIES.filter((key) => ["string", "number"].includes(typeof props[key]))
    : [];
  const needsGroupLabel = props.accessibility && !SELF_LABELLING_COMPONENTS.has(type);
  return (
    <div
      data-ui={BuiltIn ? type : "Custom"}
      data-weighted={weight > 0 ? "" : undefined}
      style={weight > 0 ? { "--atlas-ui-weight": weight } : undefined}
      {...Object.fromEntries(styleProperties.map((key) => [`data-${key.toLowerCase()}`, props[key]]))}
      {...(needsGroupLabel ? { role: "group", ...getAriaAttributes(props) } : {})}
    >
      <View props={props} failures={failures} instance={instance} />
      {instance.errorMessage.value && <ErrorNotice>{instance.errorMessage.value}</ErrorNotice>}
    </div>
  );
}

function tryEvaluate(instance: ComponentInstance) {
  try {
    const { props, failures, evaluation } = instance.evaluate();
    return { props, failures, steps: evaluation.stepCount };
  } catch (error) {
    const props: Record<string, unknown> = {};
    return { props, failures: [], steps: FAILED_EVALUATION_COST, errorMessage: getErrorMessage(error) };
  }
}
