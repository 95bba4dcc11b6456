import pytest
from playwright.sync_api import expect


@pytest.fixture
def page(page, harness_url):
    page.goto(harness_url("markdown", "highlight", "highlight-python", "math"))
    return page


def render_markdown(page, text):
    """Render `text` and return the HTML of the initial render."""
    return page.evaluate("(text) => show(text).innerHTML", text)


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("## Day *one*", "<h2>Day <em>one</em></h2>"),
        ("Title\n===", "<h1>Title</h1>"),
        ("a\nb<br>\nc", "<p>a<br>b<br>c</p>"),
        (
            "**a** ~~b~~ `<c> &amp;`",
            "<p><strong>a</strong> <del>b</del> <code>&lt;c&gt; &amp;amp;</code></p>",
        ),
        ("3. a\n4. b", '<ol start="3"><li><p>a</p></li><li><p>b</p></li></ol>'),
        ("> a\n\n---", "<blockquote><p>a</p></blockquote><hr>"),
        ("H<sub>2</sub>O <kbd>**K**</kbd>", "<p>H<sub>2</sub>O <kbd><strong>K</strong></kbd></p>"),
        ("&copy; &#65; &amp;lt; &notes; \\&copy;", "<p>© A &amp;lt; &amp;notes; &amp;copy;</p>"),
        ("<div>\n*a*\n</div>", "<p>&lt;div&gt;<br><em>a</em><br>&lt;/div&gt;</p>"),
    ],
)
def test_markdown_becomes_elements(page, text, html):
    assert render_markdown(page, text) == html


@pytest.mark.parametrize(
    "text",
    [
        "Use List<String> or Box<b>",
        "[^1]: https",
        "[Note]: important",
        "about~5 km or~10 min",
        "Private \ue000 use",
        "Hotel $120, dinner $45.",
        "$5-$10",
        "US$5 and US$6",
        "From $5 to 6$, or $5/$6",
        "Tasca ($), Ramiro ($$), Belcanto ($$$) and Prado ($$)",
        "$$ to $$",
        "$$ - moderate",
        "Set $HOME/$USER and $PATH:$PWD",
        "It is $ 5 or $ 6",
    ],
)
def test_text_that_only_resembles_markup_stays_as_written(page, text):
    render_markdown(page, text)
    assert page.evaluate("[...host.querySelectorAll('.atlas-markdown *')].map((e) => e.tagName)") == ["P"]
    assert page.locator("p").text_content() == text


def test_a_late_definition_links_earlier_text(page):
    page.evaluate("streamAll(['See [docs].\\n\\nMore.\\n\\nEnd.\\n\\n', '[docs]: https://example.com/d'])")
    expect(page.get_by_role("link", name="docs")).to_have_attribute("href", "https://example.com/d")


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_task_lists_show_their_state(page, gap):
    render_markdown(page, f"- [x] pack{gap}- [ ] fly")
    expect(page.get_by_role("listitem")).to_have_text(["pack", "fly"])
    assert [box.is_checked() for box in page.get_by_role("checkbox").all()] == [True, False]


@pytest.mark.parametrize("rows", [1, 100])
def test_a_wide_table_scrolls_by_itself_and_keeps_its_columns(page, rows):
    page.set_viewport_size({"width": 420, "height": 600})
    render_markdown(page, "|" + " heading |" * 9 + "\n|" + "--:|" * 9 + ("\n|" + " one<br>two |" * 9) * rows)
    assert page.locator(".atlas-table").evaluate("(table) => table.scrollWidth > table.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == 420
    cell = page.locator("td").last
    expect(cell).to_have_css("text-align", "right")
    assert cell.inner_text() == "one\ntwo"
    assert cell.bounding_box()["x"] == page.locator("th").last.bounding_box()["x"]


def test_code_is_labelled_highlighted_and_copied_exactly(page):
    code = "\n".join(f"def step_{n}():\n\treturn '<&>'\n" for n in range(40)) + "done"
    render_markdown(page, f"```python\n{code}\n```")
    expect(page.locator(".atlas-code-header > span")).to_have_text("python")
    expect(page.locator(".atlas-code-string").first).to_have_text("'<&>'")
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == code


def test_long_code_is_highlighted_near_the_viewport_with_the_preceding_lexer_state(page):
    render_markdown(
        page, "```python\n" + "import os\n" * 1990 + '"""\n' + "if inside\n" * 50 + '"""\nreturn\n```'
    )
    groups = page.locator("code > span")
    expect(groups.first.locator(".atlas-code-keyword")).to_have_count(40)
    groups.last.scroll_into_view_if_needed()
    expect(groups.last.locator(".atlas-code-keyword")).to_have_text(["return"])
    expect(groups.nth(50).locator(".atlas-code-string")).to_have_text("if inside\n" * 40)
    assert groups.nth(25).locator("span").count() == 0


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("Hotel $120, dinner $45, and $x^2$", ["x2"]),
        (r"**$a^*$ and \(b_1 * c_2\)** the $n$th", ["a∗", "b1∗c2", "n"]),
        (r"$$a+b$$ and \[c=d\] but \[1\], `$e$` and \$f\$", ["a+b", "c=d"]),
        ("Sum:\n$$\na\n=\nb\n\n- c\n$$\nafter", ["a=b−c"]),
        ("- item\n  \\[\n  a\n\n  + b\n  \\]", ["a+b"]),
        ("It is $$\na^2\n$$\n\nand $b$", ["a2", "b"]),
        ("| a |\n|---|\n| $2x$ |", ["2x"]),
    ],
)
def test_maths_becomes_mathml(page, text, formulas):
    render_markdown(page, text)
    expect(page.locator("math")).to_have_text(formulas)
    expect(page.locator(".atlas-math")).to_have_count(len(formulas))


def test_bad_tex_shows_as_its_source(page):
    render_markdown(page, r"$\frac{1$ and $\nothing$ and $y$")
    expect(page.locator("math")).to_have_count(1)
    expect(page.locator("p")).to_have_text(r"$\frac{1$ and $\nothing$ and y")


def test_chunks_load_lazily(page):
    render_markdown(page, "Prose for $5.\n\n```\nno language\n```")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    assert page.evaluate("seen.chunks") == []
    render_markdown(page, "$a$ $b$")
    expect(page.locator("math")).to_have_count(2)
    assert page.evaluate("seen.chunks") == ["math"]


def test_text_stays_readable_when_chunks_fail(page):
    errors, warnings = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "warning" and warnings.append(message))
    page.route("**/{math,highlight-python}.js", lambda route: route.abort())
    with page.expect_console_message(lambda _: len(warnings) == 2):
        render_markdown(page, "$x^2$\n\n```python\nimport os\n```")
    expect(page.locator("p")).to_have_text("$x^2$")
    expect(page.locator("code")).to_have_text("import os")
    assert errors == []
