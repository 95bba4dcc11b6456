import { useEffect, useRef, useState } from "preact/hooks";
import { encodeJson, importSource, parseJson } from "../../shared";
import type { ComponentInstance } from "../ComponentInstance";
import { ErrorNotice } from "../Notices";
import { getErrorMessage, getOwnProperty, isRecord } from "../values";

interface RenderContext {
  emit(name: string, context?: unknown): void;
  disabled: boolean;
}

/** May return a cleanup function, which runs before the next render and on unmount. */
type RenderFunction = (element: HTMLElement, props: unknown, context: RenderContext) => unknown;

const modules = new Map<string, Promise<{ default: RenderFunction }>>();

function loadModule(source: string): Promise<{ default: RenderFunction }> {
  const module = modules.get(source) ?? importSource(source);
  modules.set(source, module);
  return module;
}

/** A custom component. Its source comes from the `modules` that Python lists, never from a message. */
export function Custom({ props, instance }: { props: Record<string, unknown>; instance: ComponentInstance }) {
  const host = useRef<HTMLFieldSetElement>(null);
  const [errorMessage, setErrorMessage] = useState<string>();
  const type = instance.definition.component;
  const source = getOwnProperty<string>(instance.surface.card.modules.value, type);
  const { id: _id, component: _type, weight: _weight, accessibility: _accessibility, ...customProps } = props;
  // Serialised so that equal properties cause no re-render and the module receives a deep copy.
  const json = encodeJson(customProps);
  const disabled = instance.locked;

  useEffect(() => {
    if (source === undefined) return;
    let isCurrent = true;
    const element = document.createElement("div");
    const emit: RenderContext["emit"] = (name, context) =>
      instance.sendAction(String(name), isRecord(context) ? context : {});
    const renderPromise = loadModule(source).then((module) => {
      if (!isCurrent) return;
      host.current?.replaceChildren(element);
      return module.default(element, parseJson(json), { emit, disabled });
    });
    const showError = (error: unknown) => setErrorMessage(`${type} failed: ${getErrorMessage(error)}`);
    renderPromise.then(() => isCurrent && setErrorMessage(undefined), showError);
    return () => {
      isCurrent = false;
      renderPromise
        .then(
          (cleanUp) => typeof cleanUp === "function" && cleanUp(),
          () => {},
        )
        .catch(showError);
    };
  }, [source, json, disabled, instance, type]);

  if (source === undefined)
    return <ErrorNotice>{`"${type.slice(0, 60)}" is not a known component.`}</ErrorNotice>;
  return (
    <>
      <fieldset ref={host} disabled={disabled} hidden={!!errorMessage} />
      {errorMessage && <ErrorNotice>{errorMessage}</ErrorNotice>}
    </>
  );
}
