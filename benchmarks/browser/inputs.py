"""Seeded Markdown for the workloads. Replies and histories end in `SENTINEL`, which the probe detects."""

from collections.abc import Callable
from random import Random

from .feed import SENTINEL

_WORDS = """the a model data kernel stream value result frame table column request agent tool call
returns reads every token and then with from into because small large quickly notebook"""
WORDS = _WORDS.split()
TOKEN_LENGTH = 4
_TABLE_HEAD = "| name | count | note |\n|---|---|---|\n"


def generate_prose(rng: Random, word_count: int) -> str:
    return " ".join(rng.choices(WORDS, k=word_count)).capitalize()


def generate_paragraph(rng: Random) -> str:
    return (
        f"{generate_prose(rng, 30)} **{generate_prose(rng, 2)}** and `{rng.choice(WORDS)}()`. "
        f"{generate_prose(rng, 30)}."
    )


def generate_bullets(rng: Random, line_count: int) -> str:
    return "\n".join(f"- {generate_prose(rng, 7)}" for _ in range(line_count))


def generate_table(rng: Random, line_count: int) -> str:
    rows = (
        f"| {generate_prose(rng, 1)} | {rng.randrange(999)} | {generate_prose(rng, 3)} |"
        for _ in range(line_count)
    )
    return _TABLE_HEAD + "\n".join(rows)


def generate_code(rng: Random, line_count: int) -> str:
    body = "".join(
        f"    x{i} = sum(r[{i}] for r in rows) * {rng.randrange(99)}\n" for i in range(line_count - 2)
    )
    return f"```python\ndef step(rows):\n{body}    return x0\n```"


def generate_nested_list(rng: Random, line_count: int) -> str:
    """Return a numbered list with nested bullet lists."""
    items = []
    for number in range(1, line_count // 4 + 1):
        marker = f"{number}. "
        inner = (" " * len(marker) + line for line in generate_bullets(rng, 3).splitlines())
        items += [f"{marker}**{generate_prose(rng, 2)}** {generate_prose(rng, 5)}", *inner]
    return "\n".join(items)


def generate_quote(rng: Random, line_count: int) -> str:
    return "\n".join(">" if line % 4 == 3 else f"> {generate_prose(rng, 10)}" for line in range(line_count))


LONG_BLOCKS: dict[str, Callable[[Random, int], str]] = {
    "code": generate_code,
    "table": generate_table,
    "list": generate_nested_list,
    "quote": generate_quote,
}


def generate_blocks(rng: Random) -> list[str]:
    return [generate_paragraph(rng), generate_bullets(rng, 4), generate_table(rng, 3), generate_code(rng, 6)]


def split_into_tokens(text: str) -> list[str]:
    return [
        *(text[offset : offset + TOKEN_LENGTH] for offset in range(0, len(text), TOKEN_LENGTH)),
        f" {SENTINEL}",
    ]


def generate_reply(rng: Random, token_count: int) -> list[str]:
    """Return tokens of mixed Markdown. Headings give the progress in percent, for peers that time out."""
    text, size = "", max(token_count - 1, 0) * TOKEN_LENGTH
    while size:
        section = "\n\n".join([f"## Part {100 * len(text) // size}pct", *generate_blocks(rng), ""])
        if len(text + section) > size:
            break
        text += section
    return split_into_tokens((text + generate_prose(rng, 400))[:size])


def generate_history(rng: Random, message_count: int) -> list[dict[str, str]]:
    """Return short prompts and replies. Each reply is a paragraph plus a list, a table or code."""
    messages = []
    for turn in range(message_count // 2):
        first_block, *other_blocks = generate_blocks(rng)
        messages.append({"role": "user", "content": generate_prose(rng, 12) + "?"})
        messages.append({"role": "assistant", "content": f"{first_block}\n\n{other_blocks[turn % 3]}"})
    if messages:
        messages[-1]["content"] += f"\n\n{SENTINEL}"
    return messages
