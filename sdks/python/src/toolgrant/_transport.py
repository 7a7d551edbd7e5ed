"""Sends requests. The token stays in this module, and out of every error and traceback."""

import re
import ssl
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from http.client import HTTPException

from ._connections import connection_factory, parse_server_url
from ._error import ToolgrantError
from ._messages import Request, advise

_DEFAULT_HEADERS = {"user-agent": "toolgrant-python", "accept": "application/json"}


class Credentials:
    """Holds what is secret. It has no repr, because error reporters print each frame's variables."""

    def __init__(self, token: str | Callable[[], str] | None, headers: Mapping[str, str]) -> None:
        self.extra_headers = {name.lower(): value for name, value in headers.items()}
        self._token = token

    def headers(self) -> dict[str, str] | None:
        """Returns None if the token or a header is malformed. http.client's own error would quote it."""
        headers = dict(self.extra_headers)
        if self._token is not None:
            token = self._token() if callable(self._token) else self._token
            if not isinstance(token, str) or not re.fullmatch(r"[!-~]+", token.strip()):
                return None
            headers["authorization"] = f"Bearer {token.strip()}"
        return headers if all(re.fullmatch(r"[ -~]*", str(value)) for value in headers.values()) else None


class Transport:
    """Each request has a connection of its own, so threads share nothing, and no connection is stale."""

    def __init__(
        self, url: str, credentials: Credentials, timeout: float | None, ssl_context: ssl.SSLContext | None
    ) -> None:
        server = parse_server_url(url)
        self.url = server.geturl()
        self.credentials = credentials
        self._base_path = f"{server.path}/api/v1"
        self._new_connection = connection_factory(server, timeout, ssl_context)

    def send(self, request: Request) -> tuple[int, bytes]:
        """Sends one request, once. Returns the reply's status and body."""
        outcome = self._exchange(request)
        if outcome is None:
            message = "The token is empty or malformed, or a header is."
            raise ToolgrantError("unauthorized", message, "Copy it again, on one line.")
        if isinstance(outcome, OSError | HTTPException | UnicodeError):
            message = f"No reply from {self.url}: {str(outcome).strip() or type(outcome).__name__}."
            hint = advise(request, "Check the URL, and that the server runs.")
            raise ToolgrantError("server_unreachable", message, hint) from outcome
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def _exchange(self, request: Request) -> tuple[int, bytes] | BaseException | None:
        """Returns an exception in place of raising it, without the frames whose variables hold the token."""
        given = self.credentials.headers()
        if given is None:
            return None
        headers = _DEFAULT_HEADERS | ({"content-type": "application/json"} if request.body else {}) | given
        try:
            with closing(self._new_connection()) as connection:
                connection.connect()
                # A server may refuse a large body and hang up before all of it is sent. Its reply says why.
                with suppress(ConnectionError, ssl.SSLEOFError):
                    connection.request(request.method, self._base_path + request.path, request.body, headers)
                with connection.getresponse() as reply:
                    return reply.status, reply.read()
        except BaseException as error:
            error.__context__ = error.__cause__ = None
            return error.with_traceback(None)
