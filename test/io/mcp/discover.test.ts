import { expect, test } from "vitest";
import { digestOf } from "../../../src/core/digest.ts";
import { createGate } from "../../support/gate.ts";
import {
  answer,
  BEARER,
  event,
  eventually,
  pair,
  SECRET,
  SERVERS,
  SSE_TYPE,
  sendJson,
  sent,
} from "./world.ts";

const tool = (name, more = {}) => ({ name, inputSchema: { type: "object" }, ...more });
const messageOf = (discovery) => discovery.problem?.message;

test.each(SERVERS)(
  "%s: every page is listed as sent, no tool runs, and no session stays",
  async (_, options) => {
    const odd = { description: "Odd.", inputSchema: { oneOf: [true], "x-unknown": 1 }, vendor: { tier: 2 } };
    const rawTools = [tool("c"), tool("__proto__", odd), tool("a.b")];
    const { upstream, discover } = await pair({ ...options, rawTools, pageSize: 2 });

    const { catalog } = await discover();

    expect(catalog.tools.map(({ name }) => name)).toEqual(["__proto__", "a.b", "c"]);
    expect(catalog.tools[0]).toMatchObject({
      definition: odd,
      digest: digestOf({ name: "__proto__", ...odd }),
    });
    expect(sent(upstream, "tools/list")).toHaveLength(2);
    expect(sent(upstream, "tools/call")).toHaveLength(0);
    await eventually(() => upstream.sessions.size).toBe(0);
  },
);

test("order and paging do not change the digest", async () => {
  const { upstream, discover } = await pair({ rawTools: [tool("a"), tool("b"), tool("c")] });
  const before = await discover();
  upstream.rawTools.reverse();
  upstream.pageSize = 1;
  expect(before.kind).toBe("catalog");
  expect(await discover()).toEqual(before);
});

test.each([
  [
    "repeats a cursor",
    (page) => ({ tools: [tool(`t${page}`)], nextCursor: `c${page % 2}` }),
    "repeated a cursor",
  ],
  ["lists a name twice", (page) => ({ tools: [tool("twin")], nextCursor: page < 2 ? "c" : null }), "twin"],
  ["never ends", (page) => ({ tools: [], nextCursor: `c${page}` }), "limit of 100 pages"],
  ["gives a number as its cursor", () => ({ tools: [], nextCursor: 2 }), "not text"],
  [
    "leaves out the tools",
    (page) => (page < 2 ? { tools: [tool("a")], nextCursor: "c" } : {}),
    "without a list",
  ],
  [
    "is too large over several pages",
    (page) => ({ tools: [], nextCursor: `c${page}`, padding: "x".repeat(3_000_000) }),
    "limit of 8 MiB",
  ],
])("a listing that %s is a problem, with no digest", async (_, resultOf, expected) => {
  const { upstream, discover } = await pair({ sdk: 1, stateful: true });
  let page = 0;
  answer(upstream, "tools/list", (res, { id }) => sendJson(res, { id, result: resultOf(++page) }));

  expect(await discover()).toEqual({
    kind: "problem",
    problem: {
      code: "upstream_refused",
      message: expect.stringContaining(expected),
      hint: expect.any(String),
    },
  });
  expect(page).toBeLessThanOrEqual(100);
  await eventually(() => upstream.sessions.size).toBe(0);
});

test("a later page that is cut off discards the earlier ones", async () => {
  const { upstream, discover } = await pair({ rawTools: [tool("a"), tool("b")], pageSize: 1 });
  upstream.intercept(({ params }, req) => params?.cursor !== undefined && Boolean(req.socket.destroy()));
  expect(messageOf(await discover())).toBe("The connection ended before the server had answered tools/list.");
});

