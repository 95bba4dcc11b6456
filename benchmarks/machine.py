"""A description of the benchmark machine."""

import platform
from importlib.metadata import version

import psutil
from cpuinfo import get_cpu_info


def describe_machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{psutil.cpu_count()} cores, {get_cpu_info()['brand_raw']}, {memory:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}, JupyterLab {version('jupyterlab')}. "
        f"Load average at the start: {psutil.getloadavg()[0]:.1f}."
    )
