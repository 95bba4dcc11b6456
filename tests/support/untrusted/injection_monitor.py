"""Monitors every frame of a page for markup or script injection, and expands all collapsed content."""

from playwright.sync_api import expect

# Markup is reported on DOM insertion, so it is detected even if the content security policy blocks it.
MONITOR_SCRIPT = """
const report = (what) => console.log(`FAULT ${what}`.slice(0, 400));
window.ran = () => report("a script ran");
addEventListener("securitypolicyviolation", ({ blockedURI, target }) => {
  // Chromium also counts the styles of a repr while it is parsed, in a document that is never drawn.
  if (blockedURI !== "inline" || target !== document) report(`the policy stopped ${blockedURI}`);
});
const ESCAPED = "[data-escaped], [onerror], [onload*=ran], [href^='javascript:ran'], [style*='url(http']";
new MutationObserver((changes) => {
  for (const node of changes.flatMap((change) => [...change.addedNodes])) {
    const escaped = node.matches?.(ESCAPED) ? node : node.querySelector?.(ESCAPED);
    if (escaped) report(`markup was drawn: ${escaped.outerHTML}`);
  }
}).observe(document, { subtree: true, childList: true });
"""

EXPAND_ALL_SCRIPT = """async (root) => {
  const drawn = () => new Promise((resolve) => setTimeout(resolve));
  const log = root.querySelector("[role=log]");
  for (let earlier; (earlier = root.querySelector(".atlas-earlier")); ) {
    earlier.scrollIntoView();
    await new Promise(requestAnimationFrame);
  }
  for (const folded of log.querySelectorAll("details")) folded.open = true;
  for (const toggle of log.querySelectorAll(".atlas-toggle[aria-expanded=false]")) toggle.click();
  for (const button of log.querySelectorAll("button")) if (button.textContent === "Edit") button.click();
  await drawn();
}"""

# The lists are virtualized, so each is traversed with the keyboard.
VISIT_EVERY_ROW = """async (panel) => {
  const drawn = () => new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });
  const turns = panel.querySelector("select[aria-label=Turn]");
  let visited = 0;
  for (const { value } of turns ? [...turns.options].slice(1) : [{}]) {
    if (turns) Object.assign(turns, { value }).dispatchEvent(new Event("change"));
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    const list = panel.querySelector(".atlas-listing");
    const press = (key) => (list.dispatchEvent(new KeyboardEvent("keydown", { key })), drawn());
    const selected = () => list.querySelector("[aria-selected=true]");
    if (!list) continue;
    await press("Home");
    for (let last; selected() && selected().id !== last; visited++) {
      last = selected().id;
      if (selected().ariaExpanded === "false") await press("Enter");
      await press("ArrowDown");
    }
  }
  return visited;
}"""

FIND_RENDER_ERRORS = """(root) => {
  const notices = [...root.querySelectorAll(".atlas-refusal, .atlas-ui-problem")]
    .filter((notice) => /(not|cannot) be (drawn|loaded)|was skipped/.test(notice.textContent));
  const polluted = Object.keys(Object.prototype);
  return [...polluted, ...notices.map((notice) => notice.textContent.slice(-200))];
}"""


class InjectionMonitor:
    def __init__(self, page, request_recorder):
        self.page, self.request_recorder, self.violations = page, request_recorder, []
        page.context.add_init_script(MONITOR_SCRIPT)
        page.context.on(
            "console",
            lambda message: message.text.startswith("FAULT") and self.violations.append(message.text),
        )
        page.context.on("weberror", lambda web_error: self.violations.append(web_error.error.stack[:600]))

    def expect_no_violations(self):
        requested_paths = [path for path in self.request_recorder.paths if not path.startswith("/tiles/")]
        violations = [*self.violations, *requested_paths, *self.page.blocked]
        assert not violations, violations

    def expect_rendered(self, root):
        self.violations += root.evaluate(FIND_RENDER_ERRORS)
        self.expect_no_violations()

    def open_cards(self, root):
        root.evaluate(EXPAND_ALL_SCRIPT)
        expect(root.locator(".atlas-shown .atlas-skeleton, .atlas-ui-plot[aria-busy=true]")).to_have_count(0)
        root.evaluate(EXPAND_ALL_SCRIPT)
        self.expect_rendered(root)

    def visit_inspector(self, root):
        inspector = root.get_by_role("region", name="Inspector")
        expect(inspector).to_be_visible()
        row_counts = {}
        for tab in inspector.get_by_role("tab").all():
            tab.click()
            row_counts[tab.text_content()] = inspector.get_by_role("tabpanel").evaluate(VISIT_EVERY_ROW)
            self.expect_rendered(root)
        assert all(row_counts[name] > 1 for name in ("Waterfall", "Events", "State")), row_counts
        root.get_by_role("button", name="Cost meter").click()
        expect(root.get_by_role("region", name="Usage and cost")).to_be_visible()
        self.expect_rendered(root)
        root.get_by_role("button", name="Cost meter").click()
