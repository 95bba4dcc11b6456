// Runs in the page before anything else. It counts bytes and watches the DOM, shadow roots included.
({ sentinel, within }) => {
  const probe = { wire: 0, freeze: 0, clickedAt: 0 };
  window.probe = probe;
  const now = () => (performance.timeOrigin + performance.now()) / 1000;
  const report = (news) => console.debug(`PROBE${JSON.stringify(news)}`);

  new PerformanceObserver((list) => {
    for (const task of list.getEntries()) probe.freeze = Math.max(probe.freeze, task.duration);
  }).observe({ type: "longtask" });
  addEventListener("click", () => (probe.clickedAt = now()), true);

  const count = ({ data }) => (probe.wire += data.byteLength ?? data.size ?? data.length);
  for (const name of ["WebSocket", "EventSource"]) {
    window[name] = class extends window[name] {
      constructor(...args) {
        super(...args);
        this.addEventListener("message", count);
      }
    };
  }
  const plainFetch = window.fetch;
  window.fetch = async (...args) => {
    const response = await plainFetch(...args);
    if (!response.headers.get("content-type")?.includes("event-stream")) return response;
    const transform = (data, out) => {
      count({ data });
      out.enqueue(data);
    };
    return new Response(response.body.pipeThrough(new TransformStream({ transform })), response);
  };

  let percent = 0;
  const isInside = (node) => !!node && (node.matches?.(within) || isInside(node.parentNode ?? node.host));
  const found = (node) => {
    if (!node.isConnected) requestAnimationFrame(() => found(node));
    else if (!within || isInside(node)) report({ seen: now() });
  };
  const look = (node) => {
    if (node.nodeName === "STYLE" || node.nodeName === "SCRIPT") return;
    const text = node.textContent ?? "";
    if (text.includes(sentinel)) found(node);
    const at = text.lastIndexOf("pct");
    const reached = at < 0 ? 0 : Number(text.slice(Math.max(0, at - 2), at));
    if (reached > percent) report({ percent: (percent = reached) });
  };
  const observer = new MutationObserver((records) => {
    for (const { type, addedNodes, target } of records) {
      for (const node of type === "childList" ? addedNodes : [target]) look(node);
    }
  });
  const watch = (root) => {
    observer.observe(root, { childList: true, characterData: true, subtree: true });
    return root;
  };
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    return watch(attachShadow.call(this, options));
  };
  watch(document);
}
