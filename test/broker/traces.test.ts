import { expect, onTestFinished, test } from "vitest";
import { selfSigned } from "../support/certificates.ts";
import { runBuilt } from "../support/cli.ts";
import { startCollector } from "../support/collector.ts";
import { createGate } from "../support/gate.ts";
import { toolgrant } from "../support/in-process.ts";
import { reservePort } from "../support/ports.ts";
import { has } from "../support/programs.ts";
import { callAs, checkout, RUN, runGrant } from "../support/runs.ts";
import { text } from "../support/upstream.ts";
import { eventually, governedTracker } from "../support/world.ts";

const [SERVER, CLIENT] = [2, 3];
const ERROR = 2;
const TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736";
const PARENT_ID = "00f067aa0ba902b7";
const traceparent = (flags, traceId = TRACE_ID) => `00-${traceId}-${PARENT_ID}-${flags}`;
const KEY = { key: "PAY-1" };
const CALL = ["call", "tracker", "get_issue", JSON.stringify(KEY)];

const traced = (collector, { env = {}, spawn = false, ...options } = {}) =>
  governedTracker({ ...options, world: { spawn, env: { ...collector.env, ...env } } });
const warnings = (broker) => broker.logs().filter(({ msg }) => msg === "Spans were dropped.");

test("a call is a server span with a client span inside, between the caller's trace and the upstream's", async () => {
  const collector = await startCollector();
  const { world, tracker, agent } = await traced(collector, {
    env: {
      OTEL_SERVICE_NAME: "gateway",
      OTEL_TRACES_SAMPLER: "always_on",
      OTEL_RESOURCE_ATTRIBUTES: "deployment.environment.name=staging",
      OTEL_EXPORTER_OTLP_HEADERS: "x-api-key=a%20b",
      OTEL_EXPORTER_OTLP_COMPRESSION: "gzip",
    },
  });

  await agent.call("tracker__get_issue", KEY, {
    _meta: { traceparent: traceparent("00"), tracestate: "acme=1,b=2" },
  });

  await eventually(() => collector.spans()).toHaveLength(2);
  const [client, server] = collector.spans();
  const [receipt] = await world.receipts();
  const common = {
    "mcp.method.name": "tools/call",
    "gen_ai.operation.name": "execute_tool",
    "mcp.protocol.version": "2026-07-28",
    "jsonrpc.request.id": expect.stringMatching(/^\d+$/),
    "network.transport": "tcp",
    "network.protocol.name": "http",
  };
  const inTrace = { traceId: TRACE_ID, traceState: "acme=1,b=2", status: { code: 0 }, links: [] };
  expect(server).toMatchObject({
    ...inTrace,
    name: "tools/call tracker__get_issue",
    kind: SERVER,
    parentSpanId: PARENT_ID,
  });
  expect(server.attributes).toEqual({
    ...common,
    "gen_ai.tool.name": "tracker__get_issue",
    "client.address": "127.0.0.1",
    "toolgrant.connector": "tracker",
    "toolgrant.invocation_id": receipt.invocationId,
    "toolgrant.outcome": "completed",
  });
  expect(client).toMatchObject({
    ...inTrace,
    name: "tools/call get_issue",
    kind: CLIENT,
    parentSpanId: server.spanId,
  });
  expect(client.attributes).toEqual({
    ...common,
    "gen_ai.tool.name": "get_issue",
    "server.address": "127.0.0.1",
    "server.port": Number(new URL(tracker.url).port),
  });
  const times = [
    server.startTimeUnixNano,
    client.startTimeUnixNano,
    client.endTimeUnixNano,
    server.endTimeUnixNano,
  ];
  expect(times).toEqual(times.toSorted());
  expect(Math.abs(times[0] / 1e6 - Date.parse(receipt.at))).toBeLessThan(60_000);
  expect(server.resource).toMatchObject({
    "service.name": "gateway",
    "deployment.environment.name": "staging",
  });
  expect(collector.requests[0]).toMatchObject({
    path: "/v1/traces",
    headers: { "x-api-key": "a b", "content-encoding": "gzip" },
  });

  const passedOn = { traceparent: `00-${TRACE_ID}-${client.spanId}-01`, tracestate: "acme=1,b=2" };
  expect(tracker.requests.find(({ method }) => method === "tools/call")).toMatchObject({
    headers: passedOn,
    message: { params: { _meta: passedOn } },
  });
  expect(receipt.traceId).toBe(TRACE_ID);
});

