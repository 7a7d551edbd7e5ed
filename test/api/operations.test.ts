import { createClient } from "toolgrant";
import { Errors } from "typebox/schema";
import { expect, onTestFinished, test } from "vitest";
import { OPERATIONS } from "../../src/control/operations/list.ts";
import { CLIENTS, connectClient, refusalCode } from "../support/clients.ts";
import { connector, grant, sink } from "../support/manifests.ts";
import { governedProviders } from "../support/open-connector.ts";
import { callAs, checkout, invokeAs, RUN, runGrant } from "../support/runs.ts";
import { startReceiver } from "../support/sinks.ts";
import { createWorld, governing } from "../support/world.ts";
import { TABLE } from "./operation-table.ts";
import { restAt } from "./rest.ts";

const STATUSES = { unauthorized: 401, forbidden: 403 };

/** ana is a member of the Project and may approve calls; the run is hers. */
async function createScene() {
  const world = await createWorld({ spawn: true });
  const tracker = await world.upstream({
    headers: { authorization: "Bearer s3cret-one" },
    tools: { create_issue: { run: () => Promise.reject(new Error("Lost.")) } },
  });
  world.secret("tracker", "s3cret-one");
  await governedProviders(
    world,
    { providers: { hackernews: {} } },
    ...governing(tracker, { connector: { auth: { type: "bearer", secret: { file: "tracker" } } } }),
    connector("spare", { enabled: false }),
    sink("siem", { url: (await startReceiver()).url, events: ["expiry.near"] }),
    checkout(),
    runGrant(),
    grant("writes", { tools: ["create_issue"], to: { subjects: ["bot"] } }),
    grant("asks", { to: { subjects: ["bot"] }, approval: { by: ["payments"] } }),
    grant("on-request", { tools: ["list_comments"], onRequest: { by: ["leads"], for: "1h" } }),
  );
  const server = await world.start("serve");
  const key = (subject, more = {}) => world.admin("key_create", { subject, ...more });
  const [admin, caller, bot] = [
    await key("root", { admin: true, groups: ["payments"] }),
    await key("ana", { groups: ["payments"] }),
    await key("bot"),
  ];
  const run = await invokeAs(world, caller, "run_start", RUN);
  let serial = 0;
  return {
    world,
    server,
    tracker,
    key,
    bot,
    url: tracker.url,
    digest: (await world.admin("catalog_tools", { connector: "tracker" })).digest,
    tokens: { nobody: undefined, caller: caller.token, run: run.token, admin: admin.token },
    hold: async () =>
      (await world.admin("revoke", { target: "subject/eve", reason: "Left" })).holds[0].target,
    childRun: () => invokeAs(world, run, "run_start", RUN),
    lostCall: async () => (await callAs(server, bot, "create_issue", { title: `${serial++}` })).id,
    /** A repeat of a pending request would change nothing, so those are rejected first. */
    async grantOnRequest() {
      const { approvals } = await world.admin("approvals_list", { kind: "access", state: "pending" });
      for (const { id } of approvals) await world.admin("approvals_reject", { id });
      return "on-request";
    },
    approval: async () => (await callAs(server, bot, "get_issue", { key: `${serial++}` })).approvalId,
  };
}

/** Each gives `{ code, output }`, where the code of a success is "ok". */
const SURFACES = {
  async rest(url, token, { route, status: success = 200 }, input) {
    const fields = { ...input };
    const filled = route.replace(/\{(\w+)\}/g, (_, name) => {
      delete fields[name];
      return encodeURIComponent(input[name]);
    });
    const query = new URLSearchParams(
      Object.entries(fields).flatMap(([name, value]) => [value].flat().map((one) => [name, one])),
    );
    const send = restAt(url, token);
    const { status, json } = await (/^(GET|DELETE)/.test(route)
      ? send(`${filled}?${query}`)
      : send(filled, fields));
    if (status === success) return { code: "ok", output: json };
    expect(status).toBe(STATUSES[json.code] ?? json.status);
    return json;
  },
  sdk(url, token, { name }, input) {
    const method = name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
    return createClient({ url, token })
      [method](input)
      .then(
        (output) => ({ code: "ok", output }),
        (error) => error,
      );
  },
  /** With no handshake, so that it is the call itself that is judged. */
  async mcp(url, token, { name }, input) {
    const response = await fetch(`${url}/admin/mcp`, {
      method: "POST",
      headers: {
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
        ...(token && { authorization: `Bearer ${token}` }),
      },
      body: JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name, arguments: input },
      }),
    });
    const text = await response.text();
    expect(text).not.toMatch(/[0-9a-f]_[0-9a-f]{64}/);
    const { result, code } = JSON.parse(/\{.*\}/.exec(text)[0]);
    expect(response.status).toBe(STATUSES[code] ?? 200);
    return { code: code ?? refusalCode(result) ?? "ok", output: result?.structuredContent };
  },
};

