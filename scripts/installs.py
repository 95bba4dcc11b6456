"""Install the last commit as users do, each time in an empty environment outside the checkout.

It needs the package registries, which is why it is not among the tests.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
UV = (sys.executable, "-m", "uv")
EXTRAS = ("demo", "mcp", "server")
TEST_TOOLS = (
    *("ag-ui-validate<0.5", "hypothesis", "nbval", "playwright"),
    *("polars", "psutil", "pytest", "pytest-timeout", "time-machine", "trustme"),
)
# The package declares no bound, because some hosts pin IPython.
OLDEST_IPYTHON = "ipython>=7.34"
# Between them, these use every dependency.
TESTS_AT_LOWEST = (
    "tests/unit",
    *(f"tests/integration/{name}" for name in ("mcp_tools", "settings", "test_manual.py")),
    *("tests/integration/agui/server/test_hosting.py", "tests/browser/test_lab_map.py"),
    "--ignore=tests/unit/widgets/test_footprint.py",  # an older IPython imports more by itself
)


def run_command(*command: str | Path, directory: Path, **variables: str) -> None:
    if subprocess.call(command, cwd=directory, env=os.environ | variables):
        sys.exit(f"Failed: {' '.join(map(str, command))}")


class Environment:
    def __init__(self, directory: Path, *options: str) -> None:
        run_command(
            *UV, "-q", "venv", "--python", sys.executable, *options, directory, directory=directory.parent
        )
        self.directory = directory
        self.python = directory / "bin" / "python"

    def install(self, *arguments: str | Path, **variables: str) -> None:
        run_command(
            *UV,
            "-q",
            "pip",
            "install",
            "--python",
            self.python,
            *arguments,
            directory=self.directory,
            **variables,
        )

    def run_python(self, *arguments: str | Path, **variables: str) -> None:
        run_command(self.python, *arguments, directory=self.directory, **variables)


class InstallTest:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.clone = directory / "clone"
        run_command("git", "clone", "--quiet", ROOT, self.clone, directory=directory)
        run_command(*UV, "-q", "build", "--out-dir", directory, self.clone, directory=directory)
        [self.wheel], [self.sdist] = directory.glob("*.whl"), directory.glob("*.tar.gz")
        self.path_without_node = str(programs := directory / "programs")
        programs.mkdir()
        for name in ("git", "sh"):
            (programs / name).symlink_to(shutil.which(name) or sys.exit(f"{name} is not on PATH."))

    def from_wheel(self) -> None:
        self._install_and_test("wheel", self.wheel)

    def from_sdist(self) -> None:
        self._install_and_test("sdist", self.sdist)

    def from_git_with_pip(self) -> None:
        environment = Environment(self.directory / "git", "--seed")
        install = ("-m", "pip", "install", "--quiet", "--no-compile", f"git+{self.clone.as_uri()}")
        environment.run_python(*install, PATH=self.path_without_node)
        self._run_smoke_test(environment)

    def with_lowest_versions(self) -> None:
        environment = Environment(self.directory / "lowest")
        extras = (f"--extra={extra}" for extra in EXTRAS)
        constraints = environment.directory / "constraints.txt"
        constraints.write_text(OLDEST_IPYTHON)
        # A release with no wheel for this Python predates it.
        options = ("--resolution=lowest-direct", "--only-binary=:all:", "--constraints", constraints)
        environment.install(*options, "-r", self.clone / "pyproject.toml", *extras)
        constraints.write_bytes(
            subprocess.check_output([*UV, "pip", "freeze", "--python", environment.python])
        )
        environment.install("--constraints", constraints, self.wheel, *TEST_TOOLS)
        pytest = ("-m", "pytest", "-q", "--disable-warnings", *TESTS_AT_LOWEST)
        run_command(environment.python, *pytest, directory=self.clone)

    def _install_and_test(self, name: str, package: Path) -> None:
        environment = Environment(self.directory / name)
        environment.install(package, PATH=self.path_without_node)
        self._run_smoke_test(environment)

    def _run_smoke_test(self, environment: Environment) -> None:
        script, home = self.clone / "scripts" / "smoke_test.py", environment.directory / "home"
        environment.run_python("-I", script, ATLAS_HOME=str(home), PATH=self.path_without_node)


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        install_test = InstallTest(Path(directory))
        methods = (install_test.from_wheel, install_test.from_sdist, install_test.from_git_with_pip)
        for install in (*methods, install_test.with_lowest_versions):
            start_time = time.monotonic()
            install()
            print(
                f"Works {install.__name__.replace('_', ' ')} ({time.monotonic() - start_time:.0f} s)",
                flush=True,
            )


if __name__ == "__main__":
    main()