test("refusals and failures have spans, which hold no argument, result, secret or made-up name", async () => {
  const collector = await startCollector();
  function run({ key }) {
    if (key === "canary-error") return { ...text("canary-result"), isError: true };
    if (key === "canary-throw") throw Object.assign(new Error("canary-message"), { code: -32602 });
    return text("canary-result");
  }
  const { world, tracker, broker, agent } = await traced(collector, {
    env: { TOOLGRANT_RECORD: "arguments,results", OTEL_BSP_SCHEDULE_DELAY: "600000" },
    upstream: {
      sdk: 1,
      stateful: true,
      headers: { authorization: "Bearer canary-credential" },
      tools: { get_issue: { run } },
    },
  });
  const read = (key) => agent.call("tracker__get_issue", { key });

  await read("canary-error");
  await read("canary-throw");
  await agent.call("tracker__create_issue", { title: "canary-title" });
  await agent.call("canary-name");
  tracker.intercept(
    ({ method }, _req, res) => method === "tools/call" && res.writeHead(500).end("canary-page"),
  );
  await read("canary-crash");
  await world.admin("key_revoke", { id: agent.key.id });
  await callAs(broker, agent.key, "get_issue", KEY);
  expect(collector.requests).toEqual([]);
  await broker.stop();

  const spans = collector.spans();
  const facts = ({ name, attributes: of }) => [
    name,
    of["error.type"],
    of["toolgrant.outcome"],
    of["toolgrant.code"],
  ];
  expect(spans.map((span) => facts(span).filter(Boolean).join(" | "))).toEqual([
    "tools/call get_issue | tool_error",
    "tools/call tracker__get_issue | tool_error | completed",
    "tools/call get_issue | -32602",
    "tools/call tracker__get_issue | tool_error | failed | upstream_refused",
    "tools/call tracker__create_issue | tool_error | denied | not_granted",
    "tools/call | tool_error | denied | not_granted",
    "tools/call get_issue | 500",
    "tools/call tracker__get_issue | tool_error | unresolved | outcome_unknown",
    "tools/call | 401",
  ]);
  expect(spans.map(({ status }) => status)).toEqual(spans.map(() => ({ code: ERROR })));
  expect(spans[2].attributes).toMatchObject({
    "rpc.response.status_code": "-32602",
    "mcp.protocol.version": "2025-11-25",
  });
  const servers = spans.filter(({ attributes }) => attributes["toolgrant.invocation_id"]);
  expect((await world.receipts()).map(({ traceId }) => traceId)).toEqual(
    servers.map(({ traceId }) => traceId),
  );
  for (const secret of ["canary", agent.key.token, tracker.calls[0].session])
    expect(JSON.stringify(spans)).not.toContain(secret);
});

