import "./support/fakeDom";
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { decodeEntities } from "../../src/markdown/decodeEntities";
import { finalizeBlocks, mayHaveLazyLine } from "../../src/markdown/finalize";
import { readMathBlock, replaceMath } from "../../src/markdown/findMath";
import { lexBlocks } from "../../src/markdown/lexers";
import { MarkdownStream } from "../../src/markdown/MarkdownStream";
import { parseHttpUrl, parseSafeUrl } from "../../src/markdown/urls";
import { FakeNode } from "./support/fakeDom";
import { createRandom } from "./support/random";

function renderChunks(chunks: string[], isFinished = true): string {
  const root = new FakeNode("div");
  const stream = new MarkdownStream(root as unknown as Element);
  for (const [index, chunk] of chunks.entries())
    stream.append(chunk, isFinished && index === chunks.length - 1);
  return root.serializeChildren();
}

function assertChunkingInvariant(source: string, seed: number, maxChunkLength: number): void {
  const getRandomInteger = createRandom(seed);
  const chunks: string[] = [];
  for (let start = 0; start < source.length;) {
    const end = start + 1 + getRandomInteger(maxChunkLength);
    chunks.push(source.slice(start, end));
    start = end;
  }
  assert.equal(renderChunks([...chunks, ""]), renderChunks([source]), `chunks=${JSON.stringify(chunks)}`);
}

const createLines = (count: number, createLine: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${createLine(index)}\n`).join("");

const LINK_HTML =
  '<a href="https://a.example/" rel="noopener noreferrer" target="_blank" title="https://a.example/">a</a>';

describe("MarkdownStream", () => {
  for (const [name, source, expected] of [
    ["a heading and emphasis", "# A\n\n**b** *c*", "<h1>A</h1><p><strong>b</strong> <em>c</em></p>"],
    ["a setext heading", "A\n---\nb", "<h2>A</h2><p>b</p>"],
    ["a list's start number", "3. a\n4. b", '<ol start="3"><li><p>a</p></li><li><p>b</p></li></ol>'],
    ["CRLF as one line break", "a\r\nb", "<p>a<br></br>b</p>"],
    ["HTML as text", "<script>a</script>", "<p>&lt;script>a&lt;/script></p>"],
    ["single tildes as text", "~a~ ~~b~~", "<p>~a~ <del>b</del></p>"],
    [
      "a link defined after its use",
      "[a]\n\nb\n\n# c\n\n[a]: https://a.example",
      `<p>${LINK_HTML}</p><p>b</p><h1>c</h1>`,
    ],
    ["a javascript: link as text", "[a](javascript:void(0))", "<p>a</p>"],
    ["a definition without a URL as text", "[Note]: important", "<p>[Note]: important</p>"],
    ["TeX without emphasis", "$a*b*c^2$", '<p><span class="atlas-math">$a*b*c^2$</span></p>'],
    ["entities, except in code", "&amp; `&amp;`", "<p>& <code>&amp;</code></p>"],
  ]) {
    test(`renders ${name}, whole and per character`, () => {
      assert.equal(renderChunks([source]), expected);
      assert.equal(renderChunks([...source, ""]), expected);
    });
  }

  test("renders a partial line unless it has only markers", () => {
    assert.equal(renderChunks(["a\n", "--"], false), "<p>a</p>");
    assert.equal(renderChunks(["a\n", "- b"], false), "<p>a</p><ul><li><p>b</p></li></ul>");
  });

  for (const [name, source] of Object.entries({
    "60 paragraphs": createLines(60, (index) => `p${index}\n`),
    "a nested list": createLines(14, (index) => `- item ${index}\n  - child`),
    "90 lines of code": `\`\`\`py\n${createLines(90, (index) => `x${index}`)}\`\`\`\nend`,
    "a table of 90 rows": `|a|b|\n|-|-:|\n${createLines(90, (index) => `|${index}|x|`)}\nend`,
    "a quote with a lazy line": `${createLines(8, (index) => `> q${index}\n>`)}> last\nlazy\n\nend`,
    "a math block with a blank line": "a\n$$\nx^2\n\n- y\n$$ b\n\nc",
  })) {
    test(`renders ${name} identically for random chunkings`, () => {
      for (let seed = 1; seed <= 3; seed++) assertChunkingInvariant(source, seed, 20 * seed);
    });
  }

  test("renders random documents identically for random chunkings", () => {
    const lines = [
      "",
      "",
      "text",
      "# h",
      "- a",
      "  - b",
      "1. c",
      "> q",
      "```",
      "---",
      "|a|b|\n|-|-|",
      "$$",
      "    d",
    ];
    for (let seed = 1; seed <= 150; seed++) {
      const getRandomInteger = createRandom(seed);
      assertChunkingInvariant(
        createLines(12, () => lines[getRandomInteger(lines.length)]),
        seed,
        12,
      );
    }
  });
});

