import type { Token } from "marked";
import { createBlockNodes } from "./blocks";
import { type FinalRanges, finalizeBlocks, mayHaveLazyLine } from "./finalize";
import { InlineRenderer } from "./InlineRenderer";
import { lexBlocks } from "./lexersOnDemand";
import { clearChildren, hasMatchingChildren, patchChildren } from "./patch";
import { SectionGrouper } from "./SectionGrouper";

/** Such a partial line may become a bullet, an underline or a fence, so rendering it would flicker. */
const ONLY_MARKERS = /^[\s>|:=*`~#-]*$/;

/** Renders streamed Markdown into an empty element, reparsing only the part that can still change. */
export class MarkdownStream {
  private readonly inline = new InlineRenderer();
  private readonly sections = new SectionGrouper();
  /** The complete lines that are not finalised. */
  private openSource = "";
  private partialLine = "";
  private afterCarriageReturn = false;
  private fullText = "";
  private hasSplitContainer = false;

  constructor(private readonly root: Element) {}

  append(delta: string, finished: boolean): void {
    const text = this.normalizeNewlines(delta);
    this.fullText += text;
    const splitIndex = finished ? text.length : text.lastIndexOf("\n") + 1;
    if (splitIndex || finished) {
      this.renderCompleteLines(this.openSource + this.partialLine + text.slice(0, splitIndex), finished);
      this.partialLine = "";
    }
    this.partialLine += text.slice(splitIndex);
    if (!ONLY_MARKERS.test(this.partialLine))
      this.renderTokens(lexBlocks(this.openSource + this.partialLine).tokens);
    if (finished && this.hasSplitContainer && mayHaveLazyLine(this.fullText)) this.rerenderIfMisparsed();
  }

  private renderCompleteLines(source: string, finished: boolean): void {
    const { tokens, links } = lexBlocks(source);
    const finalized = finished ? undefined : finalizeBlocks(source, tokens);
    this.inline.defineLinks(links);
    this.renderTokens(tokens, finalized?.finalRanges);
    this.openSource = finalized?.open ?? source;
    if (finalized?.splitsContainer) this.hasSplitContainer = true;
  }

  private rerenderIfMisparsed(): void {
    const blocks = createBlockNodes(lexBlocks(this.fullText).tokens, { inline: this.inline });
    if (hasMatchingChildren(this.root, new SectionGrouper().groupBlocks(blocks))) return;
    clearChildren(this.root);
    new MarkdownStream(this.root).append(this.fullText, true);
  }

  private renderTokens(tokens: Token[], finalRanges?: FinalRanges): void {
    patchChildren(
      this.root,
      this.sections.groupBlocks(createBlockNodes(tokens, { inline: this.inline, finalRanges })),
    );
  }

  private normalizeNewlines(delta: string): string {
    const text = this.afterCarriageReturn ? delta.replace(/^\n/, "") : delta;
    if (delta) this.afterCarriageReturn = delta.endsWith("\r");
    return text.replace(/\r\n?/g, "\n");
  }
}
