import { expect, onTestFinished, test, vi } from "vitest";
import { createGuard } from "../../../src/io/http/guard.ts";
import { callOnce } from "../../../src/io/mcp/call.ts";
import { createChannel, setProtocol } from "../../../src/io/mcp/channel.ts";
import { startEverything } from "../../support/everything.ts";
import { LOOPBACK, text } from "../../support/upstream.ts";
import { BEARER, client, endpointAt, pair, SECRET, SERVERS, sent } from "./world.ts";

const TRACE = {
  traceparent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01",
  tracestate: "acme=1",
};

test.each(SERVERS)("%s: a call arrives once, whole, with its trace", async (_, options) => {
  const { upstream, call } = await pair(options);
  const args = { key: "PAY-1 ünï 😀\n", nested: { list: [1, null] } };

  const exchange = await call({ arguments: args, trace: TRACE });

  expect(exchange).toMatchObject({ kind: "result", result: text(JSON.stringify(args)) });
  expect(upstream.calls).toMatchObject([{ name: "echo", arguments: args, headers: TRACE }]);
  expect(sent(upstream, "tools/call")[0].message.params._meta).toMatchObject({
    ...TRACE,
    progressToken: expect.any(Number),
  });
});

test.each(SERVERS)(
  "%s: an error that the server raises is reported by its code and text",
  async (_, options) => {
    const { call } = await pair(options);
    expect(await call({ name: "missing" })).toEqual({
      kind: "rpc-error",
      code: -32602,
      text: "No tool missing",
    });
  },
);

test.each([1, 2])("SDK %i: progress is relayed, then the result", async (sdk) => {
  const result = { content: [], structuredContent: { n: 1 }, isError: true };
  const run = async (_args, { progress }) => {
    await progress(1, 2, "Half way.");
    await progress(2);
    return result;
  };
  const { call } = await pair({ sdk, tools: { echo: { run } } }, BEARER, SECRET);
  const onProgress = vi.fn(() => {
    throw new Error("The agent has gone.");
  });

  expect(await call({ onProgress })).toMatchObject({ kind: "result", result });
  expect(onProgress.mock.calls).toEqual([
    [{ progress: 1, total: 2, message: "Half way." }],
    [{ progress: 2 }],
  ]);
});

const marked = (type, header) => ({ type, "x-mcp-header": header });
const ROUTED = {
  inputSchema: {
    type: "object",
    properties: {
      owner: marked("string", "Owner"),
      constructor: marked("string", "Absent"),
      page: {
        type: "object",
        properties: { size: marked("integer", "Size"), all: marked("boolean", "All") },
      },
    },
  },
};

test.each(["acme", "", " padded ", "Zürich 😀", "two\r\nlines", "=?base64?YQ==?="])(
  "a 2026 server finds the name and the argument %j mirrored in headers",
  async (owner) => {
    const { upstream, call } = await pair({ tools: { größe: ROUTED } });
    const args = { owner, page: { size: 0, all: false }, constructor: null };

    expect((await call({ name: "größe", arguments: args, definition: ROUTED })).kind).toBe("result");
    const { headers } = upstream.calls[0];
    expect(headers).toMatchObject({
      "mcp-method": "tools/call",
      "mcp-param-size": "0",
      "mcp-param-all": "false",
    });
    expect(headers["mcp-param-absent"]).toBeUndefined();
  },
);

test("a 2026 server that wants a header which the reviewed tool lacks is asked once", async () => {
  const { upstream, call } = await pair({ tools: { echo: ROUTED } });
  expect(await call({ arguments: { owner: "acme" } })).toMatchObject({ kind: "rpc-error", code: -32020 });
  expect(sent(upstream, "tools/call")).toHaveLength(1);
  expect(sent(upstream, "tools/list")).toHaveLength(0);
});

test("replies in SSE leave their connections to be used again", async () => {
  const { upstream, call } = await pair({ sdk: 1 });
  for (let round = 0; round < 40; round++) await call();
  expect(upstream.calls).toHaveLength(40);
  expect(upstream.connections).toBeLessThanOrEqual(4);
});

test("the reference server is discovered and called, reports progress, and can disown a session", async () => {
  const everything = await startEverything();
  onTestFinished(() => everything.close());
  const { discover, call } = client();
  const endpoint = endpointAt(everything.url);
  const onProgress = vi.fn();

  const { catalog } = await discover(endpoint);
  const sum = await call(endpoint, { name: "get-sum", arguments: { a: 2, b: 3 } });
  const slow = {
    name: "trigger-long-running-operation",
    arguments: { duration: 0.02, steps: 2 },
    onProgress,
  };

  expect(catalog.tools.map(({ name }) => name)).toContain("get-sum");
  expect(sum.result.content[0].text).toContain("5");
  expect((await call(endpoint, slow)).kind).toBe("result");
  expect(onProgress).toHaveBeenLastCalledWith({ progress: 2, total: 2 });

  const guard = createGuard(LOOPBACK);
  onTestFinished(() => guard.close());
  const forgotten = createChannel(guard, endpoint);
  setProtocol(forgotten, "2025-11-25", "forgotten");
  const onOutdated = vi.fn();
  const exchange = await callOnce(forgotten, endpoint, { name: "echo", arguments: {} }, onOutdated);
  expect(exchange).toEqual({ kind: "http-error", status: 400, sessionLost: true });
  expect(onOutdated).toHaveBeenCalledOnce();
});
