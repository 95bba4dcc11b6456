"""A server process on loopback, with isolated home directories and no telemetry or update checks."""

import asyncio
import contextlib
import os
import secrets
import socket
import subprocess
from pathlib import Path

import psutil

_HOME_VARIABLES = [
    *["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR", "ATLAS_HOME"],
    *["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "GRADIO_TEMP_DIR"],
]
_SETTINGS = {
    "PYTHONPATH": str(Path(__file__).parents[2]),
    "PYTHONDONTWRITEBYTECODE": "",
    "MARIMO_SERVER_SKIP_UPDATE_CHECK": "1",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


class Server:
    def __init__(self, python: str, directory: Path) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port: int = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.token = secrets.token_hex(8)
        self.env = (
            os.environ | _SETTINGS | {name: str(directory / ".home" / name) for name in _HOME_VARIABLES}
        )
        self.directory = directory
        self._python = python
        self._log = directory / "server.log"
        self._process: psutil.Popen | None = None

    async def start(self, *arguments: str) -> None:
        with self._log.open("w") as log:
            self._process = psutil.Popen(
                [self._python, *arguments],
                cwd=self.directory,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        while self._process.poll() is None:
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            await asyncio.sleep(0.02)
        raise RuntimeError(f"The server stopped: {self._log.read_text()[-2000:]}")

    @property
    def is_running(self) -> bool:
        return bool(self._get_process_tree())

    def get_cpu_seconds(self) -> float:
        """Return the CPU seconds used by the server and its child processes."""
        return float(sum(sum(process.cpu_times()[:2]) for process in self._get_process_tree()))

    async def wait_until_idle(self) -> None:
        """Wait until CPU usage is near zero, which means that the kernel has finished starting."""
        before = -1.0
        while (now := self.get_cpu_seconds()) - before > 0.02:
            before = now
            await asyncio.sleep(0.25)

    def stop(self) -> None:
        for process in self._get_process_tree():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        if self._process:
            self._process.wait()

    def _get_process_tree(self) -> list[psutil.Process]:
        if self._process is None or self._process.poll() is not None:
            return []
        return [self._process, *self._process.children(recursive=True)]
