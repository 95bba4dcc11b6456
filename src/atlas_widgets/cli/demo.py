"""Open JupyterLab on the tour notebook."""

import argparse
import importlib.metadata
import importlib.util
import shutil
import sys
from pathlib import Path

lazy from jupyterlab.labapp import main as run_lab

_REQUIRED_PACKAGES = ("jupyterlab", "matplotlib", "pandas", "starlette", "uvicorn")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--folder", type=Path, default=Path("atlas-demo"), help="where the notebooks are copied"
    )
    parser.epilog = "Other options go to JupyterLab."
    parser.set_defaults(extra_arguments=[])


def run(options: argparse.Namespace) -> None:
    if missing_packages := [name for name in _REQUIRED_PACKAGES if importlib.util.find_spec(name) is None]:
        sys.exit(
            f"The demo needs more packages. Add them with: python -m pip install {' '.join(missing_packages)}"
        )
    try:
        copy_notebooks(options.folder)
    except OSError as error:
        sys.exit(
            f"The notebooks cannot be copied to {options.folder}: {error}. Choose a place with --folder."
        )

    root_option = f"--ServerApp.root_dir={options.folder.resolve()}"
    run_lab([root_option, "--LabApp.default_url=/lab/tree/tour.ipynb", *options.extra_arguments])  # type: ignore[no-untyped-call]


def copy_notebooks(output_directory: Path) -> None:
    """Copy the notebooks to `output_directory`, skipping existing files, which may hold the user's edits."""
    output_directory.mkdir(parents=True, exist_ok=True)
    for package_file in importlib.metadata.files("atlas-widgets") or ():
        if package_file.suffix == ".ipynb" and not (output_directory / package_file.name).exists():
            shutil.copyfile(str(package_file.locate()), output_directory / package_file.name)