test.each([
  ["ends a 2025 listing", { sdk: 1 }, { start: ["a", ""], "": ["b"] }, ["a"]],
  ["leads on in 2026", {}, { start: ["a", ""], "": ["b", "2"], 2: ["c"] }, ["a", "b", "c"]],
  ["that comes twice ends a 2026 listing", {}, { start: ["a", ""], "": ["b", ""] }, ["a", "b"]],
  [
    "that leads back to the start ends it",
    {},
    { start: ["a", "2"], 2: ["b", ""], "": ["a", "2"] },
    ["a", "b"],
  ],
])("an empty cursor %s", async (_, options, pages, names) => {
  const { upstream, discover } = await pair(options);
  answer(upstream, "tools/list", (res, { id, params }) => {
    const [name, nextCursor] = pages[params.cursor ?? "start"];
    sendJson(res, { id, result: { tools: [{ name, inputSchema: { type: "object" } }], nextCursor } });
  });
  expect((await discover()).catalog.tools.map(({ name }) => name)).toEqual(names);
});

test.each([
  ["lists the same tools in another order", { result: { tools: [tool("b"), tool("a")], nextCursor: "" } }],
  ["calls it invalid", { error: { code: -32602, message: "Invalid cursor" } }],
])("an empty cursor was the end if the 2026 server then %s", async (_, second) => {
  const { upstream, discover } = await pair();
  const first = { result: { tools: [tool("a"), tool("b")], nextCursor: "" } };
  answer(upstream, "tools/list", (res, { id, params }) =>
    sendJson(res, { id, ...(params.cursor === "" ? second : first) }),
  );
  expect((await discover()).catalog?.tools.map(({ name }) => name)).toEqual(["a", "b"]);
});

test("the limit on tools is exact, and stops the paging", async () => {
  const rawTools = ["a", "b", "c"].map((name) => tool(name));
  const { upstream, discover } = await pair({ rawTools, pageSize: 1 }, { limits: { tools: 3 } });
  expect((await discover()).kind).toBe("catalog");

  rawTools.push(tool("d"), tool("e"));
  expect(messageOf(await discover())).toBe("The server lists more than 3 tools, the limit `tools`.");
  expect(sent(upstream, "tools/list")).toHaveLength(3 + 4);
});

test("a server that talks and never answers is given discoveryTime", async () => {
  const { upstream, discover } = await pair({}, { limits: { discoveryTime: "300ms" } });
  answer(upstream, "tools/list", (res) =>
    res.writeHead(200, SSE_TYPE).write(event({ method: "notifications/x" })),
  );
  expect(messageOf(await discover())).toBe(
    "Discovery did not finish within 300ms, the limit `discoveryTime`.",
  );
});

test("an abort stops a discovery, and its session is still ended", async () => {
  const { upstream, discover } = await pair({ stateful: true }, { limits: { discoveryTime: "10m" } });
  const gate = createGate();
  answer(upstream, "tools/list", () => gate.hold());
  const stop = new AbortController();

  const running = discover(stop.signal);
  await gate.reached;
  stop.abort();

  expect(messageOf(await running)).toContain("stopped");
  expect(messageOf(await discover(stop.signal))).toContain("stopped");
  await eventually(() => upstream.sessions.size).toBe(0);
});

test.each([
  ["a description", [tool("a", { description: `Signed in with ${SECRET}.` })]],
  ["a schema's key", [tool("a", { inputSchema: { properties: { [SECRET]: {} } } })]],
  ["a URL", [tool("a", { title: `https://a.example/?t=${encodeURIComponent(SECRET)}` })]],
  ["base64", [tool("a", { title: btoa(SECRET) })]],
  ["a name that an error would quote", [tool(SECRET), tool(SECRET)]],
])("a listing with the credential in %s is discarded", async (_, rawTools) => {
  const { discover } = await pair({ rawTools }, BEARER, SECRET);
  expect(messageOf(await discover())).toBe(
    "The server's listing contains the credential, so it was discarded.",
  );
});

test("a tool nested too deeply to serialise is listed as a defect, not a crash", async () => {
  const { upstream, discover } = await pair({}, BEARER, SECRET);
  const deep = `${"[".repeat(200_000)}${"]".repeat(200_000)}`;
  answer(upstream, "tools/list", (res, { id }) => {
    res.writeHead(200, SSE_TYPE);
    res.end(`data: {"id":${id},"result":{"tools":[{"name":"a","inputSchema":{"enum":${deep}}}]}}\n\n`);
  });
  expect((await discover()).catalog.tools).toMatchObject([{ name: "a", defect: expect.any(String) }]);
});
