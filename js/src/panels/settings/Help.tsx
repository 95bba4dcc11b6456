import type { ChatInfo, SettingsDetails, ToolRow } from "../../generated/payloads";
import { describeBudget } from "./BudgetPicker";
import { Page } from "./Page";
import { Tour } from "./Tour";

const KEY_SOURCE_DESCRIPTIONS: Record<SettingsDetails["keySource"], string> = {
  code: "Given in code, and held in the kernel's memory. If it is written in a cell, the notebook has it too.",
  kernel: "Held in this kernel's memory until it stops.",
  environment: "Read from an environment variable.",
  missing: "None yet.",
  none: "None is in use.",
};
const APPROVAL_LABELS: Record<ToolRow["asks"], string> = {
  always: "Always ask",
  sometimes: "Ask for some arguments",
  never: "Run without asking",
};

export function Help() {
  return (
    <Page kind="atlas-help">
      {(details, info) => (
        <>
          <h3>About Atlas</h3>
          <p>
            Atlas puts a live AI agent in a notebook cell. You can watch it work, steer it, script it from
            Python and keep what it did. The agent and its tools run in your kernel.
          </p>
          <Tour />
          <h3>Security in this chat</h3>
          <table>
            <tbody>
              {getSecurityRows(details, info).map(([name, lines]) => (
                <tr key={name}>
                  <th scope="row">{name}</th>
                  <td>
                    {lines.filter(Boolean).map((line) => (
                      <div key={line}>{line}</div>
                    ))}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </>
      )}
    </Page>
  );
}

function getSecurityRows(details: SettingsDetails, { model, settings }: ChatInfo): [string, string[]][] {
  const approvalLines = Object.entries(APPROVAL_LABELS).map(([asks, title]) => {
    const names = details.tools.filter((tool) => tool.asks === asks).map((tool) => tool.name);
    return names.length ? `${title}: ${names.join(", ")}.` : "";
  });
  const destination = details.server
    ? `Messages and tool results go to ${details.server}.`
    : "It is code in this kernel.";
  return [
    ["Model", model ? [model, destination] : ["None is connected, so nothing is sent."]],
    [
      "Key",
      [
        KEY_SOURCE_DESCRIPTIONS[details.keySource],
        details.isKeyRemembered ? "A key for this server is on disk, encrypted under your passphrase." : "",
        "Atlas puts no key in an output, a replay or a log. Other code in this kernel can read it.",
      ],
    ],
    [
      "Tools",
      details.tools.length
        ? [...approvalLines, "Tools run with your permissions, in no sandbox."]
        : ["None."],
    ],
    ["Budget", [describeBudget(settings.budget)]],
    [
      "Records",
      [
        details.records
          ? "On: what the chat shows is saved in the notebook's outputs."
          : "Off: no transcript is written to the notebook's outputs.",
        details.libraryName === null
          ? ""
          : `Every turn is stored in the library as “${details.libraryName}”.`,
        `The library and the settings are in ${details.home}, unencrypted.`,
      ],
    ],
    [
      "Tool synthesis",
      [
        settings.toolSynthesis
          ? "On: the agent may propose tools, and you approve each one."
          : "Off: the agent cannot propose tools.",
      ],
    ],
    [
      "Replies",
      [
        "What a model or a tool writes cannot run script, and loads nothing from the network until you click.",
      ],
    ],
  ];
}
