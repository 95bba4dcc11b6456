import { useState } from "preact/hooks";
import { getAriaAttributes } from "../aria";
import type { ComponentInstance } from "../ComponentInstance";
import type { CheckFailure } from "../types";
import { useUniqueId } from "../useUniqueId";

interface FieldProps {
  props: { accessibility?: unknown };
  failures: CheckFailure[];
  instance: ComponentInstance;
}

/** Common state of input components. Validation errors appear only after the user edits the field. */
export function useField({ props, failures, instance }: FieldProps) {
  const [touched, setTouched] = useState(false);
  const id = useUniqueId();
  const disabled = !instance.editable;
  const failure = disabled
    ? undefined
    : failures.find(({ isEvaluationError }) => isEvaluationError || touched);
  return {
    id,
    control: {
      ...getAriaAttributes(props),
      disabled,
      "aria-invalid": failure ? true : undefined,
      "aria-describedby": failure ? `${id}-error` : undefined,
    },
    error: failure && (
      <div class="atlas-ui-error" id={`${id}-error`} role="alert">
        {failure.message}
      </div>
    ),
    write(value: unknown) {
      setTouched(true);
      instance.writeValue(value);
    },
  };
}
