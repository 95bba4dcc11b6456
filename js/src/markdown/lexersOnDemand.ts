// Building marked's rules takes a third of the main script's startup time, and an empty chat needs none.
// esbuild defers evaluating a module that is only imported with `require` until the first call.
import type * as lexers from "./lexers";

declare const require: (path: "./lexers") => typeof lexers;

export const lexBlocks: typeof lexers.lexBlocks = (source) => require("./lexers").lexBlocks(source);
export const lexInline: typeof lexers.lexInline = (source, links) =>
  require("./lexers").lexInline(source, links);
