"""The chats that are compared, each written as its own documentation suggests."""

from dataclasses import dataclass

from .hosts import Host, Lab, Marimo, Script


@dataclass(frozen=True)
class Peer:
    package: str
    host: type[Host]
    input_selector: str
    chat: str
    """Code that displays an empty chat that replies to any prompt with `feed.stream_tokens()`."""
    history: str = ""
    """Code that runs after `chat` and displays `feed.load_history()`."""
    root_selector: str = ""
    uses_separate_environment: bool = False
    """Whether it runs under `--peers-python`, because its requirements conflict with Atlas's."""
    runs_once: bool = False

    @property
    def cells(self) -> dict[str, str]:
        return {"chat": f"from benchmarks.browser import feed{self.chat}", "history": self.history.strip()}


_ATLAS = """
from atlas_widgets import Agent, AtlasChat

async def reply(messages):
    async for token in feed.stream_tokens():
        yield token

chat = AtlasChat(Agent("bench"), model=reply)
chat
"""

# Baseline without Markdown or features: the cost of sending the text through a widget at 60 Hz.
_BASELINE = '''
import asyncio, time, anywidget

class Floor(anywidget.AnyWidget):
    _esm = """export default { render({ model, el }) {
      el.innerHTML = `<div style="height:500px;overflow:auto;white-space:pre-wrap"></div>
                      <textarea class="floor"></textarea>`;
      const [log, input] = el.children;
      input.onkeydown = (e) => e.key === "Enter" && model.send(input.value);
      model.on("msg:custom", ({ delta, messages = [] }) => {
        if (delta) log.append(delta);
        for (const m of messages) log.appendChild(document.createElement("p")).append(m.content);
      });
    } }"""

async def reply():
    pending, sent = [], 0
    async for token in feed.stream_tokens():
        pending.append(token)
        if time.monotonic() - sent >= 0.016:
            chat.send({"delta": "".join(pending)})
            pending, sent = [], time.monotonic()
    chat.send({"delta": "".join(pending)})

chat, tasks = Floor(), []
chat.on_msg(lambda *_: tasks.append(asyncio.ensure_future(reply())))
chat
'''

_MARIMO = """
import marimo as mo

async def reply(messages, config):
    async for token in feed.stream_tokens():
        yield token

chat = mo.ui.chat(reply, max_height=600)
chat
"""

_PANEL = """
import panel as pn
pn.extension(inline=True)

async def reply(contents, user, instance):
    text = ""
    async for token in feed.stream_tokens():
        text += token
        yield text

chat = pn.chat.ChatInterface(callback=reply, height=600)
chat
"""

_GRADIO = """
import sys, gradio as gr

async def reply(message, history):
    text = ""
    async for token in feed.stream_tokens():
        text += token
        yield text

with gr.ChatInterface(reply, analytics_enabled=False) as app:
    gr.Button("History").click(feed.load_history, outputs=app.chatbot)
app.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]), share=False)
"""

# mo.ui.chat has no public way to load messages. Private names keep marimo from running this with the chat.
_MARIMO_HISTORY = """
import dataclasses, marimo as _mo
from benchmarks.browser import feed as _feed
old = _mo.ui.chat(lambda messages: "", max_height=600)
_messages = [
    {**m, "id": str(i), "parts": [{"type": "text", "text": m["content"]}]}
    for i, m in enumerate(_feed.load_history())
]
old._initialize(dataclasses.replace(old._args, initial_value={"messages": _messages}))
old
"""
_PANEL_HISTORY = (
    'chat.objects = [pn.chat.ChatMessage(m["content"], user=m["role"]) for m in feed.load_history()]'
)
_MARIMO_INPUT = "marimo-chatbot [contenteditable=true], marimo-chatbot textarea"
_PANEL_INPUT = "textarea[placeholder='Send a message']"

ATLAS = Peer(
    "atlas-widgets", Lab, ".atlas-chat textarea", _ATLAS, "chat.load(feed.load_history())", ".atlas-chat"
)
PEERS = {
    "atlas": ATLAS,
    "marimo": Peer("marimo", Marimo, _MARIMO_INPUT, _MARIMO, _MARIMO_HISTORY),
    "panel": Peer(
        "panel", Lab, _PANEL_INPUT, _PANEL, _PANEL_HISTORY, uses_separate_environment=True, runs_once=True
    ),
    "gradio": Peer(
        "gradio",
        Script,
        "textarea[data-testid=textbox]",
        _GRADIO,
        uses_separate_environment=True,
        runs_once=True,
    ),
    "floor": Peer(
        "anywidget",
        Lab,
        "textarea.floor",
        _BASELINE,
        'chat.send({"messages": feed.load_history()})',
        runs_once=True,
    ),
}
