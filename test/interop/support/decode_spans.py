"""Decodes export requests with OpenTelemetry's own definitions, and prints them as a list in OTLP's JSON.

Takes files that end in .pb or .json. A field that the definitions do not have is an error.
"""

import base64
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


def with_ids(text: str, convert: Callable[[str], str]) -> Any:
    """OTLP writes ids in hex, where protobuf's own JSON has base64."""
    ids = {"traceId", "spanId", "parentSpanId"}
    return json.loads(text, object_hook=lambda one: {k: convert(v) if k in ids else v for k, v in one.items()})


def decode(file: Path) -> Any:
    request = ExportTraceServiceRequest()
    if file.suffix == ".json":
        json_format.ParseDict(with_ids(file.read_text(), lambda v: base64.b64encode(bytes.fromhex(v)).decode()), request)
    else:
        request.ParseFromString(file.read_bytes())
        whole = request.SerializeToString()
        request.DiscardUnknownFields()
        if request.SerializeToString() != whole:
            sys.exit(f"{file} has unknown fields.")
    return with_ids(json_format.MessageToJson(request), lambda v: base64.b64decode(v).hex())


print(json.dumps([decode(Path(name)) for name in sys.argv[1:]]))