describe("finalizeBlocks", () => {
  for (const [name, source, expected] of [
    ["the last block", "# a\n\nb\n\nc\n", "c\n"],
    ["a paragraph directly before the last block", "# a\n\nb\n- c\n", "b\n- c\n"],
    ["a list of 7 items", "- a\n".repeat(7), "- a\n".repeat(7)],
    ["the first and last of 8 items", createLines(8, (index) => `- ${index}`), "- 0\n- 7\n"],
    ["the fence and the last group of code lines", `\`\`\`\n${createLines(42, String)}`, "```\n40\n41\n"],
  ]) {
    test(`keeps ${name} open`, () =>
      assert.equal(finalizeBlocks(source, lexBlocks(source).tokens).open, expected));
  }

  test("mayHaveLazyLine detects a missing marker or indent", () => {
    const sources = ["> a\nb", "- a\nb", "> a\n> b", "- a\n  b", "> a\n\nb"];
    assert.deepEqual(sources.map(mayHaveLazyLine), [true, true, false, false, false]);
  });
});

describe("math detection", () => {
  const markFormulas = (text: string) =>
    replaceMath(text, ({ tex, display }) => `${display ? "display" : "inline"}<${tex}>`);

  for (const [source, expected] of [
    ["$x$ and $$y^2$$", "inline<x> and display<y^2>"],
    ["\\(a\\) and \\[b=c\\]", "inline<a> and display<b=c>"],
    ["the $n$th", "the inline<n>th"],
    ["costs $5, where $x=1$", "costs $5, where inline<x=1>"],
  ]) {
    test(`finds the formulas in ${source}`, () => assert.equal(markFormulas(source), expected));
  }

  for (const source of [
    "$5 to $10",
    "$5-$10",
    "$$ or $$$",
    "$HOME/$USER",
    "\\[1\\]",
    "`$x$`",
    "\\$x$",
    "https://a.example/$x$",
  ]) {
    test(`finds no formula in ${source}`, () => assert.equal(markFormulas(source), source));
  }

  test("readMathBlock stops at the end of the closing line", () => {
    assert.deepEqual(readMathBlock("$$\nx\n$$ after\nnext"), {
      type: "math",
      raw: "$$\nx\n$$ after",
      formula: { source: "$$\nx\n$$", tex: "\nx\n", display: true },
      text: "after",
    });
  });

  test("readMathBlock returns no TeX for an unclosed block", () => {
    assert.deepEqual(readMathBlock("$$\nx")?.formula, { source: "$$\nx", tex: undefined, display: true });
  });

  test("readMathBlock ignores a price rating", () => assert.equal(readMathBlock("$$ moderate\n"), undefined));
});

describe("decodeEntities", () => {
  for (const [name, source, expected] of [
    ["decodes each entity once", "&lt; &amp;lt;", "< &lt;"],
    ["decodes a surrogate pair", "&#x1F600;", "😀"],
    ["keeps an unknown name that has a known prefix", "&notes;", "&notes;"],
  ]) {
    test(name, () => assert.equal(decodeEntities(source), expected));
  }
});

describe("URLs", () => {
  test("parseSafeUrl normalizes http, https and mailto URLs", () => {
    assert.deepEqual(
      ["HTTP://A.example", "https://a.example/b c", "mailto:a@b.example"].map(
        (href) => parseSafeUrl(href)?.href,
      ),
      ["http://a.example/", "https://a.example/b%20c", "mailto:a@b.example"],
    );
  });

  test("parseSafeUrl rejects other schemes, relative URLs and invalid URLs", () => {
    for (const href of [
      "javascript:void(0)//https://",
      "data:,a",
      "/api",
      "//a.example",
      "http:a",
      "https://",
    ])
      assert.equal(parseSafeUrl(href), undefined, href);
  });

  test("parseHttpUrl rejects mailto URLs", () => {
    assert.equal(parseHttpUrl("mailto:a@b.example"), undefined);
    assert.equal(parseHttpUrl("https://a.example")?.host, "a.example");
  });
});
