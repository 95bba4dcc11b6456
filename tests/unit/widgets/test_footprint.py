"""A chat's imports, background work and resource cleanup."""

import asyncio
import gc
import subprocess
import sys
import threading
import weakref

import pytest
from ipywidgets.widgets.widget import _instances as open_widgets
from jupyter_client.manager import start_new_kernel
from support.agents import TIMEOUT_SECONDS, create_counting_tool, wait_until

import atlas_widgets
from atlas_widgets import Agent, AtlasChat, Conversation, ui
from atlas_widgets.testing import ScriptedModel, call
from atlas_widgets.widgets.outputs import cell_record

LAZY_MODULES = [
    *("google.genai", "openai", "genai_prices", "httpx2", "ipyleaflet", "a2ui", "pydantic", "ag_ui", "mcp"),
    *("jsonschema", "markdown_it", "jsonpatch", "cryptography", "sqlite3"),
    *(
        f"atlas_widgets.{name}"
        for name in ("ui", "tools.templates.tool", "models.errors", "runtime.loop.turn_run")
    ),
]


def get_last_output_line(script):
    return subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1]


@pytest.mark.parametrize("model", ["gemini", "openai:gpt"])
def test_showing_a_chat_loads_only_what_that_takes(model):
    script = f"""if True:
        import sys
        from atlas_widgets import Agent, AtlasChat
        chat = AtlasChat(Agent("a"), model={model!r})
        chat._ipython_display_()
        chat._handle_action(dict(type="sync", position=0), "page", ())
        chat.load([dict(role="user", content="Hello")])
        print([name for name in {LAZY_MODULES} if name in sys.modules])"""
    assert get_last_output_line(script) == "[]"


def test_every_public_name_is_listed_and_loads():
    assert set(atlas_widgets.__all__) <= set(dir(atlas_widgets))
    for name in atlas_widgets.__all__:
        member = getattr(atlas_widgets, name)
        assert member.__name__.rpartition(".")[2] == name
    with pytest.raises(AttributeError, match="no attribute 'Chat'"):
        _ = atlas_widgets.Chat


def test_another_thread_gets_the_real_iri_parsers_while_jsonschema_loads():
    pytest.importorskip("jupyter_events")
    script = """if True:
        import builtins, sys
        from concurrent.futures import ThreadPoolExecutor
        from atlas_widgets.ui.jsonschema_import import import_jsonschema

        def use():
            from rfc3987_syntax import is_valid_syntax, is_valid_syntax_iri
            return is_valid_syntax("iri", "https://example.org/a"), is_valid_syntax_iri("not an IRI")

        def importing(name, *rest, **named):
            if name == "rfc3987":  # jsonschema asks for it just before
                answers.extend(ThreadPoolExecutor().submit(use).result())
            return plain_import(name, *rest, **named)

        answers, plain_import, builtins.__import__ = [], builtins.__import__, importing
        import_jsonschema()
        print(*answers, type(sys.modules["rfc3987_syntax"]).__name__)"""
    assert get_last_output_line(script) == "True False module"


def test_a2ui_messages_leave_the_iri_parsers_until_they_are_used():
    pytest.importorskip("jupyter_events")  # which installs them
    script = """if True:
        import sys
        from atlas_widgets import ui
        from atlas_widgets.ui.compiler import compile_surface
        compile_surface(compile_surface(ui.Text("Hello"), "s").operations, "s")
        was_loaded = "rfc3987_syntax" in sys.modules
        conforms = sys.modules["jsonschema"].FormatChecker().conforms
        print(was_loaded, conforms("https://example.org/a", "iri"), conforms("not an IRI", "iri"))"""
    assert get_last_output_line(script) == "False True False"


def create_used_chat(**options):
    """Return a chat with a card, a map, a finished turn and a pending approval."""
    book, _ = create_counting_tool()
    model = ScriptedModel(["Hello", call("book", city="Rome")])
    chat = AtlasChat(Agent("a", tools=[book]), model=model, **options)
    chat._handle_action({"type": "sync", "position": 0}, "page", ())
    chat.observe(lambda _: None, "state")
    chat.state = {"itinerary": {"stops": [{"name": "Rome", "lat": 41.9, "lng": 12.5}]}}
    chat.show(ui.Text("A card"))
    chat.ask("Hi")
    wait_until(lambda: len(chat.map.pins.layers) == 1)
    chat.start("Book").next_interrupt(TIMEOUT_SECONDS)
    return chat


