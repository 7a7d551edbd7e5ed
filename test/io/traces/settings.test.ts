import { expect, test } from "vitest";
import { readTraceSettings } from "../../../src/io/traces/settings.ts";

const ENDPOINT = { EXPORTER_OTLP_ENDPOINT: "https://collector.example/otlp/" };
const read = (variables) =>
  readTraceSettings(
    Object.fromEntries(Object.entries(variables).map(([name, value]) => [`OTEL_${name}`, value])),
    ".",
  );

test.each([
  [{}],
  [
    {
      SERVICE_NAME: "x",
      EXPORTER_OTLP_PROTOCOL: "grpc",
      EXPORTER_OTLP_METRICS_ENDPOINT: "https://collector.example",
    },
  ],
  [{ EXPORTER_OTLP_ENDPOINT: " " }],
  [{ ...ENDPOINT, SDK_DISABLED: "TRUE", TRACES_EXPORTER: "zipkin" }],
  [{ ...ENDPOINT, TRACES_EXPORTER: "none", EXPORTER_OTLP_PROTOCOL: "grpc" }],
])("traces are off with %j", (variables) => {
  expect(read(variables)).toBeUndefined();
});

test.each([
  [{}, { url: "https://collector.example/otlp/v1/traces", protocol: "http/protobuf" }],
  [{ TRACES_EXPORTER: "console, OTLP" }, { url: "https://collector.example/otlp/v1/traces" }],
  [{ SDK_DISABLED: "false" }, { sampler: { ratio: 1, followsParent: true } }],
  [{ EXPORTER_OTLP_ENDPOINT: "", TRACES_EXPORTER: "otlp" }, { url: "http://localhost:4318/v1/traces" }],
  [{ EXPORTER_OTLP_TRACES_ENDPOINT: "https://spans.example/in" }, { url: "https://spans.example/in" }],
  [{ EXPORTER_OTLP_PROTOCOL: "grpc", EXPORTER_OTLP_TRACES_PROTOCOL: "HTTP/JSON" }, { protocol: "http/json" }],
  [{ EXPORTER_OTLP_HEADERS: " a = Basic%20eA==, b=c d," }, { headers: { a: "Basic eA==", b: "c d" } }],
  [
    { RESOURCE_ATTRIBUTES: "service.name=a,b=%C3%A9", SERVICE_NAME: "c" },
    { resource: { "service.name": "c", b: "é" } },
  ],
  [{ TRACES_SAMPLER: "always_off" }, { sampler: { ratio: 0, followsParent: false } }],
  [
    { TRACES_SAMPLER: "parentbased_traceidratio", TRACES_SAMPLER_ARG: "0.25" },
    { sampler: { ratio: 0.25, followsParent: true } },
  ],
  [
    { BSP_EXPORT_TIMEOUT: "7", EXPORTER_OTLP_TIMEOUT: "5" },
    { batch: { exportTimeoutMillis: 7 }, timeoutMillis: 5 },
  ],
])("%j is read", (variables, expected) => {
  expect(read({ ...ENDPOINT, ...variables })).toMatchObject(expected);
});

test.each([
  ["EXPORTER_OTLP_PROTOCOL", "grpc", "is grpc, and toolgrant sends traces only over HTTP"],
  ["TRACES_EXPORTER", "zipkin", 'is "zipkin"'],
  ["EXPORTER_OTLP_ENDPOINT", "user:canary@collector:4318", "is not an HTTP(S) URL"],
  ["EXPORTER_OTLP_TRACES_HEADERS", "Authorization: Bearer canary==", "is malformed"],
  ["EXPORTER_OTLP_HEADERS", "a=canary%0Ab", "is malformed"],
  ["EXPORTER_OTLP_HEADERS", "a=canary%", "is malformed"],
  ["RESOURCE_ATTRIBUTES", "production", "is malformed"],
  ["TRACES_SAMPLER", "xray", 'is "xray"'],
  ["TRACES_SAMPLER_ARG", "10%", 'is "10%"'],
  ["BSP_MAX_QUEUE_SIZE", "0", 'is "0"'],
  ["EXPORTER_OTLP_CERTIFICATE", "no-such.pem", "cannot be read (ENOENT)"],
])("%s=%s is refused", (name, value, problem) => {
  expect(() => read({ ...ENDPOINT, TRACES_SAMPLER: "traceidratio", [name]: value })).toThrow(
    expect.objectContaining({ code: "invalid_setting", message: `OTEL_${name} ${problem}.` }),
  );
});
