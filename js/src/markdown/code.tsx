import { Check, Copy } from "lucide";
import type { Tokens } from "marked";
import { render } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "../components/Icon";
import type { RenderContext } from "./blocks";
import { renderCodeLines } from "./codeLines";
import { markFinal, splitIntoGroups } from "./finalize";
import type { KeyedContent, VirtualElement } from "./patch";

const COPY_FEEDBACK_MS = 1500;

export function createCodeNode(token: Tokens.Code, { finalRanges }: RenderContext): VirtualElement {
  const language = /^[\w+#.-]{0,24}/.exec(token.lang ?? "")?.[0] ?? "";
  const groups = splitIntoGroups(token.text.replace(/\n$/, "").split("\n")).map(
    (lines, index, lineGroups) => {
      const text = lines.join("\n") + (index < lineGroups.length - 1 ? "\n" : "");
      const renderInto = (element: HTMLElement) => renderCodeLines(element, text, language);
      return { tag: "span", content: { key: `${language} ${text}`, renderInto } satisfies KeyedContent };
    },
  );
  const header: KeyedContent = {
    key: language,
    renderInto: (element: HTMLElement) => render(<Header language={language} />, element),
  };
  return {
    tag: "div",
    attributes: { class: "atlas-code" },
    content: [
      { tag: "div", attributes: { class: "atlas-code-header" }, content: header },
      {
        tag: "pre",
        attributes: { tabindex: "0" },
        content: [{ tag: "code", content: markFinal(groups, finalRanges?.get(token)) }],
      },
    ],
  };
}

function Header({ language }: { language: string }) {
  const [copied, setCopied] = useState(false);
  const copyCode = async (button: Element) => {
    await navigator.clipboard.writeText(
      button.closest(".atlas-code")?.querySelector("code")?.textContent ?? "",
    );
    setCopied(true);
    setTimeout(() => setCopied(false), COPY_FEEDBACK_MS);
  };
  return (
    <>
      <span>{language || "text"}</span>
      <button
        type="button"
        class="atlas-button atlas-quiet"
        onClick={(event) => copyCode(event.currentTarget)}
      >
        <Icon icon={copied ? Check : Copy} size={14} />
        {copied ? "Copied" : "Copy"}
      </button>
    </>
  );
}
