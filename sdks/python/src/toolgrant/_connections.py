"""Decides how the server is reached. It uses http.client, which follows no redirect and repeats nothing."""

import ipaddress
import re
import ssl
import urllib.request
from base64 import b64encode
from collections.abc import Callable
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import SplitResult, unquote, urlsplit

from ._error import ToolgrantError


def _parse_url(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        # Reading `port` raises if it is malformed.
        is_http = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return parts if is_http and not re.search(r"[^!-~]|[?#]", url) else None


def parse_server_url(url: str) -> SplitResult:
    server = _parse_url(url.strip().rstrip("/"))
    if server and server.username is None:
        return server
    # The URL is not quoted, since it may hold a password or be a token in the wrong place.
    fault = "must be an HTTP(S) URL in ASCII, with no user, query or fragment" if url else "is missing"
    hint = "Give `url`, or set TOOLGRANT_URL, as in https://tools.acme.example."
    raise ToolgrantError("invalid_setting", f"The server's URL {fault}.", hint)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _find_proxy(server: SplitResult) -> SplitResult | None:
    url = urllib.request.getproxies().get("https")
    if not url or _is_loopback(server.hostname or "") or urllib.request.proxy_bypass(server.netloc):
        return None
    proxy = _parse_url(url if "://" in url else f"http://{url}")
    if proxy and proxy.scheme == "http":
        return proxy
    hint = f"Correct it, or add {server.hostname} to NO_PROXY."
    raise ToolgrantError("invalid_setting", "HTTPS_PROXY must be an http:// URL.", hint)


def connection_factory(
    server: SplitResult, timeout: float | None, ssl_context: ssl.SSLContext | None
) -> Callable[[], HTTPConnection]:
    if server.scheme == "http":
        # Never through a proxy, which could read the token.
        return lambda: HTTPConnection(server.netloc, timeout=timeout)
    context = ssl_context or ssl.create_default_context()
    proxy = _find_proxy(server)
    if proxy is None:
        return lambda: HTTPSConnection(server.netloc, timeout=timeout, context=context)
    login = b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
    headers = {"Proxy-Authorization": f"Basic {login}"} if proxy.username else {}

    def tunnel() -> HTTPConnection:
        connection = HTTPSConnection(proxy.hostname or "", proxy.port or 80, timeout=timeout, context=context)
        connection.set_tunnel(server.netloc, headers=dict(headers))
        return connection

    return tunnel
