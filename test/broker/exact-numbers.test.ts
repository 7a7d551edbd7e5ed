// The official SDKs round a 64-bit id, so both ends of these calls are written and read as text.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { resultOf } from "../support/cli.ts";
import { grant } from "../support/manifests.ts";
import { createWorld, governing } from "../support/world.ts";

const [ID, NEXT_ID, ROUNDED] = ["1915883588174806058", "1915883588174806059", "1915883588174806000"];
const PRICE = "12345678901234567.89";
const id = { type: "integer", maximum: 2 ** 63 };
const properties = {
  id: { ...id, "x-mcp-header": "Id" },
  ids: { type: "array", items: id, uniqueItems: true },
  price: { type: "number" },
};
const schemas = { inputSchema: { type: "object", properties }, outputSchema: { type: "object", properties } };
const TOOLS = { get_row: schemas, create_row: schemas };

/** A 2026 server whose tools return the text of their arguments as `structuredContent`. */
async function startRows({ sse }) {
  const calls = [];
  // As a server in another language writes it.
  const tools = JSON.stringify(Object.entries(TOOLS).map(([name, tool]) => ({ name, ...tool }))).replaceAll(
    String(2 ** 63),
    "9223372036854775807",
  );
  const server = createServer(async (req, res) => {
    const body = await readText(req);
    const { id, method } = JSON.parse(body);
    const args = /"arguments":(\{.*?\})/.exec(body)?.[1];
    if (args) calls.push({ args, header: req.headers["mcp-param-id"] });
    const result = {
      "server/discover": '{"supportedVersions":["2026-07-28"]}',
      "tools/list": `{"tools":${tools}}`,
      "tools/call": `{"content":[],"structuredContent":${args}}`,
    }[method];
    const message = `{"jsonrpc":"2.0","id":${id},"result":${result}}`;
    res.writeHead(200, { "content-type": sse ? "text/event-stream" : "application/json" });
    res.end(sse ? `data: ${message}\n\n` : message);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, tools: TOOLS, calls };
}

async function start({ sse = false, spec = {} } = {}) {
  const world = await createWorld({ env: { TOOLGRANT_RECORD: "arguments,results" } });
  const rows = await startRows({ sse });
  world.secret("tracker", "tok_7d41c09e5b7e");
  const connector = { auth: { type: "bearer", secret: { file: "tracker" } } };
  await world.apply(
    ...governing(rows, { connector }),
    grant("reads", { tools: Object.keys(TOOLS), ...spec }),
  );
  const { url } = await world.start("serve");
  const { token } = await world.admin("key_create", { subject: "ana", groups: ["payments"] });
  async function post(method, params, headers = {}) {
    const response = await fetch(`${url}/mcp/tracker`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers },
      body: `{"jsonrpc":"2.0","id":1,"method":"${method}","params":${params}}`,
    });
    return response.text();
  }
  const call = (args, name = "get_row", headers = {}) =>
    post("tools/call", `{"name":"${name}","arguments":${args}}`, headers);
  const lead = await world.admin("key_create", {
    subject: "lee",
    groups: ["payments", "leads"],
    admin: true,
  });
  const remote = async (...args) => {
    const env = { TOOLGRANT_URL: url, TOOLGRANT_TOKEN: lead.token };
    return (await resultOf(world.launch(args, { cwd: world.dir, env }))).stdout;
  };
  return { world, rows, post, call, remote };
}

test.each([false, true])(
  "digits pass both ways, and into the receipt and every view of it (SSE: %s)",
  async (sse) => {
    const { world, rows, call, remote } = await start({ sse });
    const args = `{"id":${ID},"ids":[${ID},${NEXT_ID}],"price":${PRICE}}`;

    const reply = await call(args);
    const [{ invocationId }] = await world.receipts();

    expect(rows.calls).toEqual([{ args, header: ID }]);
    expect(reply).toContain(`"structuredContent":${args}`);
    expect(JSON.parse(reply).result.content).toEqual([{ type: "text", text: args }]);
    for (const run of [async (...words) => (await world.run(...words)).stdout, remote]) {
      expect(await run("calls", "show", invocationId)).toContain(args);
      const json = await run("calls", "show", invocationId, "--json");
      expect(json.match(new RegExp(`"id": ${ID},`, "g"))).toHaveLength(2);
    }
    expect(await remote("call", "tracker", "get_row", args, "--json")).toContain(`"price": ${PRICE}`);
    expect(rows.calls.map((one) => one.args)).toEqual([args, args]);
    expect(await call(`{"ids":[${ID},${ID}]}`)).toContain("invalid_arguments");
    expect(await call(`{"id":${ID}}`, "get_row", { "mcp-param-id": NEXT_ID })).toContain("-32020");
    expect(await call(`{"price":0.${"1".repeat(100)}}`)).toContain("limit of 100 characters");
  },
);

