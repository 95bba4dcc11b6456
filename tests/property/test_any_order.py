"""Approval gate and log invariants hold for any order of user actions, model output and comm faults."""

import collections
import secrets

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from support.http import run_server

from atlas_widgets import AtlasChat, Replay

from . import invariants
from .page import Page
from .seeding import create_settings
from .shop import ROUNDS, LocalShop, RemoteShop, ShopHandler

PLANS = st.lists(ROUNDS, min_size=1, max_size=3)
DELIVERY_MODES = st.lists(st.sampled_from(["lost", "repeated", "late", "delivered"]), max_size=6)
ANSWERS = st.sampled_from(["approve", "edit", "bad edit", "reject", "from Python"])
# When False, the next rule runs while the turn is still in progress.
WAITS = st.sampled_from([True, True, False])


class ChatStateMachine(RuleBasedStateMachine):
    """Rules have no preconditions, because the actions available at a step depend on thread scheduling."""

    def __init__(self, shop, path, status_counts):
        super().__init__()
        self.shop, self.path, self.status_counts = shop, path, status_counts
        self.approved = set()
        self.name = secrets.token_hex(8)
        self.chat = None
        self.open_chat()

    def open_chat(self, **options):
        previous_chat = self.chat
        self.chat = AtlasChat(**self.shop.create_chat_arguments(), name=self.name, record=False, **options)
        self.conversation, self.page = self.chat.conversation, Page(self.chat)
        if previous_chat:
            previous_chat.close()

    @initialize(plan=PLANS)
    def start_first_turn(self, plan):
        self.send_prompt(plan, is_from_page=True, delivery_modes=[], should_wait=True)

    @rule(plan=PLANS, is_from_page=st.booleans(), delivery_modes=DELIVERY_MODES, should_wait=WAITS)
    def send_prompt(self, plan, is_from_page, delivery_modes, should_wait):
        self.shop.plan += plan
        self.page.delivery_modes += delivery_modes
        if is_from_page:
            self.page.send_action(type="say", text="Go on")
        else:
            self.chat.start("Go on")
        self.finish_step(should_wait)

    @rule(
        answers=st.lists(ANSWERS, min_size=1, max_size=3),
        plan=PLANS,
        delivery_modes=DELIVERY_MODES,
        should_wait=WAITS,
    )
    def resolve_interrupts(self, answers, plan, delivery_modes, should_wait):
        if not self.chat.pending:
            self.send_prompt(plan, is_from_page=False, delivery_modes=[], should_wait=True)
        self.page.delivery_modes += delivery_modes
        for interrupt, answer in zip(reversed(self.chat.pending), answers, strict=False):
            self.answer_interrupt(interrupt, answer)
        self.finish_step(should_wait)

    @rule(first=ANSWERS, second=ANSWERS, should_wait=WAITS)
    def click_twice(self, first, second, should_wait):
        for interrupt in self.chat.pending[:1]:
            self.answer_interrupt(interrupt, first)
            self.answer_interrupt(
                interrupt, second, is_effective=first == "bad edit" and not interrupt.future.done()
            )
        self.finish_step(should_wait)

    def answer_interrupt(self, interrupt, answer_kind, is_effective=True):
        if is_effective and answer_kind in ("approve", "edit", "from Python") and not interrupt.options:
            self.approved.add((interrupt.args["ticket"], 2 if answer_kind == "edit" else 1))
        if answer_kind == "reject":
            self.page.send_action(type="reject", toolCallId=interrupt.id, note="No")
        elif interrupt.options:
            self.page.send_action(
                type="select", toolCallId=interrupt.id, optionId="z" if answer_kind == "bad edit" else "b"
            )
        elif answer_kind == "from Python":
            interrupt.approve()
        else:
            edits = {"approve": {}, "edit": {"nights": "2"}, "bad edit": {"nights": "two"}}[answer_kind]
            self.page.send_action(type="approve", toolCallId=interrupt.id, edits=edits)

    @rule()
    def redeliver_every_action(self):
        self.assert_invariants()
        before = self.conversation.session.log.position, len(self.chat.turns)
        for envelope in self.page.actions:
            self.page.deliver_envelope(envelope)
        assert (self.conversation.session.log.position, len(self.chat.turns)) == before

    @rule(button=st.sampled_from(["stop", "retry"]), delivery_modes=DELIVERY_MODES, should_wait=WAITS)
    def press_button(self, button, delivery_modes, should_wait):
        self.page.delivery_modes += delivery_modes
        self.page.send_action(type=button)
        self.finish_step(should_wait)

    @rule(delivery_modes=DELIVERY_MODES, should_wait=WAITS)
    def reload_the_page(self, delivery_modes, should_wait):
        self.page.delivery_modes += delivery_modes
        self.page.reload()
        self.finish_step(should_wait)

    @rule(should_wait=WAITS)
    def take_over_the_name(self, should_wait):
        self.open_chat()
        self.finish_step(should_wait)

    @rule(in_place=st.booleans())
    def save_and_load(self, in_place):
        self.assert_invariants()
        self.chat.record().save(self.path)
        pending_ids = sorted(interrupt.id for interrupt in self.chat.pending)
        if in_place:
            self.chat.cancel()
            self.assert_invariants()
        else:
            self.open_chat(resume=False)
        self.chat.load(Replay.load(self.path))
        self.assert_invariants()
        assert {interrupt.id for interrupt in self.chat.pending} >= set(pending_ids)

    def finish_step(self, should_wait):
        self.page.deliver_pending_messages()
        if should_wait:
            self.assert_invariants()

    def assert_invariants(self):
        self.shop.release_event.set()
        invariants.wait_until_quiescent(self.conversation)
        self.shop.release_event.clear()
        tickets = [ticket for ticket, _ in self.shop.runs]
        assert set(self.shop.runs) <= self.approved
        assert len(tickets) == len(set(tickets))
        invariants.assert_no_unexpected_error(self.conversation, self.page.action_errors)
        invariants.assert_view_matches(self.page.synchronize_view(), self.conversation)
        self.status_counts.update(call.status for turn in self.chat.turns for call in turn.tool_calls)
        self.status_counts.update(turn.finish_reason for turn in self.chat.turns)

    def teardown(self):
        try:
            self.assert_invariants()
            self.chat.cancel()
            self.assert_invariants()
            invariants.assert_valid_and_round_trips(self.conversation, self.path)
            self.status_counts["gated runs"] += len(self.shop.runs)
        finally:
            self.shop.release_event.set()
            self.chat.close()


def test_a_batch_received_before_the_first_response_does_not_hide_the_history():
    chat = AtlasChat(**LocalShop().create_chat_arguments(), record=False)
    chat.ask("Before any page was there")
    page = Page(chat)
    page.delivery_modes.append("lost")
    chat.ask("After")
    invariants.assert_view_matches(page.synchronize_view(), chat.conversation)


@pytest.fixture
def server():
    with run_server(ShopHandler) as server:
        server.shops = {}
        yield server


@pytest.mark.timeout(900)
@pytest.mark.parametrize("agent_kind", ["local", "remote"])
def test_gate_and_log_invariants_hold_in_any_action_order(agent_kind, server, tmp_path):
    status_counts = collections.Counter()
    run_state_machine_as_test(
        lambda: ChatStateMachine(
            LocalShop() if agent_kind == "local" else RemoteShop(server), tmp_path / "a.jsonl", status_counts
        ),
        settings=create_settings(25, shrinks=False, stateful_step_count=15),
    )
    assert {"gated runs", "waiting", "done", "rejected", "STOP", "CANCELLED", "ERROR"} <= set(+status_counts)
