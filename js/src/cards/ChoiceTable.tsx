import { Check } from "lucide";
import { Icon } from "../components/Icon";
import type { InterruptRequested } from "../generated/payloads";
import type { CallView } from "../store/items";
import { DecisionBar, useDecision } from "./Decision";

export function ChoiceTable({ interrupt, view }: { interrupt: InterruptRequested; view: CallView }) {
  const sender = useDecision();
  const { toolCallId, options, labels } = interrupt;
  const isOpen = view.status === "waiting";
  const columns = [...new Set(options.flatMap(({ details }) => Object.keys(details)))];
  return (
    <>
      <div class="atlas-sideways">
        <table class="atlas-table atlas-choices">
          <thead>
            <tr>
              <th>Option</th>
              {columns.map((column) => (
                <th key={column}>{column}</th>
              ))}
              <td />
            </tr>
          </thead>
          <tbody>
            {options.map(({ id, title, badge, details }) => {
              const isSelected = view.decision?.optionId === id;
              return (
                <tr key={id} class={isSelected ? "atlas-chosen" : ""}>
                  <th scope="row">
                    {title} {badge && <span class="atlas-chip">{badge}</span>}
                  </th>
                  {columns.map((column) => (
                    <td key={column} data-column={column}>
                      {Object.hasOwn(details, column) ? details[column] : "–"}
                    </td>
                  ))}
                  <td>
                    {isOpen && (
                      <button
                        type="button"
                        class="atlas-button"
                        aria-label={`${labels[0]} ${title}`}
                        disabled={sender.isBlocked}
                        onClick={sender.createClickHandler({ type: "select", toolCallId, optionId: id })}
                      >
                        {labels[0]}
                      </button>
                    )}
                    {isSelected && (
                      <span class="atlas-status">
                        <Icon icon={Check} size={14} />
                        Chosen
                      </span>
                    )}
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      {interrupt.note && <p class="atlas-aside">{interrupt.note}</p>}
      {isOpen && <DecisionBar interrupt={interrupt} sender={sender} />}
    </>
  );
}