test("rules tell an id from its neighbours, from the command line to the call, the plan and a Test", async () => {
  const { world, post, call, remote } = await start();
  const file = join(world.dir, "grants/reads.yaml");
  const edit = async (...flags) => {
    const edited = await world.run("grant", "reads", ...flags);
    expect(edited.code, edited.stderr).toBe(0);
  };
  const allowed = async () => {
    const values = [ID, NEXT_ID, ROUNDED, `${ID}.0`, `"${ID}"`];
    const replies = await Promise.all(values.map((value) => call(`{"id":${value}}`)));
    return values.filter((_, index) => !replies[index].includes("toolgrant/error"));
  };

  await edit("--equals", `id=${ID}`);
  expect(readFileSync(file, "utf8")).toContain(`equals: ${ID}`);
  await world.json("plan", "--out", "saved.plan");
  await world.json("apply", "--plan", "saved.plan");
  expect(await allowed()).toEqual([ID, `${ID}.0`]);
  expect(await post("tools/list", "{}")).not.toMatch(/"(const|enum)"/);
  expect(
    await remote(
      "explain",
      "tracker",
      "get_row",
      "--subject",
      "ana",
      "--groups",
      "payments",
      "--args",
      `{"id":${ID}}`,
      "--json",
    ),
  ).toContain('"allowed": true');
  expect((await world.json("plan")).changes).toEqual([]);

  const withRule = (rule) => readFileSync(file, "utf8").replace(/(equals|min|oneOf): .*/, rule);
  world.write({ "grants/reads.yaml": withRule(`equals: ${NEXT_ID}`) });
  const { stdout: plan } = await world.run("plan", "--replay", "1d");
  expect(plan).toContain(`id is ${NEXT_ID}`);
  expect(plan).toMatch(/2 calls .*would be refused/);

  world.write({ "grants/reads.yaml": withRule(`min: ${NEXT_ID}`) });
  await world.json("apply", "--yes");
  expect(await allowed()).toEqual([NEXT_ID]);

  const cases = (allowed) => `apiVersion: toolgrant/v1
kind: Test
metadata: { name: ids }
spec:
  caller: { subject: ana, groups: [payments] }
  allow: [{ connector: tracker, tool: get_row, arguments: { id: ${allowed} } }]
`;
  for (const [value, code] of [
    [NEXT_ID, 0],
    [ID, 1],
  ]) {
    world.write({ "tests/ids.yaml": cases(value) });
    const validated = await world.run("validate");
    expect(validated.code, validated.stdout + validated.stderr).toBe(code);
  }
});

test("a long number in a client's capabilities does not fail its handshake", async () => {
  const { post } = await start();
  const capabilities = `{"experimental":{"paging":{"maxRows":9223372036854775807}}}`;
  const params = `{"protocolVersion":"2025-11-25","capabilities":${capabilities},"clientInfo":{"name":"a","version":"1"}}`;

  expect(JSON.parse(await post("initialize", params))).toHaveProperty("result");
});

test("an approver sees the exact id, and the approval is good for no other", async () => {
  const { rows, call, remote } = await start({ spec: { approval: { by: ["leads"] } } });
  const write = async (value) =>
    JSON.parse(await call(`{"id":${value}}`, "create_row")).result._meta["toolgrant/error"];

  const { approvalId } = await write(ID);
  expect(await remote("approvals", "list", "--json")).toContain(`"id": ${ID}`);
  await remote("approvals", "approve", approvalId);

  expect((await write(NEXT_ID)).code).toBe("approval_required");
  expect(await write(ID)).toBeUndefined();
  expect(rows.calls.map(({ args }) => args)).toEqual([`{"id":${ID}}`]);
});
