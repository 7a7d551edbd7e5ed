"""Reads and writes JSON without changing any number, since a tool's arguments may hold any."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Any


def _parse_int(text: str) -> int | Decimal:
    try:
        return int(text)
    except ValueError:
        # Python refuses over 4,300 digits. One such argument must not make a page of receipts unreadable.
        return Decimal(text)


def _parse_float(text: str) -> float | Decimal:
    rounded = float(text)
    try:
        exact = Decimal(text)
    except InvalidOperation:
        # The exponent has more digits than even a Decimal's.
        return rounded
    return rounded if Decimal(repr(rounded)) == exact else exact


def parse_json(data: bytes | str) -> Any:
    """Like `json.loads`, but a number that an int or a float cannot hold becomes a Decimal."""
    return json.loads(data, parse_int=_parse_int, parse_float=_parse_float)


def is_list(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray)


def format_json(value: Any) -> str:
    """Like `json.dumps`, but it also takes any mapping or sequence, a Decimal and a datetime."""
    if isinstance(value, Mapping):
        members = (
            f"{json.dumps(key if isinstance(key, str) else str(key))}:{format_json(item)}"
            for key, item in value.items()
        )
        return "{" + ",".join(members) + "}"
    if is_list(value):
        return "[" + ",".join(map(format_json, value)) + "]"
    if isinstance(value, Decimal) and value.is_finite():
        return str(value)
    return json.dumps(value.isoformat() if isinstance(value, datetime) else value, allow_nan=False)
