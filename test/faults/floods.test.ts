// Each flood hits one process with a capped heap, beside a bystander who must still be served.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import pLimit from "p-limit";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { newApiKey, newRunToken } from "../../src/control/identity/tokens.ts";
import { createGate } from "../support/gate.ts";
import { startIssuer } from "../support/issuer.ts";
import { grant } from "../support/manifests.ts";
import { hasPostgres } from "../support/postgres.ts";
import { callAs, dispatching, RUN, runGrant, tally } from "../support/runs.ts";
import { text } from "../support/upstream.ts";
import { eventually } from "../support/world.ts";
import { cappedAt } from "./capped.ts";

const MiB = 2 ** 20;
const flood = (times, send, atOnce = 100) =>
  pLimit(atOnce).map(Array.from({ length: times }), (_, n) => send(n));

async function besieged({ env = {}, manifests = [], ...options } = {}) {
  const asked = grant("asked", { tools: ["list_comments"], approval: { by: ["leads"] } });
  const grants = [runGrant(), grant("reads"), asked, ...manifests];
  const given = await dispatching({
    ...options,
    grants,
    brokers: 0,
    world: { spawn: true, env: { ...cappedAt(256), ...env } },
  });
  const { world, key } = given;
  const [server, ben] = await Promise.all([world.start("serve"), key("ben", "payments")]);
  const read = async (holder, issue = "PAY-1") => callAs(server, holder, "get_issue", { key: issue });

  /** Its body is still to be written. */
  function begin({ token }, path, headers = {}) {
    const all = { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers };
    const sent = request(server.url + path, { method: "POST", headers: all }).on("error", () => {});
    onTestFinished(() => void sent.destroy());
    const reply = once(sent, "response").then(
      ([response]) => ({ code: response.resume().statusCode }),
      () => ({ code: "cut" }),
    );
    return { sent, reply };
  }

  return {
    ...given,
    ...{ server, ben, read, begin },
    post(holder, path, body, headers) {
      const { sent, reply } = begin(holder, path, headers);
      sent.end(typeof body === "string" ? body : JSON.stringify(body));
      return reply;
    },
    count: async (rows) => (await world.sql(`select count(*) from ${rows}`))[0].count,
    /** The flood's replies, once ben has been served before, during and after it. */
    async beside(flooding) {
      let isOver = false;
      const replies = flooding.finally(() => {
        isOver = true;
      });
      do expect((await read(ben)).code).toBe("ok");
      while (!isOver);
      expect((await read(ben)).code).toBe("ok");
      return tally(await replies);
    },
  };
}

const CONSOLE = { "toolgrant-console": "http://127.0.0.1" };

