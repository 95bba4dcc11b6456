import contextlib

import pytest
from ag_ui.core import RunAgentInput
from support.agents import assert_valid_log, serialize_events
from support.remote import run_remote_server

from atlas_widgets import Conversation, Replay
from atlas_widgets.agui import RemoteAgent


@pytest.fixture
def connect(tmp_path):
    """A factory of (conversation, mock server) pairs. Teardown validates the run inputs and the logs."""
    pairs = []
    with contextlib.ExitStack() as stack:

        def connect(*runs, chat=None, **options):
            server = stack.enter_context(run_remote_server(*runs))
            conversation = stack.enter_context(Conversation(RemoteAgent(server.url, **options), **chat or {}))
            pairs.append((conversation, server))
            return conversation, server

        yield connect
        for conversation, server in pairs:
            for run_input in server.inputs:
                RunAgentInput.model_validate(run_input)
                assert len({message["id"] for message in run_input["messages"]}) == len(run_input["messages"])
            if conversation.status == "idle" and conversation.turns:
                assert_valid_log(conversation, allow=["AGUI204"])
                conversation.record().save(tmp_path / "remote.jsonl")
                assert serialize_events(Replay.load(tmp_path / "remote.jsonl")) == serialize_events(
                    conversation.record()
                )