const isForAssistants = ({ token, inPerson, own }) => !token && !inPerson && !own;

function expected(row, surface, actor) {
  if (actor === "nobody") return "unauthorized";
  if (surface === "mcp" && (actor !== "admin" || !isForAssistants(row))) return "forbidden";
  if (actor === "admin") return row.admin ?? "ok";
  return row[actor] === true ? "ok" : (row[actor] ?? "forbidden");
}

test("the table has a row for every operation, and no two share a name or a route", () => {
  expect(OPERATIONS.map(({ name }) => name).sort()).toEqual(Object.keys(TABLE).sort());
  expect(new Set(OPERATIONS.map(({ route }) => route.replace(/\{\w+\}/g, "{}"))).size).toBe(
    OPERATIONS.length,
  );
});

test("every operation, as nobody, a caller, a run and an admin, through REST, the SDK and admin MCP", async () => {
  const scene = await createScene();
  const { world, server, tokens } = scene;
  const acts = async () => (await world.admin("history", { limit: 10_000 })).acts;

  for (const [name, row] of Object.entries(TABLE)) {
    const operation = OPERATIONS.find((one) => one.name === name);
    for (const [surface, attempt] of Object.entries(SURFACES)) {
      for (const [actor, token] of Object.entries(tokens)) {
        const label = `${name} as ${actor} through ${surface}`;
        const input = typeof row.input === "function" ? await row.input(scene) : (row.input ?? {});
        const before = (await acts()).length;
        const { code, output, detail, message = detail } = await attempt(server.url, token, operation, input);
        expect.soft(code, `${label}: ${message}`).toBe(expected(row, surface, actor));
        if (code === "ok") expect.soft(Errors(operation.output, output)[1], label).toEqual([]);

        const recorded = (await acts()).slice(0, -before).filter(({ by }) => by !== "controller");
        const changes = code === "ok" && !operation.route.startsWith("GET") && !row.reads;
        expect.soft(recorded.length > 0, `${label} is audited`).toBe(changes);
        if (changes && actor === "admin")
          expect.soft(recorded[0], label).toMatchObject({ by: "root", action: name });
      }
    }
  }
  expect(JSON.stringify(await acts()) + server.output).not.toMatch(/s3cret|[0-9a-f]_[0-9a-f]{64}/);
}, 300_000);

test("the admin MCP server works with each official client, and gives no token or consent", async () => {
  const { server, tokens, tracker, bot, world } = await createScene();
  const url = `${server.url}/admin/mcp`;
  await callAs(server, bot, "create_issue", { title: `My key is ${bot.token}` });
  const offered = Object.keys(TABLE).filter((name) => isForAssistants(TABLE[name]));
  const elsewhere = await world.upstream();
  const moved = { connector: "tracker", url: elsewhere.url };

  for (const pairing of CLIENTS) {
    const assistant = await connectClient({ url, token: tokens.admin, ...pairing });
    onTestFinished(assistant.close);
    const tools = await assistant.list();
    expect(tools.map(({ name }) => name)).toEqual(offered.sort());
    expect(JSON.stringify(tools)).not.toContain("sendSecretTo");

    const receipts = JSON.stringify(await assistant.call("calls_list"));
    expect(receipts).toContain("My key is [token]");
    expect(receipts).not.toContain(bot.token);
    expect(refusalCode(await assistant.call("connector_test", moved))).toBe("confirmation_needed");
    const consenting = { ...moved, sendSecretTo: [new URL(elsewhere.url).origin] };
    expect(refusalCode(await assistant.call("connector_test", consenting))).toBe("forbidden");
    expect(refusalCode(await assistant.call("apply"))).toBe("not_found");
    await expect(connectClient({ url, token: tokens.caller, ...pairing })).rejects.toThrow();
  }
  expect([tracker.calls.length, elsewhere.requests.length]).toEqual([1, 0]);
  const headers = { origin: "https://pages.example", authorization: `Bearer ${tokens.admin}` };
  expect((await fetch(url, { method: "POST", headers })).status).toBe(403);
});
