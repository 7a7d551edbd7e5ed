"""A client of a toolgrant server's API. Start with `Client`."""

from . import types
from ._client import Client
from ._error import ToolgrantError

__all__ = ["Client", "ToolgrantError", "types"]
