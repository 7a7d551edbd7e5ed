"""Turns an operation's input into a request, and a reply into its result."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from ._error import ToolgrantError
from ._json import format_json, is_list, parse_json


class Request(NamedTuple):
    method: str
    path: str
    """Below `/api/v1`, with the query."""
    body: bytes | None


def _parameter(value: object) -> str:
    """A value as it is written in a path or a query: as in JSON, but with no quotes around text."""
    text = format_json(value)
    return str(parse_json(text)) if text.startswith('"') else text


def _path_segment(name: str, value: object) -> str:
    text = _parameter(value)
    # Servers remove dot segments, and an empty one shortens the path, which would then be another route's.
    if text in ("", ".", ".."):
        raise ToolgrantError("invalid_input", f"The {name} is missing.", "Give it; nothing was sent.")
    return quote(text, safe="")


def _query_string(fields: Mapping[str, Any]) -> str:
    # A list is given by repeating its name, and `name=` is the empty list.
    pairs = [
        (name, _parameter(item))
        for name, value in fields.items()
        for item in ((value or [""]) if is_list(value) else [value])
    ]
    return f"?{urlencode(pairs)}" if pairs else ""


def encode_request(route: str, fields: Mapping[str, Any]) -> Request:
    """`route` is "METHOD /path/{field}". The fields that are not in the path go in the query or the body."""
    method, pattern = route.split(" ")
    rest = dict(fields)
    try:
        path = re.sub(r"\{(\w+)\}", lambda match: _path_segment(match[1], rest.pop(match[1], "")), pattern)
        if method in ("GET", "DELETE"):
            return Request(method, path + _query_string(rest), None)
        return Request(method, path, format_json(rest).encode())
    except (TypeError, ValueError, RecursionError) as error:
        message = f"The input is not JSON: {error}."
        raise ToolgrantError("invalid_input", message, "Correct it; nothing was sent.") from None


def advise(request: Request, hint: str) -> str:
    """The hint for a request that got no answer from toolgrant."""
    return hint if request.method == "GET" else f"{hint} A change may still have been made."


def decode_reply(request: Request, status: int, body: bytes) -> dict[str, Any]:
    try:
        reply = parse_json(body)
    except (ValueError, RecursionError):
        reply = None
    match reply:
        case dict() if 200 <= status < 300:
            return reply
        case {"code": str(code), "detail": str(detail)}:
            raise ToolgrantError(code, detail, str(reply.get("hint") or ""), status)
    hint = "Check the server's URL, which has no /api/v1 or /mcp, and any proxy in front of it."
    message = f"The reply (HTTP {status}) is not from toolgrant's API."
    raise ToolgrantError("bad_reply", message, advise(request, hint), status)
