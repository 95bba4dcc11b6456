import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ChangeSetting, ChatInfo, SettingsDetails } from "../../generated/payloads";
import { ErrorMessage, useAction } from "../../shared";
import type { Action } from "../../transport/RpcChannel";
import { BudgetPicker, describeBudget } from "./BudgetPicker";
import { ConnectForm } from "./ConnectForm";
import { SegmentedControl } from "./controls";
import { Page } from "./Page";

type SettingName = ChangeSetting["name"];

const OVERRIDDEN_MESSAGE = "This chat started with a value from code, which outranks the saved one.";

export function Settings() {
  return <Page kind="atlas-settings">{(details, info) => <Sections details={details} info={info} />}</Page>;
}

function describeModel({ isRemote }: SettingsDetails, { model }: ChatInfo): string {
  if (isRemote) return "This agent is remote and brings its own. These are for other agents.";
  return model ? `In use: ${model}. Switching keeps the history.` : "None is connected yet.";
}

function Sections({ details, info }: { details: SettingsDetails; info: ChatInfo }) {
  const { settings } = info;
  const { send, errorMessage: actionError } = useAction();
  const [changedSection, setChangedSection] = useState("");
  const sendSectionAction = (section: string, action: Action) => {
    setChangedSection(section);
    return send(action);
  };
  const createChangeHandler = (name: SettingName) => (value: unknown) =>
    sendSectionAction(name, { type: "change_setting", name, value });
  const renderRow = (name: string, title: string, hint: string, control: ComponentChildren) => (
    <section class="atlas-setting">
      <div>
        <h3>{title}</h3>
        <small>{hint}</small>
        {details.outranked.includes(name) && (
          <span class="atlas-chip" title={OVERRIDDEN_MESSAGE}>
            {name === "model" ? "Set by code or ATLAS_MODEL" : "Set in code"}
          </span>
        )}
      </div>
      <div>
        {control}
        <ErrorMessage text={changedSection === name ? actionError : ""} />
      </div>
    </section>
  );
  return (
    <>
      <ErrorMessage text={settings.problem} />
      {renderRow(
        "model",
        "Model and key",
        describeModel(details, info),
        <ConnectForm details={details} info={info}>
          {details.hasDemo && !info.isDemo && (
            <button
              type="button"
              class="atlas-button atlas-quiet"
              onClick={() => sendSectionAction("model", { type: "use_demo" })}
            >
              Use the demo
            </button>
          )}
        </ConnectForm>,
      )}
      {renderRow(
        "thinking",
        "Thinking",
        "For models that can be told.",
        <SegmentedControl
          label="Thinking"
          options={[
            [null, "Default"],
            ["low", "Low"],
            ["medium", "Medium"],
            ["high", "High"],
          ]}
          value={settings.thinking}
          onChange={createChangeHandler("thinking")}
        />,
      )}
      {renderRow(
        "budget",
        "Budget",
        describeBudget(settings.budget) +
          (details.isRemote ? " For a remote agent it is checked between runs." : ""),
        <BudgetPicker
          budget={settings.budget}
          presets={details.presets}
          unpricedModel={details.isUnpriced ? info.model : null}
          onChange={createChangeHandler("budget")}
        />,
      )}
      {renderRow(
        "theme",
        "Theme",
        "",
        <SegmentedControl
          label="Theme"
          options={[
            ["host", "Follow the host"],
            ["light", "Light"],
            ["dark", "Dark"],
          ]}
          value={settings.theme}
          onChange={createChangeHandler("theme")}
        />,
      )}
      {renderRow(
        "tool_synthesis",
        "Tool synthesis",
        "The agent may propose new tools. You approve each one.",
        <SegmentedControl
          label="Tool synthesis"
          options={[
            [false, "Off"],
            [true, "On"],
          ]}
          value={settings.toolSynthesis}
          onChange={createChangeHandler("tool_synthesis")}
        />,
      )}
      {details.remembered.length > 0 &&
        renderRow(
          "keys",
          "Remembered keys",
          "Encrypted on this machine.",
          <ul class="atlas-remembered" aria-label="Remembered keys">
            {details.remembered.map((server) => (
              <li key={`${server.provider} ${server.address}`}>
                <span>
                  {server.provider} <small>{server.address}</small>
                </span>
                <button
                  type="button"
                  class="atlas-button"
                  onClick={() => sendSectionAction("keys", { type: "forget_key", server })}
                >
                  Forget
                </button>
              </li>
            ))}
          </ul>,
        )}
      <footer>
        <small>Changes apply to this chat at once, and are saved for new chats.</small>
      </footer>
    </>
  );
}