describe.runIf(hasPostgres)("a flood", () => {
  test("of bad keys, run tokens and JWTs writes nothing, logs little, and hardly reaches the issuer", async () => {
    const issuer = await startIssuer();
    const { server, read, beside, count } = await besieged({ manifests: [issuer.manifest()] });
    const [, claims, signature] = (await issuer.mint()).split(".");
    const header = () =>
      Buffer.from(JSON.stringify({ alg: "RS256", kid: randomUUID() })).toString("base64url");
    const kinds = [newApiKey, newRunToken, () => ({ token: `${header()}.${claims}.${signature}` })];
    const others = "events where kind <> 'outcome' and subject <> 'ben'";
    const [events, began] = [await count(others), performance.now()];

    expect(await beside(flood(900, (n) => read(kinds[n % 3]())))).toEqual({ unauthorized: 900 });

    expect(await count(others)).toBe(events);
    expect(server.logs().length).toBeLessThan(50);
    const asked = issuer.requests.filter((path) => path === "/jwks").length;
    expect(asked).toBeGreaterThan(0);
    expect(asked).toBeLessThanOrEqual(2 + (performance.now() - began) / 10_000);
  });

  test("of calls from many runs gets half of the broker's places", async () => {
    const gate = createGate();
    const run = ({ key }) => (key === "slow" ? gate.hold(text("open")) : text("open"));
    const { tracker, start, read, ben } = await besieged({
      env: { TOOLGRANT_CALLS_PER_CALLER: "2", TOOLGRANT_CALLS_PER_BROKER: "8" },
      upstream: { tools: { get_issue: { run } } },
    });
    const [first, second, third] = await flood(3, () => start());
    const held = [first, first, second, await start({}, second)].map((one) => read(one, "slow"));
    await eventually(() => tracker.calls.length).toBe(4);

    expect((await read(third)).text).toContain("your dispatcher are at their limit of 4 calls");
    expect((await read(ben)).code).toBe("ok");
    gate.open();
    expect(tally([...(await Promise.all(held)), await read(third)])).toEqual({ ok: 5 });
  });

  test("of run starts, sign-ins or approval requests stops at its limit", async () => {
    const { world, server, ana, ben, start, as, post, count } = await besieged();
    const [root, ask] = [await start(), (n) => callAs(server, ana, "list_comments", { key: `PAY-${n}` })];
    const startAs = async (holder) => (await post(holder, "/api/v1/runs", RUN)).code;
    const copy = (times, lineage) =>
      world.sql(`insert into runs (id, hash, lineage, dispatcher, groups, project, generation, frozen_at, expires_at)
        select id, id, ${lineage}, 'ana', '{}', 'checkout', 1, now(), now()
        from (select gen_random_uuid()::text as id from generate_series(1, ${times})) ids`);

    await copy(998, "array[id]");
    expect([await startAs(ana), await startAs(ana), await startAs(ben)]).toEqual([200, 429, 200]);
    expect((await post(ana, "/api/v1/campaigns", { project: "checkout" })).code).toBe(429);
    await copy(1_999, "array['another', id]");
    expect([await startAs(root), await startAs(root)]).toEqual([200, 429]);
    await world.sql("update runs set started_at = started_at - interval '1 minute'");
    expect([await startAs(ana), await startAs(root)]).toEqual([200, 200]);

    const signIn = ({ token }) => post({}, "/auth/key", { key: token }, CONSOLE);
    expect(tally([...(await flood(120, () => signIn(ana))), await signIn(ben)])).toEqual({
      200: 101,
      429: 20,
    });

    const asked = await flood(120, ask);
    await as(ana, "approvals_reject", { id: asked.find(({ approvalId }) => approvalId).approvalId });
    expect(tally([...asked, await ask(120)])).toEqual({ approval_required: 100, overloaded: 21 });
    expect(await count("approvals")).toBe(100);
  });

  test("of work that waits in the database takes two of its connections", async () => {
    const { world, server, ana, ben, start, read, post, count } = await besieged();
    const runs = await flood(12, () => start());
    const locker = new pg.Client(world.env.TOOLGRANT_DATABASE_URL);
    await locker.connect();
    onTestFinished(() => locker.end());
    // Altering the sequence stops new runs alone. A lock on their table would stop admissions too.
    await locker.query(
      "begin; alter sequence runs_seq_seq cache 1; lock console_sessions; select lock_names('{approvals ana}')",
    );
    const waiting = () =>
      count("pg_stat_activity where wait_event_type = 'Lock' and datname = current_database()");
    const cookie = `toolgrant_session=${"x".repeat(43)}`;

    const floods = [
      flood(12, (n) => post(runs[n], "/api/v1/runs", RUN)),
      flood(12, () => post({}, "/auth/sign-out", {}, { ...CONSOLE, cookie })),
      flood(12, () => callAs(server, ana, "list_comments", { key: "PAY-1" })),
    ];
    await eventually(waiting).toBeGreaterThanOrEqual(6);
    expect((await read(ben)).code).toBe("ok");
    expect(await waiting()).toBeLessThanOrEqual(6);

    await locker.query("commit");
    expect(tally((await Promise.all(floods)).flat())).toMatchObject({ 200: 24 });
  });

  test("of large bodies, slow or dense, is refused past its share of memory, which then comes back", async () => {
    const gate = createGate();
    const run = ({ key }) => (key === "slow" ? gate.hold(text("open")) : text("open"));
    const { tracker, ana, ben, read, begin, post } = await besieged({
      upstream: { tools: { get_issue: { run } } },
    });
    const callWith = (key, padding) => {
      const params = { name: "get_issue", arguments: { key }, _meta: { padding: "*" } };
      return JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }).replace('"*"', padding);
    };
    const large = callWith("PAY-1", `"${"x".repeat(3.9 * MiB)}"`);
    const send = async (holder, body) => (await post(holder, "/mcp/tracker", body)).code;

    const slow = Array.from({ length: 40 }, (_, n) => begin(ana, n % 2 ? "/mcp/tracker" : "/api/v1/runs"));
    let refused = 0;
    for (const { sent, reply } of slow) {
      sent.write(large);
      void reply.then(() => refused++);
    }
    await eventually(() => refused).toBeGreaterThanOrEqual(40 - 12);
    expect([await send(ben, large), (await read(ana)).code]).toEqual([200, "ok"]);
    for (const { sent } of slow) sent.destroy();

    // Each is 0.7 MiB of text, and 15 MiB once parsed, for as long as its call lasts.
    const dense = callWith("slow", `[${"{},".repeat(240_000)}0]`);
    await eventually(() => send(ana, dense.replace("slow", "fast"))).toBe(200);
    const before = tracker.calls.length;
    const held = [];
    for (let n = 0; n < 30; n++) {
      held.push(send(ana, dense).finally(() => refused++));
      const settled = refused + tracker.calls.length;
      await eventually(() => refused + tracker.calls.length).toBeGreaterThan(settled);
    }
    expect(tracker.calls.length - before).toBe(3);
    gate.open();
    expect(new Set(await Promise.all(held))).toEqual(new Set([200, 429]));
    expect(await send(ana, dense)).toBe(200);
    expect(await send(ana, "[".repeat(600_000))).toBe(413);
  });
});
