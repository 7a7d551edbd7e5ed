"""A server on loopback that records each request, and answers as a test tells it to."""

import json
import threading
import unittest
from collections.abc import Callable
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Received(NamedTuple):
    line: str
    headers: Message
    body: str


def reply(body: object, status: int = 200, header: str = "Server: test") -> bytes:
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return f"HTTP/1.1 {status} Status\r\n{header}\r\nContent-Length: {len(data)}\r\n\r\n".encode() + data


def problem(code: str, status: int = 409) -> bytes:
    return reply({"code": code, "detail": "It failed.", "hint": "Do this."}, status, "Retry-After: 0")


def serve(
    test: unittest.TestCase, *answers: bytes | Callable[[Received], bytes]
) -> tuple[str, list[Received]]:
    """Returns its URL and its requests. It gives the answers in turn, and then repeats the last."""
    received: list[Received] = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            request = Received(f"{self.command} {self.path}", self.headers, body)
            received.append(request)
            answer = answers[min(len(received), len(answers)) - 1]
            self.wfile.write(answer(request) if callable(answer) else answer)

        do_GET = do_POST = do_PUT = do_DELETE = answer

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    test.addCleanup(server.server_close)
    test.addCleanup(server.shutdown)
    return f"http://127.0.0.1:{server.server_port}", received
