"""Set up a checkout and run something in it. Needs only Python 3.15+ and Node 26+.

python scripts/dev.py demo          open JupyterLab on the tour
python scripts/dev.py test          run every test, in parallel; further arguments go to pytest
python scripts/dev.py test --quick  the same, without the browser tests and the notebooks
python scripts/dev.py lint          run the linters, the type checkers and the import-order check
python scripts/dev.py installs      install the last commit in empty environments, and use it there
python scripts/dev.py bench         run the benchmarks; further arguments go to them
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
IPYKERNEL_6 = VENV / "ipykernel6"


def run_program(program: str, *arguments: str | Path, directory: Path = ROOT) -> None:
    path = f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}"
    executable = shutil.which(program, path=path) or sys.exit(f"{program} is needed, but it is not on PATH.")
    if exit_code := subprocess.call([executable, *arguments], cwd=directory, env=os.environ | {"PATH": path}):
        sys.exit(exit_code)


def install_package(extra: str) -> None:
    """Install when what is to be installed has changed, and otherwise just rebuild the front end."""
    inputs = [ROOT / "pyproject.toml", ROOT / "js/package-lock.json", *sorted(ROOT.glob("notebooks/*.ipynb"))]
    expected_hash = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()
    stamp = VENV / f"installed-{extra}"
    if stamp.exists() and stamp.read_text() == expected_hash and (ROOT / "js/node_modules").exists():
        run_program("npm", "run", "--silent", "build", directory=ROOT / "js")
        return
    if not BIN.exists():
        venv.create(VENV, with_pip=True)
    install = ("python", "-m", "pip", "install", "--quiet")
    print("Installing into .venv. The first time takes a few minutes.", flush=True)
    run_program(*install, "--editable", f".[{extra}]")
    if extra == "dev" and not IPYKERNEL_6.exists():
        # The browser tests put this folder in front of the newest ipykernel, to run on both.
        run_program(*install, "--no-deps", "--target", IPYKERNEL_6, "ipykernel==6.31.*", "nest-asyncio")
    stamp.write_text(expected_hash)


def install_for_development() -> None:
    """Any install from this checkout leaves only the npm packages that the build needs."""
    install_package("dev")
    if not (ROOT / "js/node_modules/typescript").exists():
        run_program("npm", "ci", "--no-audit", "--no-fund", directory=ROOT / "js")


def run_linters() -> None:
    run_program("ruff", "check")
    run_program("ruff", "format", "--check")
    run_program("mypy")
    run_program("lint-imports", "--no-cache")
    run_program("python", "scripts/generate_types.py")
    run_program("npm", "run", "--silent", "typecheck", directory=ROOT / "js")
    run_program("npm", "run", "--silent", "lint", directory=ROOT / "js")


def run_tests(*options: str) -> None:
    install_for_development()
    run_program("npm", "run", "--silent", "test", directory=ROOT / "js")
    # A file stays on one worker, because a notebook's cells share a kernel.
    run_program("pytest", "--numprocesses=auto", "--maxprocesses=8", "--dist=loadfile", *options)


def main() -> None:
    match sys.argv[1:]:
        case ["demo", *options]:
            install_package("demo")
            run_program("atlas-widgets", "demo", *options)
        case ["test", "--quick", *options]:
            run_tests("--ignore=tests/browser", "--override-ini=testpaths=tests", *options)
        case ["test", *options]:
            run_tests(*options)
        case ["lint"]:
            install_for_development()
            run_linters()
        case ["installs"]:
            install_package("dev")
            run_program("python", "scripts/installs.py")
        case ["bench", *options]:
            install_package("bench")
            run_program("python", "-m", "benchmarks", *options)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
