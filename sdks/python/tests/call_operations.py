"""Calls the operations in a JSON object of inputs, by their keywords. test/sdk/python.test.ts runs it."""

import inspect
import json
import sys

from toolgrant import Client

client = Client()
for name, fields in json.loads(sys.argv[1]).items():
    method = getattr(client, name)
    keywords = {keyword.replace("_", ""): keyword for keyword in inspect.signature(method).parameters}
    method(**{keywords[field.lower()]: value for field, value in fields.items()})
