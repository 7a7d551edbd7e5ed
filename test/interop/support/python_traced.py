"""Runs the script that its arguments name, with OpenTelemetry's SDK sending each span to the collector in the environment."""

import runpy
import sys

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter()))
trace.set_tracer_provider(provider)

del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
