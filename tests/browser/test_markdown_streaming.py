import pytest
from playwright.sync_api import expect
from support.markdown_generator import MarkdownGenerator

# Attributes may be set in any order, so compare nodes rather than their HTML.
DIFFERENCE = """(pieces) => {
  const whole = show(pieces.join("")).cloneNode(true);
  const streamed = streamAll(pieces);
  return streamed.isEqualNode(whole) ? null : [streamed.innerHTML, whole.innerHTML];
}"""


@pytest.fixture
def page(page, harness_url):
    page.goto(harness_url("markdown", "highlight", "highlight-python", "math"))
    return page


def test_any_chunking_matches_a_single_render(page):
    for seed in range(75):
        generator = MarkdownGenerator(seed)
        for lines in (generator.generate_document(), generator.generate_long_container()):
            assert page.evaluate(DIFFERENCE, generator.split_into_chunks(lines)) is None, f"seed {seed}"


@pytest.mark.parametrize(
    "text",
    [
        "- a\n- b\n\n- c\n\n  more\n\nafter",
        "Title\n=====\n\nSecond\n---\ntext",
        "See [the docs] and **[more][the docs]**.\n\nOther.\n\n[the docs]: https://example.com",
        "[a]\n\n" * 30 + "[a]: https://example.com\n\n",
        "one\r\ntwo\r\n\r\n- three\r\n",
        "1. run\n   ```sh\n   ls\n\n   - no item\n   ```\n2. done",
        "Sum:\n$$\na\n\n+ b\n$$\nafter",
        "7) a\n\n   `b | c`\n\n   | d |\n     - e\nunindented\n=\n",
        "#\n#tag\n\n-\n-1\n\n```\n```x\n```",
    ],
)
def test_one_character_at_a_time_matches_a_single_render(page, text):
    assert page.evaluate(DIFFERENCE, list(text)) is None


@pytest.mark.parametrize("language", ["python", "pycon", "js"])
def test_streamed_code_highlighting_matches_a_single_render(page, language):
    """The Python highlighter is still loading when the rest of the language name follows `py`."""
    code = [">>> if a: b = 1"] * 38 + [">>> c = '''`", "... if", "... `'''", ">>> return 2"]
    text = "\n".join([f"```{language}", *code, "```"])
    page.set_viewport_size({"width": 800, "height": 2000})
    pending_routes = []
    page.route("**/highlight*.js", lambda route: pending_routes.append(route), times=1)
    with page.expect_request("**/highlight*.js"):
        page.evaluate("(text) => { window.add = stream(); add(text) }", text[:5])
    page.evaluate("(text) => { for (const character of text) add(character); add('', true) }", text[5:])
    pending_routes[0].continue_()
    is_highlighted_script = (
        "[...host.querySelectorAll('code > span')].every((group) => group.firstElementChild)"
    )
    page.wait_for_function(is_highlighted_script)
    streamed = page.evaluate("host.innerHTML")
    page.evaluate("(text) => void show(text)", text)
    page.wait_for_function(is_highlighted_script)
    assert page.evaluate("host.innerHTML") == streamed


def repeat_template(template, count):
    return "".join(template.format(n) for n in range(count))


LONG_BLOCKS = {
    "prose": repeat_template("## Part {0}\n\nSome **words** about part {0}.\n\n", 1000),
    "code": "```python\n" + repeat_template("total += step({})\n", 5000),
    "table": "| n | note |\n|---|---|\n" + repeat_template("| {} | a *note* |\n", 2000),
    "list": repeat_template("- item **{}**\n", 2000),
    "loose list": repeat_template("1. item {}\n\n", 2000),
    "nested list": "- all\n" + repeat_template("  - item {}\n", 2000),
    "quote": repeat_template("> Some **words**\n> about {}.\n>\n", 1000),
    "paragraphs in an item": "1. all\n\n" + repeat_template("   Part *{}*.\n\n", 1000),
    "code in a list": "1. run\n   ```\n" + repeat_template("   step({})\n", 3000),
    "code in a quote": "> ```\n" + repeat_template("> step({})\n", 3000),
}

