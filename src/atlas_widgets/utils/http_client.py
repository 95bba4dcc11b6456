"""The HTTP client factory for model providers, MCP servers and AG-UI agents."""

import asyncio
import functools
import os
import ssl
import urllib.request
from typing import Any

import httpx2

from .loopback import is_loopback

_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_DIR")
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=20)

type _PoolKey = tuple[str | None, tuple[str, ...] | None]
"""A proxy's URL, and the values of `_CA_VARIABLES` if TLS is used."""

_pools: dict[asyncio.AbstractEventLoop, dict[_PoolKey, httpx2.AsyncHTTPTransport]] = {}


def create_http_client(**options: Any) -> httpx2.AsyncClient:
    """Return a client that connects to loopback directly, and to other hosts through the environment's proxy.

    It owns no connection, so it need not be closed and uses no file descriptor while idle. It follows no
    redirect, which could send an API key header to another host. `options` go to `httpx2.AsyncClient`.
    """
    return httpx2.AsyncClient(transport=_RoutingTransport(), **options)


class _RoutingTransport(httpx2.AsyncBaseTransport):
    """Sends each request through the connection pool that all clients share for its route."""

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url, loop = request.url, asyncio.get_running_loop()
        if loop not in _pools:  # a connection belongs to the loop that opened it
            for closed_loop in [other for other in list(_pools) if other.is_closed()]:
                _pools.pop(closed_loop, None)
            _pools[loop] = {}
        proxy = _get_proxy(url)
        key = proxy, _get_ca_settings() if url.scheme == "https" else None
        if key not in _pools[loop]:
            try:
                _pools[loop].setdefault(key, await asyncio.to_thread(_create_pool, *key))
            except ValueError as error:
                raise httpx2.ConnectError(str(error), request=request) from None
        return await _pools[loop][key].handle_async_request(request)


def _get_ca_settings() -> tuple[str, ...]:
    return tuple(os.environ.get(name, "") for name in _CA_VARIABLES)


def _get_proxy(url: httpx2.URL) -> str | None:
    if is_loopback(url.host):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    # GNOME writes socks:// for SOCKS 5.
    return proxy.replace("socks://", "socks5://") if "://" in proxy else f"http://{proxy}"


def _create_pool(proxy_url: str | None, ca_settings: tuple[str, ...] | None) -> httpx2.AsyncHTTPTransport:
    """Raises `ValueError` for an invalid proxy or CA setting. Reads files: call it off the event loop."""
    # Plain HTTP needs no certificates, and an empty context trusts no CA.
    context = (
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if ca_settings is None else _load_certificates(ca_settings)
    )
    try:
        proxy = httpx2.Proxy(proxy_url) if proxy_url else None
    except ValueError, httpx2.InvalidURL:
        raise ValueError(  # without the URL, which may hold a password
            "the proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not an http, https or socks5 URL"
        ) from None
    if proxy and proxy.url.scheme == "https":
        proxy.ssl_context = _load_certificates(_get_ca_settings())
    return httpx2.AsyncHTTPTransport(verify=context, proxy=proxy, limits=_LIMITS)


@functools.cache
def _load_certificates(ca_settings: tuple[str, ...]) -> ssl.SSLContext:
    """Load the CA certificates from each of `_CA_VARIABLES` that is set, or else the system's."""
    paths = {name: path for name, path in zip(_CA_VARIABLES, ca_settings, strict=True) if path}
    if not paths:
        return httpx2.create_ssl_context()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for name, path in paths.items():
        try:
            context.load_verify_locations(*((None, path) if name == "SSL_CERT_DIR" else (path,)))
        except OSError as error:
            raise ValueError(f"the certificates in {name}={path} cannot be read ({error})") from None
    return context