@pytest.mark.parametrize("options", [{}, {"name": "kept"}])
def test_a_closed_chat_frees_its_log_widgets_and_threads(options):
    create_used_chat().close()  # starts the shared event loop, which outlives every chat
    threads, widgets = set(threading.enumerate()), set(open_widgets)
    chat = create_used_chat(**options)
    references = [weakref.ref(part) for part in (chat, chat.agent, chat.conversation.session.log)]
    chat.close()
    del chat
    wait_until(lambda: set(threading.enumerate()) <= threads)
    wait_until(lambda: (gc.collect(), not any(reference() for reference in references))[1])
    assert set(open_widgets) <= widgets


def test_a_rounds_cancelled_timer_does_not_keep_a_closed_chat():
    """The event loop retains a cancelled timer and its context while an earlier timer is pending."""
    is_scheduled = threading.Event()

    async def stream_reply(_):
        is_scheduled.set()
        yield "Hello"

    async def never_reply(_):
        is_scheduled.set()
        yield await asyncio.sleep(TIMEOUT_SECONDS * 2)

    with Conversation(Agent("a"), model=never_reply, first_chunk_timeout=25, chunk_timeout=25) as waiting:
        waiting.start("Hi")
        is_scheduled.wait(TIMEOUT_SECONDS)
        with Conversation(Agent("a"), model=stream_reply) as chat:
            chat.ask("Hi")
        reference = weakref.ref(chat.session.log)
        del chat
        wait_until(lambda: (gc.collect(), reference() is None)[1])


def test_a_change_between_turns_leaves_the_record_alone(monkeypatch):
    monkeypatch.setattr(cell_record, "display", lambda *_, **__: None)
    monkeypatch.setattr(cell_record, "update_display", lambda *_, **__: None)
    chat = AtlasChat(Agent("a"), model=ScriptedModel(["One", "Two"]))
    record, refreshes = chat._outputs._cell_record, []
    record._before_sending = lambda: refreshes.append(len(chat.turns))
    record.display_record()
    chat.ask("Go")
    chat.state = {"count": 1}
    chat.show(ui.Text("Between"))
    wait_until(lambda: chat.conversation.session.callbacks.is_drained)
    chat.ask("Go")
    assert refreshes == [1, 2]
    assert "turns 1 to 2" in "".join(record._output_markups)


@pytest.fixture
def run_cell():
    manager, client = start_new_kernel()

    def run_cell(cell, code):
        request = client.session.msg("execute_request", {"code": code}, metadata={"cellId": cell})
        request["content"]["silent"] = False
        client.shell_channel.send(request)
        while (response := client.get_shell_msg(timeout=60))["msg_type"] != "execute_reply":
            pass
        assert response["content"]["status"] == "ok", response["content"]

    yield run_cell
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_cells_stop_checking_the_state_of_a_chat_that_is_replaced_and_unseen(run_cell):
    def assert_state_tracked(expected):
        run_cell("change", "mark = len(In)\nfor each in chats: each.state['mark'] = mark")
        logged = "[(each.conversation.session.log.reducer.state or {}).get('mark') == mark for each in chats]"
        run_cell("check", f"assert {logged} == {expected}, {logged}")

    run_cell("imports", "from atlas_widgets import Agent, AtlasChat\nchats = []")
    for _ in range(2):
        run_cell("make", "chats += [AtlasChat(Agent('a')), AtlasChat(Agent('b'))]\nchats[-1]")
    assert_state_tracked([False, False, True, True])
    run_cell("show", "chats[0]")
    assert_state_tracked([True, False, True, True])
    run_cell("use", "assert chats[1].record().wire[-2]['snapshot'] == {'mark': mark}")


@pytest.mark.parametrize("name", [None, "kept"])
def test_a_chat_that_is_never_closed_lets_python_exit_quietly(name):
    script = f"""if True:
        from atlas_widgets import Agent, AtlasChat
        chat = AtlasChat(Agent("a"), name={name!r})"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert process.stderr == ""
