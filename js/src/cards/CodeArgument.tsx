import { focusOnMount } from "../chat/focus";
import { Markdown } from "../markdown/Markdown";
import { escapeInvisibleCharacters } from "./ArgumentFields";
import { Disclosure } from "./Disclosure";

// Stricter than the pattern for prose, which allows joiners and variation selectors.
const INVISIBLE = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** `originalCode` is the model's argument. It differs from `code` if the user edited it. */
export function CodeListing({ code, originalCode }: { code: string; originalCode: string }) {
  return (
    <>
      <HighlightedCode code={code} />
      {originalCode !== code && (
        <Disclosure label="Before your edit">
          <HighlightedCode code={originalCode} />
        </Disclosure>
      )}
    </>
  );
}

export function CodeEditor({ code, onEdit }: { code: string; onEdit(code: string): void }) {
  return (
    <div class="atlas-source">
      <textarea
        ref={focusOnMount}
        class="atlas-input atlas-exact"
        aria-label="Code"
        spellcheck={false}
        autocapitalize="off"
        value={code}
        onInput={({ currentTarget }) => onEdit(currentTarget.value)}
      />
    </div>
  );
}

function HighlightedCode({ code }: { code: string }) {
  const maxBacktickCount = (code.match(/`+/g) ?? []).reduce(
    (maximum, run) => Math.max(maximum, run.length),
    2,
  );
  const fence = "`".repeat(maxBacktickCount + 1);
  return (
    <div class="atlas-source">
      <Markdown text={`${fence}python\n${escapeInvisibleCharacters(code, INVISIBLE)}\n${fence}`} />
    </div>
  );
}