test("the sampler decides, an unsampled trace still goes on, and a second parent becomes a link", async () => {
  const collector = await startCollector();
  const { world, tracker, broker, agent } = await traced(collector, {
    env: { OTEL_TRACES_SAMPLER: "parentbased_always_off" },
  });
  const otherId = "1".repeat(32);

  await callAs(broker, agent.key, "get_issue", KEY);
  await callAs(broker, agent.key, "get_issue", KEY, { traceparent: traceparent("00") });
  await fetch(`${broker.url}/mcp/tracker`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${agent.key.token}`,
      "content-type": "application/json",
      traceparent: traceparent("01", otherId),
    },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: `\ud800\0${"i".repeat(1_000)}`,
      method: "tools/call",
      params: { name: "get_issue", arguments: KEY, _meta: { traceparent: traceparent("03") } },
    }),
  });
  await broker.stop();

  expect(collector.spans()).toMatchObject([
    { traceId: TRACE_ID, links: [] },
    {
      traceId: TRACE_ID,
      links: [{ traceId: otherId, spanId: PARENT_ID }],
      attributes: { "jsonrpc.request.id": `\\u{d800}\\u{0}${"i".repeat(62)}…` },
    },
  ]);
  const [{ traceId: own }] = await world.receipts();
  expect(tracker.calls.map(({ headers }) => headers.traceparent.replace(/-\w{16}-/, " "))).toEqual([
    `00-${own} 00`,
    `00-${TRACE_ID} 00`,
    `00-${TRACE_ID} 01`,
  ]);
});

test("a command sends its spans before it ends, and like a server runs with settings that it cannot use", async () => {
  const collector = await startCollector();
  const { world, agent } = await traced(collector, { env: { OTEL_BSP_SCHEDULE_DELAY: "600000" } });
  const call = () => toolgrant(CALL, { env: { ...world.env, TOOLGRANT_TOKEN: agent.key.token } });
  await world.apply(checkout({ startedBy: { groups: ["payments"] } }), runGrant());
  const flags = Object.entries(RUN).flatMap(([name, value]) => [`--${name}`, value]);
  const request = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "tracker__get_issue", arguments: KEY },
  };
  const init = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
  };
  const script = `fetch(process.env.TOOLGRANT_MCP_URL, ${JSON.stringify(init)})`;

  await call();
  const exec = await runBuilt(["exec", ...flags, "--", process.execPath, "-e", script], {
    cwd: world.dir,
    env: world.env,
  });
  world.env.OTEL_EXPORTER_OTLP_PROTOCOL = "grpc";
  const untraced = await call();

  expect(exec.code, exec.stderr).toBe(0);
  const servers = collector.spans().filter(({ kind }) => kind === SERVER);
  expect(servers[0].resource["service.name"]).toBe("toolgrant");
  expect((await world.receipts()).map(({ traceId }) => traceId)).toEqual([
    servers[0].traceId,
    servers[1].traceId,
    null,
  ]);
  expect(untraced).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("Calls are not traced. OTEL_EXPORTER_OTLP_PROTOCOL is grpc"),
  });
  const broker = await world.start("broker");
  expect((await callAs(broker, agent.key, "get_issue", KEY)).code).toBe("ok");
  expect(broker.logs()).toContainEqual(
    expect.objectContaining({ msg: "Calls are not traced.", reason: expect.stringContaining("is grpc") }),
  );
});

test("a slow collector holds up no call, and what does not fit the queue is dropped with one warning", async () => {
  const gate = createGate();
  const collector = await startCollector();
  collector.answer = async (res) => (await gate.hold(res)).end();
  const { broker, agent } = await traced(collector, {
    env: { OTEL_BSP_MAX_QUEUE_SIZE: "4", OTEL_BSP_MAX_EXPORT_BATCH_SIZE: "1" },
  });

  for (let call = 0; call < 10; call++)
    expect((await callAs(broker, agent.key, "get_issue", KEY)).code).toBe("ok");
  gate.open();
  await eventually(() => collector.spans()).toHaveLength(5);
  await broker.stop();

  expect(collector.spans()).toHaveLength(5);
  expect(warnings(broker)).toMatchObject([{ reason: expect.stringContaining("OTEL_BSP_MAX_QUEUE_SIZE") }]);
});

test.each([
  ["hangs", (collector) => Object.assign(collector, { answer() {} }), "in time"],
  [
    "asks for a long wait",
    (collector) =>
      Object.assign(collector, { answer: (res) => res.writeHead(503, { "retry-after": "500" }).end() }),
    /retry/i,
    "600000",
  ],
  ["is gone", (collector) => collector.close(), /in time|ECONNREFUSED/],
  [
    "refuses",
    (collector) => Object.assign(collector, { answer: (res) => res.writeHead(401, "canary").end("canary") }),
    "HTTP 401",
  ],
])(
  "if the collector %s, calls work, one warning says so, and the process still ends",
  async (_name, spoil, reason, delay = "1") => {
    const { port, release } = await reservePort();
    onTestFinished(release);
    const collector = await startCollector({ port, protocol: "http/protobuf" });
    spoil(collector);
    const env = {
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.url}/canary`,
      OTEL_EXPORTER_OTLP_HEADERS: "authorization=canary",
      OTEL_EXPORTER_OTLP_TIMEOUT: "600000",
      OTEL_BSP_EXPORT_TIMEOUT: "600000",
      OTEL_BSP_SCHEDULE_DELAY: delay,
    };
    const { broker, agent } = await traced(collector, { env, spawn: true });

    for (let call = 0; call < 5; call++)
      expect((await callAs(broker, agent.key, "get_issue", KEY)).code).toBe("ok");

    expect(await broker.stop(), broker.output).toBe(0);
    expect(warnings(broker)).toMatchObject([{ reason: expect.stringMatching(reason) }]);
    expect(warnings(broker)[0].reason).toContain(collector.url);
    expect(broker.output).not.toContain("canary");
  },
);

test.skipIf(!has("openssl"))("a collector with a private CA can ask for a client certificate", async () => {
  const [own, ours] = [selfSigned(), selfSigned()];
  const collector = await startCollector({ tls: { ...own, ca: ours.cert, requestCert: true } });
  const env = {
    OTEL_EXPORTER_OTLP_CERTIFICATE: own.certificateFile,
    OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE: ours.certificateFile,
    OTEL_EXPORTER_OTLP_CLIENT_KEY: ours.certificateFile.replace(/pem$/, "key"),
  };
  const { agent } = await traced(collector, { env });

  await agent.call("tracker__get_issue", KEY);

  await eventually(() => collector.spans()).toHaveLength(2);
});

test("OpenTelemetry is loaded only if its variables ask for traces", async () => {
  const collector = await startCollector();
  const { world, agent } = await governedTracker();
  async function loads(variables) {
    const env = { ...world.env, ...variables, TOOLGRANT_TOKEN: agent.key.token, NODE_DEBUG: "module" };
    const { code, stderr } = await runBuilt(CALL, { env });
    expect(code).toBe(0);
    // prom-client loads the API, which does nothing by itself.
    return /load "[^"]*@opentelemetry\/(?!api\/)/.test(stderr);
  }

  expect([await loads({}), await loads(collector.env)]).toEqual([false, true]);
});
