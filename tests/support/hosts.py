"""Notebook 7, Voilà and marimo servers on loopback. `show` opens a notebook and runs all its cells."""

import secrets
import sys
import textwrap

from .lab import ChatPage, Lab, Notebook


class Notebook7(Lab):
    command = (
        *(sys.executable, "-m", "notebook", "--no-browser"),
        "--JupyterNotebookApp.expose_app_in_browser=True",
    )

    def show(self, page, *cells, dark=False):
        path = self.write_notebook(cells)
        page.goto(f"{self.url}/notebooks/{path.name}?token={self.token}")
        notebook = Notebook(page, path)
        notebook.execute_command(
            "apputils:change-theme", theme="JupyterLab Dark" if dark else "JupyterLab Light"
        )
        notebook.run_all()
        return notebook


class Voila(Lab):
    @property
    def command(self):
        address_arguments = ("--Voila.ip=127.0.0.1", f"--port={self.port}", f"--token={self.token}")
        return (sys.executable, "-m", "voila", "--no-browser", *address_arguments)

    def show(self, page, *cells, dark=False):
        path = self.write_notebook(cells)
        theme = "dark" if dark else "light"
        page.goto(f"{self.url}/voila/render/{path.name}?token={self.token}&theme={theme}")
        return ChatPage(page, path)


class Marimo(Lab):
    """The marimo editor, which runs cells in dependency order."""

    def __init__(self, directory):
        super().__init__(directory)
        home_directories = {
            name: str(directory / ".home" / name) for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME")
        }
        self.env |= home_directories | {"MARIMO_SERVER_SKIP_UPDATE_CHECK": "1"}
        (directory / ".marimo.toml").write_text(
            '[runtime]\nauto_instantiate = true\n[display]\ntheme = "system"\n'
        )

    @property
    def command(self):
        address_arguments = ("--host=127.0.0.1", f"--port={self.port}", f"--token-password={self.token}")
        return (sys.executable, "-m", "marimo", "edit", "--headless", *address_arguments)

    def create_notebook_path(self):
        return self.directory / f"n{secrets.token_hex(4)}.py"

    def show(self, page, *cells, dark=False):
        path = self.create_notebook_path()
        bodies = (textwrap.indent(textwrap.dedent(cell).strip(), "    ") for cell in cells)
        functions = "".join(f"@app.cell\nasync def _():\n{body}\n    return\n" for body in bodies)
        path.write_text(f"import marimo\napp = marimo.App()\n{functions}")
        page.emulate_media(color_scheme="dark" if dark else "light")
        page.goto(f"{self.url}/?file={path.name}&access_token={self.token}")
        return ChatPage(page, path)


class MarimoApp(Marimo):
    """`marimo run`, which needs app.py to exist at startup. `show` overwrites that file."""

    def __init__(self, directory):
        super().__init__(directory)
        (directory / "app.py").write_text("import marimo\napp = marimo.App()\n")

    @property
    def command(self):
        return (
            *("run" if argument == "edit" else argument for argument in super().command),
            "app.py",
        )

    def create_notebook_path(self):
        return self.directory / "app.py"
