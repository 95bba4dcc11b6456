import ipaddress
import os
import socket
import tempfile

import pytest
from hypothesis.internal.conjecture import providers

from atlas_widgets import redaction

MODEL_SETTINGS = ("ATLAS_", "GEMINI_", "GOOGLE_", "NEBIUS_", "OPENAI_", "OLLAMA_")

for name in [name for name in os.environ if name.startswith(MODEL_SETTINGS)]:
    del os.environ[name]

# Notebook kernels get no fixtures, and must not read or change the developer's `ATLAS_HOME`.
TEMPORARY_ATLAS_HOME = tempfile.TemporaryDirectory()
os.environ["ATLAS_HOME"] = TEMPORARY_ATLAS_HOME.name

# Hypothesis also draws literals from the imported modules, so a seeded test would depend on the test order.
providers._get_local_constants = providers.Constants


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Fail the test on a DNS lookup of, or connection to, a non-loopback host, before any packet is sent."""

    def assert_loopback_host(host):
        host = host.decode() if isinstance(host, bytes) else host
        try:
            is_loopback = host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
        except ValueError:
            is_loopback = False
        if not is_loopback:
            pytest.fail(f"A test tried to reach {host}")

    original_getaddrinfo, original_connect = socket.getaddrinfo, socket.socket.connect

    def guarded_getaddrinfo(host, *args, **kwargs):
        assert_loopback_host(host)
        return original_getaddrinfo(host, *args, **kwargs)

    def guarded_connect(self, address):
        if isinstance(address, tuple):
            assert_loopback_host(address[0])
        return original_connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", guarded_getaddrinfo)
    monkeypatch.setattr(socket.socket, "connect", guarded_connect)


@pytest.fixture(autouse=True)
def no_known_secrets(monkeypatch):
    """Clear the secret registry, so that keys from earlier tests are not redacted in this one."""
    monkeypatch.setattr(redaction, "_registered_secrets", set())
    monkeypatch.setattr(redaction, "_compiled_secrets", (-1, None))


@pytest.fixture(autouse=True)
def atlas_home(tmp_path, monkeypatch):
    monkeypatch.setenv("ATLAS_HOME", str(home := tmp_path / "atlas-home"))
    return home
