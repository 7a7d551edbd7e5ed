import copy
import logging
import os
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

from ._error import ToolgrantError
from ._operations import Operations
from ._transport import Credentials, Transport
from .types import Run, RunStartResponse

_PENDING_POLL_SECONDS = 0.25

_log = logging.getLogger("toolgrant")


class _StartedRun(dict[str, Any]):
    """A run whose repr leaves out its token, since it is a variable of the frame in which an agent fails."""

    def __repr__(self) -> str:
        return repr({**self, "token": "[token]"})


class Client(Operations):
    """A client of a toolgrant server's API, with a method for each operation.

    The methods raise `ToolgrantError`. Each sends one request, and follows no redirect. Threads may share a
    client, and it has nothing to close.

    Args:
        url: The server's URL, without `/api/v1`. Default: TOOLGRANT_URL.
        token: An API key, an Issuer's JWT or a run's token; or a function that returns the current one.
            Default: TOOLGRANT_TOKEN.
        timeout: For how many seconds the server may be silent. None waits for ever.
        headers: Sent with every request.
        ssl_context: For a private CA or a client certificate. Default: `ssl.create_default_context()`.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | Callable[[], str] | None = None,
        *,
        timeout: float | None = 300,
        headers: Mapping[str, str] | None = None,
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        # An empty token is an error. It must not fall back on the environment's, which may allow more.
        if token is None:
            token = os.environ.get("TOOLGRANT_TOKEN") or None
        credentials = Credentials(token, headers or {})
        # A bad URL raises below, and error reporters print this frame's variables.
        del token, headers
        if url is None:
            url = os.environ.get("TOOLGRANT_URL", "")
        self._transport = Transport(url, credentials, timeout, ssl_context)

    @property
    def url(self) -> str:
        """The server's URL, with no slash at its end. Agents connect to `{url}/mcp`."""
        return self._transport.url

    def __repr__(self) -> str:
        # An error reporter may ask for it although `__init__` has failed.
        return f"<toolgrant.Client {self.url if hasattr(self, '_transport') else 'with no URL'}>"

    def with_token(self, token: str | Callable[[], str]) -> "Client":
        """A client with the same settings and another token, such as a run's, which starts its children."""
        client = copy.copy(self)
        client._transport = copy.copy(self._transport)
        client._transport.credentials = Credentials(token, self._transport.credentials.extra_headers)
        return client

    @contextmanager
    def run(
        self,
        *,
        project: str | None = None,
        repository: str | None = None,
        role: str,
        stage: str,
        task: str | None = None,
        ttl: str | None = None,
        campaign: str | None = None,
        wait: float = 30,
    ) -> Iterator[RunStartResponse]:
        """Start a run as `run_start` does, and finish it when the `with` block ends.

        If the run cannot be finished, that error is raised. But if the block itself raised, its exception
        goes on, and the other is logged as a warning. Once the run is finished, its dict has its final state.

        Args:
            wait: For how many seconds to wait for the run's calls that are still in flight.
        """
        started = _StartedRun(
            self.run_start(
                project=project,
                repository=repository,
                role=role,
                stage=stage,
                task=task,
                ttl=ttl,
                campaign=campaign,
            )
        )
        try:
            yield cast(RunStartResponse, started)
        except BaseException:
            try:
                started.update(self._finish_when_idle(started, wait))
            except Exception as error:
                _log.warning("The run %s could not be finished: %s", started["id"], error)
            raise
        started.update(self._finish_when_idle(started, wait))

    def _finish_when_idle(self, run: _StartedRun, wait: float) -> Run:
        """Asks again only after a refusal, which means that the server did nothing."""
        deadline = time.monotonic() + wait
        client = self
        while True:
            try:
                return client.run_finish(id=run["id"])
            except ToolgrantError as error:
                if error.code == "unauthorized" and client is self:
                    # A run outlives the JWT that started it, and may finish itself.
                    client = self.with_token(run["token"])
                elif error.code == "run_pending" and time.monotonic() < deadline:
                    time.sleep(_PENDING_POLL_SECONDS)
                else:
                    raise
