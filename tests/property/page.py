"""Runs the front end's transport and store in Node.js, connected to a chat by a fault-injecting comm."""

import atexit
import collections
import functools
import json
import subprocess

from support.paths import ROOT

MAX_IDLE_MS = 15_000


@functools.cache
def _get_node_process():
    process = subprocess.Popen(
        ["node", "--no-warnings", ROOT / "js/tests/drive-store.mjs"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    atexit.register(process.communicate)
    return process


def _run_command(name, argument=None):
    node = _get_node_process()
    node.stdin.write(json.dumps([name, argument]).encode() + b"\n")
    node.stdin.flush()
    reply = json.loads(node.stdout.readline())
    assert "error" not in reply, f"The page failed on {name}. {reply['error']}"
    return reply


def reduce_events_in_store(events):
    """Return the view of a new store after it has reduced `events`."""
    return _run_command("play", events)["view"]


class Page:
    def __init__(self, chat):
        self.delivery_modes = collections.deque()
        """Delivery mode of each upcoming batch or response: "lost", "repeated", "late" or "delivered"."""
        self.actions = []
        self.action_errors = []
        self._chat = chat
        self._pending_messages = collections.deque()
        self._delayed_messages = []
        chat.send_state = lambda name: self._pending_messages.append(("batch", getattr(chat, name).decode()))
        chat.send = self._enqueue_response
        self.reload()

    def reload(self):
        self.actions.clear()
        self._send_command("open", self._chat._batch.decode())

    def send_action(self, **action):
        self._send_command("act", action)

    def deliver_envelope(self, envelope):
        self._chat._handle_custom_msg(envelope, [])

    def get_view(self):
        return _run_command("look")["view"]

    def deliver_pending_messages(self):
        while self._pending_messages:
            message = self._pending_messages.popleft()
            delivery_mode = self.delivery_modes.popleft() if self.delivery_modes else "delivered"
            for _ in range({"delivered": 1, "repeated": 2}.get(delivery_mode, 0)):
                self._send_command(*message)
            if delivery_mode == "late":
                self._delayed_messages.append(message)

    def synchronize_view(self):
        """Stop fault injection, deliver pending messages, run the page's timers and return the view."""
        self._chat._publisher.flush()
        self.deliver_pending_messages()
        self.delivery_modes.clear()
        self._pending_messages += reversed(self._delayed_messages)
        self._delayed_messages.clear()
        for _ in range(2):
            self.deliver_pending_messages()
            self._send_command("wait", MAX_IDLE_MS)
        self.deliver_pending_messages()
        if not self.get_view()["isWorking"]:  # an idle page detects missed events only from a new batch
            self._send_command("batch", self._chat._batch.decode())
            self.deliver_pending_messages()
        return self.get_view()

    def _send_command(self, name, argument):
        for envelope in _run_command(name, argument)["sent"]:
            if json.loads(envelope["action"])["type"] != "sync":
                self.actions.append(envelope)
            self.deliver_envelope(envelope)

    def _enqueue_response(self, response, buffers=None):
        if response["error"]:
            self.action_errors.append(response["error"])
        self._pending_messages.append(("answer", [response, [data.decode() for data in buffers or ()]]))
