"""A driver for js/tests/surfaces.tsx, and A2UI message builders."""

from atlas_widgets import ui
from atlas_widgets.ui.compiler import compile_surface


def create_component(id, kind, **properties):
    return {"id": id, "component": kind, **properties}


def create_message(kind, surface_id="s", **body):
    return {"version": "v0.9", kind: {"surfaceId": surface_id, **body}}


def create_data_update(path, value):
    return create_message("updateDataModel", path=path, value=value)


def create_components_update(*components):
    return create_message("updateComponents", components=list(components))


def create_messages(*components, data=None):
    return ui.messages_for("s", list(components), data)


class Cards:
    def __init__(self, page, url):
        self.page = page
        page.goto(url)
        page.wait_for_function("window.harness")

    def show(self, source, name="card", **props):
        """Compile and validate `source` in Python, as the chat does, then render it."""
        compiled = compile_surface(source, "s")
        return self.send(
            compiled.operations, name, modules=compiled.modules, reusable=compiled.reusable, **props
        )

    def send(self, operations=(), name="card", width=560, **props):
        """Render `operations` without validation, as when they are loaded from a file."""
        self.page.evaluate(
            "args => harness.show(...args)", [name, {"operations": list(operations), **props}, width]
        )
        return self.page.locator(f"#{name}")

    def set_shared_state(self, state):
        self.page.evaluate("state => { harness.state.value = state }", state)

    def wait_for_actions(self, count=0):
        """Wait until at least `count` actions have been sent, then return all of them."""
        self.page.wait_for_function("count => harness.actions.length >= count", arg=count)
        return self.page.evaluate("harness.actions")