WORK_BY_QUARTER = """(text) => {
  const add = stream();
  const changes = new MutationObserver(() => {});
  changes.observe(host, { subtree: true, childList: true, characterData: true, attributes: true });
  const size = Math.ceil(text.length / 400);
  const quarters = [0, 1, 2, 3].map((quarter) => {
    seen.lexed = 0;
    for (let at = quarter * 100; at < (quarter + 1) * 100; at++) add(text.slice(at * size, (at + 1) * size));
    return { lexed: seen.lexed, changes: changes.takeRecords().length };
  });
  add("", true);
  return { quarters, complete: host.firstChild.cloneNode(true).isEqualNode(show(text)) };
}"""


@pytest.mark.parametrize("kind", LONG_BLOCKS)
def test_the_end_of_a_long_block_costs_no_more_than_its_start(page, kind):
    result = page.evaluate(WORK_BY_QUARTER, LONG_BLOCKS[kind])
    first, *_, last = result["quarters"]
    assert result["complete"]
    assert 0 < last["lexed"] < 1.3 * first["lexed"]
    assert 0 < last["changes"] < 1.3 * first["changes"]


SELECT = """(word) => {
  const texts = document.createTreeWalker(host, NodeFilter.SHOW_TEXT);
  while (!texts.nextNode().data.includes(word));
  const start = texts.currentNode.data.indexOf(word);
  getSelection().setBaseAndExtent(texts.currentNode, start, texts.currentNode, start + word.length);
}"""


@pytest.mark.parametrize(
    ("start", "rest"),
    [
        ("A chosen word.\n\nNext", " paragraph.\n\n- and a list\n"),
        ("A chosen word and **bo", "ld** text\nthat goes on.\n\nNext."),
        ("- a chosen item\n- b", "\n\n- loose now\n" * 12),
        ("1. a chosen item\n", "\n   More.\n" * 5 + "unindented"),
        ("Options, chosen well:", "\n- one\n- two"),
        ("| a |\n|---|\n| chosen |\n", "| more |\n" * 90),
        ("[late] is chosen\n\nNext", "\n\n> [other]: https://example.com\n"),
    ],
)
def test_a_selection_survives_more_text(page, start, rest):
    page.evaluate("(text) => { window.add = stream(); add(text) }", start)
    page.evaluate(SELECT, "chosen")
    page.evaluate("(text) => { for (const character of text) add(character); add('', true) }", rest)
    assert page.evaluate("getSelection().toString()") == "chosen"


def test_a_selection_survives_the_highlighting_of_streamed_code(page):
    page.evaluate(f"() => {{ window.add = stream(); add('```py\\nif chosen: pass'); ({SELECT})('chosen') }}")
    expect(page.locator(".atlas-code-keyword")).to_have_text(["if", "pass"])
    page.evaluate("add('ed = 1\\nreturn')")
    expect(page.locator(".atlas-code-keyword")).to_have_text(["if", "return"])
    assert page.evaluate("getSelection().toString()") == "chosen"


def test_each_addition_is_in_the_page_at_once(page):
    rendered_texts = page.evaluate(
        """() => {
          const add = stream();
          return ["Hel", "lo\\n\\n42", "\\n\\n- x"].map((piece) => (add(piece), host.textContent));
        }"""
    )
    assert rendered_texts == ["Hel", "Hello42", "Hello42x"]


def test_new_text_replaces_the_old_and_stops_following_it(page):
    page.evaluate("stream()('One.\\n\\nTwo.\\n\\nThree.\\n')")
    assert page.evaluate("seen.following") == 1
    assert page.evaluate("show('*New*').innerHTML") == "<p><em>New</em></p>"
    assert page.evaluate("show('Newer').innerHTML") == "<p>Newer</p>"
    assert page.evaluate("seen.following") == 0
