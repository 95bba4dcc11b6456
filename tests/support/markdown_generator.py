"""Random valid and malformed Markdown, with blocks long enough to be partly finalized while streaming."""

import random

INLINE = [
    *["plain words", "**bold**", "*em* and _em_", "`a | b`", "~~gone~~", "$x^2$", "$5 and $6", r"\(a_1\)"],
    *["[late]", "[text][late]", "[link](https://example.com/a)", "![pic](https://example.com/p.png)"],
    *["<b>tag</b>", "List<String>", "&amp;", "😀", "**open", "a<br>b", "www.example.com"],
]
LINES = [
    *["", "", "---", "===", "-", "```", "~~~", "$$", r"\[", r"\]", "| a | b |", "|---|---|", "<div>"],
    *["\ttab", "    indented", "> quote", "- item", "  - nested", "2. two", "# title", "  ", "[x] box"],
    "[late]: https://example.com/l",
]
MARKERS = ["- ", "* ", "1. ", "7) "]


class MarkdownGenerator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.choose = self.random.choice

    def generate_document(self):
        return ["text", ""] * self.choose([0, 0, 21, 45]) + self.generate_blocks(5)

    def generate_long_container(self):
        """Mostly paragraphs, inside up to three quotes and list items."""
        lines = []
        for _ in range(self.choose([1, 1, 2, 3])):
            leading_lines = []
            for _ in range(self.choose([1, 3, 8])):
                leading_lines += self.choose(
                    [[self.generate_inline(), ""]] * 2 + [self.generate_blocks(1, depth=1)]
                )
            lines = self.choose([self.wrap_in_quote, self.wrap_in_list_item])(
                leading_lines + lines + self.generate_blocks(self.choose([0, 1]), 1)
            )
        if self.choose([True, False, False]):
            lines[self.random.randrange(len(lines))] = self.choose(["no marker", *LINES])
        return lines + self.generate_blocks(1)

    def split_into_chunks(self, lines):
        text = self.choose(["\n", "\n", "\r\n"]).join(lines)
        max_chunk_length = self.choose([3, 30, 300]) + len(text) // 100
        chunks = []
        while text:
            size = self.random.randint(1, max_chunk_length)
            chunks.append(text[:size])
            text = text[size:]
        return chunks

    def generate_inline(self):
        return " ".join(self.random.choices(INLINE, k=self.random.randint(1, 3)))

    def choose_size(self, large_size):
        return self.choose([1, 2, 3, large_size])

    def generate_blocks(self, count, depth=0):
        lines = []
        for _ in range(count):
            lines += self.generate_block(depth) + [""] * self.choose([0, 1, 1, 2])
        return lines

    def generate_block(self, depth):
        choose = self.choose
        match self.random.randrange(10 if depth < 2 else 7):
            case 0:
                return [self.generate_inline() for _ in range(self.choose_size(choose([4] * 9 + [160])))]
            case 1:
                return choose(
                    [[f"## {self.generate_inline()}"], [self.generate_inline(), choose(["===", "---"])]]
                )
            case 2:
                fence = choose(["````", "~~~~"])
                return [
                    fence + choose(["", "python"]),
                    *self.random.choices(LINES, k=self.choose_size(90)),
                    fence,
                ]
            case 3:
                rows = [f"| {self.generate_inline()} | {row} |" for row in range(self.choose_size(125))]
                return ["| a | b |", "|:--|--:|", *rows]
            case 4:
                return ["$$", "a", choose(["", "=", "- b"]), "c", choose(["$$", "$$ then"])]
            case 5 | 6:
                return self.random.choices(LINES, k=3)
            case 7:
                return self.wrap_in_quote(self.generate_blocks(choose([2, 2, 6]), depth + 1))
            case _:
                return self.generate_list(depth)

    def wrap_in_quote(self, lines):
        marker = self.choose(["> ", "> ", ">", " > "])
        return [marker + line for line in lines]

    def wrap_in_list_item(self, lines, marker=None):
        marker = marker or self.choose(MARKERS)
        first, *rest = lines or [""]
        indent = self.choose(["", "", "", " "])
        continuation_indent = indent + " " * len(marker)
        return [
            indent + marker + first,
            *(
                continuation_indent + line if line else self.choose(["", continuation_indent])
                for line in rest
            ),
        ]

    def generate_list(self, depth):
        marker, lines = self.choose(MARKERS), []
        for _ in range(self.choose_size(12)):
            first = [self.choose(["", "", "[x] "]) + self.generate_inline()] * self.choose([0, 1, 1, 1])
            lines += self.wrap_in_list_item(
                first + self.generate_blocks(self.choose([0] * 9 + [1, 1, 5]), depth + 1), marker
            )
        return lines
