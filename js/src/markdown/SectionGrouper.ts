import type { VirtualElement } from "./patch";

const BLOCKS_PER_SECTION = 24;

/** Groups the later blocks of a long text into sections, so layout skips a few sections, not every block. */
export class SectionGrouper {
  private finalBlockCount = 0;

  /** `blocks` are the blocks after those already finalised. */
  groupBlocks(blocks: VirtualElement[]): VirtualElement[] {
    const vnodes: VirtualElement[] = [];
    // A partly finalised section stays in the DOM even when `blocks` is empty.
    const isPartlyFinal = this.finalBlockCount % BLOCKS_PER_SECTION > 0;
    for (let start = 0; start < blocks.length || (start === 0 && isPartlyFinal);) {
      const position = this.finalBlockCount + start;
      const end = start + BLOCKS_PER_SECTION - (position % BLOCKS_PER_SECTION);
      const content = blocks.slice(start, end);
      const section: VirtualElement = {
        tag: "div",
        attributes: { class: "atlas-section" },
        isFinal: blocks[end - 1]?.isFinal,
      };
      vnodes.push(...(position < BLOCKS_PER_SECTION ? content : [{ ...section, content }]));
      start = end;
    }
    this.finalBlockCount += blocks.filter((block) => block.isFinal).length;
    return vnodes;
  }
}
