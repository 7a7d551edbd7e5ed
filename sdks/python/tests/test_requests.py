import json
import os
import pickle
import signal
import socket
import threading
import traceback
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum
from functools import partial
from typing import Any
from unittest.mock import patch

from stand_in import Received, problem, reply, serve

from toolgrant import Client, ToolgrantError

TOKEN = "s3cret-token"


class Requests(unittest.TestCase):
    def failure(self, action: Callable[[], object]) -> ToolgrantError:
        """Also checks that the token is nowhere in the error, nor in a variable of any of its frames."""
        try:
            action()
        except ToolgrantError as error:
            self.assert_hides_token(error)
            return error
        self.fail("It succeeded.")

    def assert_hides_token(self, error: BaseException) -> None:
        frames = error.__traceback__ and error.__traceback__.tb_next
        report = traceback.TracebackException(type(error), error, frames, capture_locals=True)
        self.assertNotIn("s3cret", "".join(report.format()) + repr(error))

    def test_nothing_is_sent_twice_and_no_redirect_is_followed(self) -> None:
        elsewhere, strays = serve(self, reply({}))
        cases = [
            *((reply(b"", s, f"Location: {elsewhere}"), "bad_reply", s) for s in (301, 302, 303, 307, 308)),
            (reply({}, 307, "Location: /other"), "bad_reply", 307),
            (reply(b"<html>Sign in</html>"), "bad_reply", 200),
            (reply(b"\xff\xfe\xfd", 502), "bad_reply", 502),
            (reply([]), "bad_reply", 200),
            (reply({"message": "Forbidden"}, 403), "bad_reply", 403),
            (reply(b"", 401, 'WWW-Authenticate: Basic realm="proxy"'), "bad_reply", 401),
            (problem("unauthorized", 401), "unauthorized", 401),
            (problem("rate_limited", 429), "rate_limited", 429),
            (problem("store_unavailable", 503), "store_unavailable", 503),
            (b"", "server_unreachable", None),
            (b"SSH-2.0\r\n", "server_unreachable", None),
            (reply({"cut": "short"})[:-3], "server_unreachable", None),
        ]
        for answer, code, status in cases:
            with self.subTest(answer=answer):
                url, received = serve(self, answer)
                client = Client(url=url, token=TOKEN)
                read, write = self.failure(client.status), self.failure(client.sync)
                self.assertEqual({(error.code, error.status) for error in (read, write)}, {(code, status)})
                self.assertEqual([one.line for one in received], ["GET /api/v1/status", "POST /api/v1/sync"])
                self.assertNotIn("may still", read.hint)
                self.assertEqual("may still" in write.hint, code in ("bad_reply", "server_unreachable"))
        self.assertEqual(strays, [])

    def test_an_error_says_what_to_do_and_can_be_pickled(self) -> None:
        url, _ = serve(self, problem("run_blocked"))
        error = pickle.loads(pickle.dumps(self.failure(Client(url, TOKEN).status)))
        self.assertEqual((error.code, error.message, error.hint), ("run_blocked", "It failed.", "Do this."))
        self.assertEqual((error.status, str(error)), (409, "run_blocked: It failed. Do this."))

    def test_a_server_that_is_down_or_silent_is_unreachable(self) -> None:
        with socket.socket() as port:
            port.bind(("127.0.0.1", 0))
            client = Client(f"http://127.0.0.1:{port.getsockname()[1]}", TOKEN, timeout=0.2)
            refused = self.failure(client.status)
            port.listen()
            silent = self.failure(client.status)
        self.assertEqual((refused.code, silent.code), ("server_unreachable",) * 2)
        self.assertIsInstance(refused.__cause__, ConnectionRefusedError)
        self.assertIsInstance(silent.__cause__, TimeoutError)

    def test_an_interrupt_passes_through_without_the_token(self) -> None:
        interrupted = threading.Event()

        def interrupt(_: Received) -> bytes:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
            interrupted.wait()
            return b""

        # A process that was started in the background inherits a SIGINT that is ignored.
        self.addCleanup(
            signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler)
        )
        url, _ = serve(self, interrupt)
        self.addCleanup(interrupted.set)
        try:
            Client(url, TOKEN).status()
        except KeyboardInterrupt as error:
            self.assert_hides_token(error)
        else:
            self.fail("It was not interrupted.")

    def test_settings_come_from_arguments_or_else_the_environment(self) -> None:
        url, received = serve(self, reply({}))
        proxy, proxied = serve(self, reply({}))
        tokens = iter(["first\n", "second"])
        environment = {"TOOLGRANT_URL": f"{url}/prefix/", "TOOLGRANT_TOKEN": TOKEN, "http_proxy": proxy}
        with patch.dict(os.environ, environment, clear=True):
            self.assertEqual(repr(Client()), f"<toolgrant.Client {url}/prefix>")
            Client().status()
            rotating = Client(url, lambda: next(tokens), headers={"X-Team": "pay", "authorization": "no"})
            rotating.status()
            rotating.with_token("other").status()
            rotating.status()
            self.assertEqual(self.failure(Client(token="").status).code, "unauthorized")
        with patch.dict(os.environ, clear=True):
            Client(url).status()
            self.assertEqual(self.failure(Client).code, "invalid_setting")
        self.assertEqual(
            [(one.line, one.headers.get_all("Authorization"), one.headers["X-Team"]) for one in received],
            [
                ("GET /prefix/api/v1/status", [f"Bearer {TOKEN}"], None),
                ("GET /api/v1/status", ["Bearer first"], "pay"),
                ("GET /api/v1/status", ["Bearer other"], "pay"),
                ("GET /api/v1/status", ["Bearer second"], "pay"),
                ("GET /api/v1/status", None, None),
            ],
        )
        self.assertEqual(proxied, [])

    def test_what_is_malformed_is_refused_before_anything_is_sent(self) -> None:
        url, received = serve(self, reply({}))
        for bad in ["", "host:80", "file:///a", "http://", "http://[", f"{url}x", f"{url}?a", f"{url}/a b"]:
            self.assertEqual(self.failure(partial(Client, bad, TOKEN)).code, "invalid_setting", bad)
        with self.assertRaises(ToolgrantError) as caught:
            Client(url.replace("//", f"//ana:{TOKEN}@"))
        self.assertNotIn(TOKEN, str(caught.exception))
        for client in [Client(url, f"{TOKEN}\nmore"), Client(url, "t", headers={"X-Key": f"{TOKEN}\n"})]:
            self.assertEqual(self.failure(client.status).code, "unauthorized")

        client = Client(url, TOKEN)
        cycle: list[object] = []
        cycle.append(cycle)
        for text in ["", ".", "..", "\ud800"]:
            self.assertEqual(self.failure(partial(client.key_revoke, id=text)).code, "invalid_input")
        for value in [b"a", float("nan"), cycle]:
            self.assertEqual(
                self.failure(partial(client.explain, arguments={"a": value})).code, "invalid_input"
            )
        self.assertEqual(received, [])

    def test_a_proxy_that_cannot_be_used_is_an_error_unless_it_is_bypassed(self) -> None:
        create = partial(Client, "https://tools.acme.example", TOKEN)
        with patch.dict(os.environ, {"HTTPS_PROXY": "socks5://127.0.0.1"}, clear=True):
            self.assertEqual(self.failure(create).code, "invalid_setting")
            os.environ["NO_PROXY"] = ".acme.example"
            self.assertEqual(create().url, "https://tools.acme.example")

    def test_arguments_become_fields(self) -> None:
        class Stage(str, Enum):
            REVIEW = "review"

        url, received = serve(self, reply({}))
        client = Client(url, TOKEN)
        noon = datetime(2027, 3, 2, 12, tzinfo=timezone(timedelta(hours=1)))
        fields: dict[str, Any] = {"invocationId": "i", "as": "happened", "reason": "r"}

        client.access(at=noon, tool=None, groups=[], stage=Stage.REVIEW)
        client.review_external_mcp(
            connector="a/b", digest="d", tools=({"name": "n", "as": None},), reason=None
        )
        client.calls_resolve(invocation_id="i", as_="happened", reason="r")
        client.calls_resolve(**fields)
        with self.assertRaisesRegex(TypeError, "both 'as_' and 'as'"):
            client.calls_resolve(as_="not-happened", **fields)
        with self.assertRaisesRegex(TypeError, "unexpected keyword argument 'reasons'"):
            client.calls_resolve(**{**fields, "reasons": []})

        resolved = ("POST /api/v1/calls/i/resolve", '{"as":"happened","reason":"r"}')
        self.assertEqual(
            [(one.line, one.body) for one in received],
            [
                (
                    "GET /api/v1/access?at=2027-03-02T12%3A00%3A00%2B01%3A00&groups=&stage=review",
                    "",
                ),
                ("POST /api/v1/tools/mcp/a%2Fb/review", '{"digest":"d","tools":[{"name":"n","as":null}]}'),
                resolved,
                resolved,
            ],
        )

    def test_numbers_stay_exact_both_ways(self) -> None:
        texts = ["9007199254740993", "0.1", "0.12345678901234567890123", "1E+400", "9" * 5000]
        body = '{"arguments":{"n":[' + ",".join(texts) + "]}}"
        url, received = serve(self, reply(body.encode()))
        client = Client(url, TOKEN)

        arguments = client.calls_show(invocation_id="i")["arguments"]
        client.explain(arguments=arguments)

        self.assertEqual(arguments["n"], [2**53 + 1, 0.1, *map(Decimal, texts[2:])])
        self.assertEqual(received[1].body, body)

    def test_lists_are_fetched_a_page_at_a_time(self) -> None:
        pages = [{"calls": [1, 2], "next": "7"}, {"calls": [], "next": "4"}, {"calls": [3], "next": None}]
        url, received = serve(self, *map(reply, pages * 2))
        client = Client(url, TOKEN)

        calls = client.iter_calls_list(lost_reads=True, page_size=2)
        self.assertEqual(received, [])
        self.assertEqual((next(calls), next(calls), len(received)), (1, 2, 1))
        self.assertEqual(list(calls), [3])
        self.assertEqual(list(client.pages(client.calls_list, cursor="9")), pages)
        self.assertEqual(
            [one.line.partition("?")[2] for one in received],
            [
                *(f"lostReads=true&limit=2{cursor}" for cursor in ["", "&cursor=7", "&cursor=4"]),
                *(f"cursor={cursor}" for cursor in "974"),
            ],
        )

    def test_threads_share_a_client(self) -> None:
        all_in_flight = threading.Barrier(8, timeout=30)

        def echo(request: Received) -> bytes:
            all_in_flight.wait()
            return reply(json.loads(request.body))

        client = Client(serve(self, echo)[0], TOKEN)
        subjects = [str(number) for number in range(32)]
        with ThreadPoolExecutor(8) as pool:
            keys = pool.map(lambda subject: client.key_create(subject=subject), subjects)
        self.assertEqual([key["subject"] for key in keys], subjects)
