// OpenTelemetry's standard variables. Its SDK would replace a bad value with a default and say nothing, so they are read here.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { codeOf, Fault } from "../../core/fault.ts";
import { quoted } from "../../core/text/escape.ts";

export interface TraceSettings {
  /** It and the headers may hold a credential. */
  url: string;
  headers: Record<string, string>;
  protocol: "http/protobuf" | "http/json";
  compression: "none" | "gzip";
  timeoutMillis: number;
  tls: Record<"ca" | "cert" | "key", Buffer | undefined>;
  resource: Record<string, string>;
  /** `ratio` is the share of traces to keep. With `followsParent`, a caller that sends a trace decides instead. */
  sampler: { ratio: number; followsParent: boolean };
  batch: Record<
    "maxQueueSize" | "maxExportBatchSize" | "scheduledDelayMillis" | "exportTimeoutMillis",
    number
  >;
}

interface Variable {
  name: string;
  value: string | undefined;
}

const SAMPLERS = ["always_on", "always_off", "traceidratio"].flatMap((name) => [`parentbased_${name}`, name]);
const HEADER = /^[\w!#$%&'*+.^`|~-]+=[ -~]*$/;

function invalid({ name, value = "" }: Variable, expected: string, problem = `is ${quoted(value)}`): Fault {
  const hint = `Set it to ${expected}. OTEL_TRACES_EXPORTER=none turns toolgrant's traces off.`;
  return new Fault("invalid_setting", `${name} ${problem}.`, hint);
}

/** The first choice is the default. */
function choice<const Choice extends string>(variable: Variable, choices: Choice[]): Choice {
  const chosen = choices.find((one) => one === (variable.value?.toLowerCase() ?? one));
  if (chosen === undefined) throw invalid(variable, `one of ${choices.join(", ")}`);
  return chosen;
}

function positiveInteger(variable: Variable, fallback: number): number {
  const { value = String(fallback) } = variable;
  if (!/^[1-9][0-9]{0,8}$/.test(value)) throw invalid(variable, "a whole number above 0");
  return Number(value);
}

/** Returns undefined unless it is `NAME=VALUE`, with the value percent-encoded. */
function readPair(text: string): [string, string] | undefined {
  const [, name, value = ""] = /^([^=]+)=(.*)$/.exec(text.trim()) ?? [];
  try {
    return name === undefined ? undefined : [name.trim(), decodeURIComponent(value.trim())];
  } catch {
    return undefined;
  }
}

/** No error quotes the value, since headers hold credentials. */
function pairs(variable: Variable, shape?: RegExp): Record<string, string> {
  const entries = (variable.value ?? "").split(",").filter((text) => text.trim() !== "");
  return Object.fromEntries(
    entries.map(readPair).map((pair) => {
      if (pair && (shape?.test(pair.join("=")) ?? true)) return pair;
      throw invalid(variable, "NAME=VALUE,NAME=VALUE, with each value percent-encoded", "is malformed");
    }),
  );
}

function readUrl(variable: Variable): string {
  const url = URL.parse(variable.value ?? "http://localhost:4318");
  if (url === null || !/^https?:$/.test(url.protocol))
    throw invalid(
      variable,
      "the collector's OTLP/HTTP address, such as http://collector:4318",
      "is not an HTTP(S) URL",
    );
  if (!variable.name.includes("_TRACES_")) url.pathname = url.pathname.replace(/\/?$/, "/v1/traces");
  return url.href;
}

function readProtocol(variable: Variable): TraceSettings["protocol"] {
  if (variable.value?.toLowerCase() !== "grpc") return choice(variable, ["http/protobuf", "http/json"]);
  const expected = "http/protobuf, and name the collector's HTTP port, which is usually 4318";
  throw invalid(variable, expected, "is grpc, and toolgrant sends traces only over HTTP");
}

function readSampler(variable: Variable, argument: Variable): TraceSettings["sampler"] {
  const name = choice(variable, SAMPLERS);
  const ratio = name.endsWith("ratio") ? Number(argument.value ?? 1) : Number(name.endsWith("_on"));
  if (!(ratio >= 0 && ratio <= 1)) throw invalid(argument, "a number from 0 to 1");
  return { ratio, followsParent: name.startsWith("parentbased_") };
}

function readPem(variable: Variable, cwd: string): Buffer | undefined {
  try {
    return variable.value === undefined ? undefined : readFileSync(resolve(cwd, variable.value));
  } catch (error) {
    throw invalid(variable, "the path of a PEM file", `cannot be read (${codeOf(error)})`);
  }
}

/** Returns undefined unless the variables name a collector, or ask for the default one with OTEL_TRACES_EXPORTER=otlp. */
export function readTraceSettings(env: NodeJS.ProcessEnv, cwd: string): TraceSettings | undefined {
  const otel = (name: string): Variable => ({
    name: `OTEL_${name}`,
    value: env[`OTEL_${name}`]?.trim() || undefined,
  });
  const otlp = (name: string): Variable => {
    const forTraces = otel(`EXPORTER_OTLP_TRACES_${name}`);
    return forTraces.value === undefined ? otel(`EXPORTER_OTLP_${name}`) : forTraces;
  };
  const [exporter, endpoint] = [otel("TRACES_EXPORTER"), otlp("ENDPOINT")];
  const isAsked = (exporter.value ?? endpoint.value) !== undefined;
  const isDisabled = otel("SDK_DISABLED").value?.toLowerCase() === "true";
  const exporters = (exporter.value ?? "otlp").toLowerCase().split(/\s*,\s*/);
  if (!isAsked || isDisabled || exporters.includes("none")) return undefined;
  if (!exporters.includes("otlp")) throw invalid(exporter, "otlp");

  const serviceName = otel("SERVICE_NAME").value;
  return {
    url: readUrl(endpoint),
    headers: pairs(otlp("HEADERS"), HEADER),
    protocol: readProtocol(otlp("PROTOCOL")),
    compression: choice(otlp("COMPRESSION"), ["none", "gzip"]),
    timeoutMillis: positiveInteger(otlp("TIMEOUT"), 10_000),
    tls: {
      ca: readPem(otlp("CERTIFICATE"), cwd),
      cert: readPem(otlp("CLIENT_CERTIFICATE"), cwd),
      key: readPem(otlp("CLIENT_KEY"), cwd),
    },
    resource: { ...pairs(otel("RESOURCE_ATTRIBUTES")), ...(serviceName && { "service.name": serviceName }) },
    sampler: readSampler(otel("TRACES_SAMPLER"), otel("TRACES_SAMPLER_ARG")),
    batch: {
      maxQueueSize: positiveInteger(otel("BSP_MAX_QUEUE_SIZE"), 2_048),
      maxExportBatchSize: positiveInteger(otel("BSP_MAX_EXPORT_BATCH_SIZE"), 512),
      scheduledDelayMillis: positiveInteger(otel("BSP_SCHEDULE_DELAY"), 5_000),
      exportTimeoutMillis: positiveInteger(otel("BSP_EXPORT_TIMEOUT"), 30_000),
    },
  };
}
