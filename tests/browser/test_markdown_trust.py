import pytest
from playwright.sync_api import expect

ATTRIBUTES = "[...host.querySelectorAll('.atlas-markdown *')].flatMap((e) => e.getAttributeNames())"


@pytest.fixture
def page(page, harness_url):
    page.goto(harness_url("markdown", "highlight", "highlight-python", "math"))
    return page


def render_markdown(page, text):
    page.evaluate("(text) => void show(text)", text)


@pytest.mark.parametrize(
    "text",
    [
        "<script>window.ran = 1</script>",
        '<b id="a" onclick="window.ran = 1">b</b>',
        '<button data-commandlinker-command="help:about">run</button>',
        '<a name="a" href="/tree">a</a>',
        "<style>p { display: none }</style>",
        '<img src="x" onerror="window.ran = 1">',
        "<!-- hidden -->",
    ],
)
def test_html_shows_as_text(page, text):
    render_markdown(page, text)
    assert page.locator(".atlas-markdown").text_content() == text
    assert page.locator(".atlas-markdown *").count() == 1
    assert page.evaluate(ATTRIBUTES) == []


@pytest.mark.parametrize(
    "address",
    ["javascript:void(0)", "&#106;avascript:void(0)", "data:text/html,a", "file:///a", "/api", "//a", "#a"],
)
def test_other_addresses_are_not_links_or_images(page, address):
    render_markdown(page, f"[one]({address}) ![two]({address})")
    assert page.locator(".atlas-markdown").inner_html() == "<p>one two</p>"


def test_a_link_shows_its_destination_and_opens_in_a_new_tab(page, request_recorder):
    render_markdown(
        page, f'[bank]({request_recorder.url}/a?b=1&amp;c=2 "https://example.com") <me@example.com>'
    )
    link = page.get_by_role("link", name="bank")
    expect(link).to_have_attribute("title", f"{request_recorder.url}/a?b=1&c=2")
    expect(link).to_have_attribute("rel", "noopener noreferrer")
    expect(page.get_by_role("link").last).to_have_attribute("href", "mailto:me@example.com")
    assert request_recorder.paths == []
    with page.context.expect_page() as new_page:
        link.click()
    new_page.value.wait_for_load_state()
    assert request_recorder.paths[0] == "/a?b=1&c=2"


@pytest.mark.parametrize(
    "image",
    ["![a map]({0}/map.png)", "<img alt='a map' src={0}/map.png>", "[![a map]({0}/map.png)]({0}/link)"],
)
def test_an_image_is_fetched_only_on_a_click(page, request_recorder, image):
    page.evaluate("(text) => void streamAll([...text])", image.format(request_recorder.url))
    button = page.get_by_role("button")
    expect(button).to_have_text(f"Load image from {request_recorder.url.removeprefix('http://')} a map")
    page.wait_for_load_state("networkidle")
    assert request_recorder.paths == []
    button.click()
    expect(button).to_contain_text("Could not load")
    assert request_recorder.paths == ["/map.png"]


def test_tex_makes_no_link_id_or_request(page, request_recorder):
    rejected_tex = [
        rf"\href{{{request_recorder.url}}}{{a}}",
        rf"\includegraphics{{{request_recorder.url}/a.png}}",
        r"\class{atlas-button}{a}",
        r"\def\a{bb}\a",
        r"\begin{alignat}{999999999}a\end{alignat}",
        r"\sqrt{" * 200 + "a" + "}" * 200,
    ]
    render_markdown(
        page, "\n\n".join(f"$${tex}$$" for tex in [*rejected_tex, r"a \label{b} \tag{1} \ref{b}"])
    )
    expect(page.locator(".atlas-math").last.locator("math")).to_have_count(1)
    assert page.locator(".atlas-math").all_text_contents()[:-1] == [f"$${tex}$$" for tex in rejected_tex]
    assert not {"id", "href", "src"} & set(page.evaluate(ATTRIBUTES))
    assert request_recorder.paths == []


RUNS = ["*", "_", "[", "![", "$", "`", "~", "<", "\\(", "> ", "- ", "1. ", "*a ", "[a](", "$a ", "<b>", "|"]
HOSTILE = [
    *[run * (20_000 // len(run)) + "a" for run in RUNS],
    "*" * 1400 + "a" + "*" * 1400,
    "".join("  " * depth + "- a\n" for depth in range(300)),
    "".join(">" * depth + " a\nb\n" for depth in range(100)),
    "|a" * 2000 + "\n" + "|-" * 2000 + "\n" + "a\n" * 2000,
]
DEPTH = """(text) => {
  const depth = (node) => 1 + [...node.children].reduce((most, child) => Math.max(most, depth(child)), 0);
  return depth(show(text + "\\n\\nThe end."));
}"""


def test_hostile_text_is_drawn_with_bounded_nesting(page):
    for text in HOSTILE:
        assert page.evaluate(DEPTH, text) < 50, text[:20]
        assert page.evaluate("host.textContent").endswith("The end."), text[:20]
