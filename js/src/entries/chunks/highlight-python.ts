// Most code in a notebook is Python, and this chunk is a sixth of the size of the full highlighter.
import hljs from "highlight.js/lib/core";
import python from "highlight.js/lib/languages/python";

export { highlightCode } from "../../markdown/highlight";

hljs.registerLanguage("python", python);
