import { expect, onTestFinished, test } from "vitest";
import { startRelay } from "../../../src/agent/exec/relay.ts";
import { toolgrant } from "../../support/in-process.ts";
import { startIssuer } from "../../support/issuer.ts";
import { grant } from "../../support/manifests.ts";
import { createWorld, governing } from "../../support/world.ts";

const guid = (n) => `${String(n).padStart(8, "0")}-7f3a-4c1e-9b2d-5e8f6a0c4d21`;
const guids = (count) => Array.from({ length: count }, (_, n) => guid(n));
const to = (...numbers) => ({ to: { groups: numbers.map((n) => `corp:${guid(n)}`) } });

test("a receipt keeps the groups that bear on its call, and replay says what it cannot know of the rest", async () => {
  const world = await createWorld();
  const [tracker, corp] = await Promise.all([world.upstream(), startIssuer()]);
  // Ana is in the groups 0 to 199, and not in 900.
  const applied = [grant("reads", to(150)), grant("others", to(900))];
  await world.apply(...governing(tracker), corp.manifest(), ...applied);
  const broker = await world.start("broker");
  const ana = await world.agent(broker, { key: { token: await corp.mint({ groups: guids(200) }) } });
  await ana.call("tracker__get_issue", { key: "PAY-1" });
  await ana.call("tracker__list_comments", { key: "PAY-1" });
  expect(await world.receipts()).toMatchObject([
    { outcome: "completed", groups: to(150).to.groups, groupsOmitted: 199 },
    { outcome: "denied", groups: [], groupsOmitted: 200 },
  ]);

  const replayed = async (...planned) => {
    world.put(...applied, ...planned);
    const { refused, allowed, unknown } = (await world.json("plan", "--replay", "1h")).replay;
    return { refused, allowed, unknown };
  };
  const none = { refused: 0, allowed: 0, unknown: 0 };
  const both = { tools: ["get_issue", "list_comments"] };
  expect(await replayed()).toEqual(none);
  expect(await replayed(grant("others", to(901)))).toEqual(none);
  expect(await replayed(grant("reads", to(900)))).toEqual({ ...none, refused: 1 });
  expect(await replayed(grant("reads", to(151)))).toEqual({ ...none, unknown: 1 });
  expect(await replayed(grant("others", { ...to(151), ...both }))).toEqual({ ...none, unknown: 1 });
  const toAna = grant("others", { to: { subjects: ["corp:ana"] }, ...both });
  expect(await replayed(toAna)).toEqual({ ...none, allowed: 1 });

  // The receipts now predate the groups that the tools are granted to.
  applied[1] = grant("others", { ...to(...Array(200).keys()), ...both });
  await world.apply(...applied);
  expect(await replayed()).toEqual(none);
  expect(await replayed(grant("reads", to(901)))).toEqual(none);

  await ana.call("tracker__get_issue", { key: "PAY-1" });
  const [{ largest }] = await world.sql(
    "select max(length(body)) as largest from events where kind = 'call'",
  );
  expect(largest).toBeLessThan(2_000);
  expect((await world.receipts()).at(-1)).not.toHaveProperty("toolGroupsDigest");
});

test("1,000 groups work wherever a token goes, and more, or groups that were left out, are refused with the remedy", async () => {
  const people = {
    ana: { groups: guids(1_000).map((group, n) => (n === 999 ? group : group.padEnd(180, "x"))) },
    bo: { groups: guids(1_001) },
    cy: { _claim_names: { groups: "src1" }, _claim_sources: { src1: { endpoint: "https://graph.example" } } },
  };
  const world = await createWorld({ env: { TOOLGRANT_ADMIN_GROUPS: `corp:${guid(999)}` } });
  const [tracker, corp] = await Promise.all([world.upstream(), startIssuer({ people })]);
  await world.apply(...governing(tracker), corp.manifest({ clientId: "console" }), grant("reads", to(999)));
  const server = await world.start("serve", "--dir", world.dir);
  const relay = await startRelay({
    url: server.url,
    token: await corp.mint(),
    source: { read: async () => undefined },
  });
  onTestFinished(relay.close);
  const endpoints = [`${server.url}/mcp`, `${server.url}/admin/mcp`];
  const list = (url, token) =>
    fetch(url, {
      method: "POST",
      headers: {
        authorization: `Bearer ${token}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
    });
  const run = (token, ...args) =>
    toolgrant(args, { cwd: world.dir, env: { TOOLGRANT_URL: server.url, TOOLGRANT_TOKEN: token } });
  const commands = [
    ["key", "list"],
    ["call", "tracker", "get_issue", '{"key":"PAY-1"}'],
  ];

  const huge = await corp.mint({ groups: guids(20_000) });
  for (const url of [...endpoints, relay.url]) {
    expect((await list(url, await corp.mint())).status, url).toBe(200);
    const refused = await list(url, huge);
    expect([refused.status, await refused.text()]).toEqual([431, expect.stringContaining("fewer groups")]);
  }
  for (const command of commands) {
    expect((await run(await corp.mint(), ...command)).code).toBe(0);
    expect((await run(huge, ...command)).stderr).toContain("fewer groups");
  }

  const page = { origin: server.url, "toolgrant-console": server.url, "content-type": "application/json" };
  const redirect_uris = [`${server.url}/signed-in`];
  corp.addClient({ client_id: "console", token_endpoint_auth_method: "none", redirect_uris });
  const cookieOf = (response) => response.headers.getSetCookie().at(-1).split(";")[0];
  async function signInToConsole(person) {
    const post = (step, body, cookie = "") =>
      fetch(`${server.url}/auth/${step}`, {
        method: "POST",
        headers: { ...page, cookie },
        body: JSON.stringify(body),
      });
    const started = await post("start", { issuer: "corp" });
    const { search } = await corp.signIn((await started.json()).url, person);
    return post("finish", { query: search }, cookieOf(started));
  }
  const cookie = cookieOf(await signInToConsole("ana"));
  const me = await (await fetch(`${server.url}/api/v1/whoami`, { headers: { ...page, cookie } })).json();
  expect(me.groups).toHaveLength(1_000);

  for (const [sub, reason] of [
    ["bo", /over 1000 groups.*app roles/],
    ["cy", /left its groups out.*app roles/],
  ]) {
    const token = await corp.mint({ sub });
    for (const url of endpoints) {
      const refused = await list(url, token);
      expect(refused.status).toBe(401);
      expect(refused.headers.get("www-authenticate")).toMatch(reason);
      expect((await refused.json()).error.message).toMatch(reason);
    }
    for (const command of commands) expect((await run(token, ...command)).stderr).toMatch(reason);
    const local = await toolgrant(commands[1], {
      cwd: world.dir,
      env: { ...world.env, TOOLGRANT_TOKEN: token },
    });
    expect(local.stderr).toMatch(reason);
    expect((await (await signInToConsole(sub)).json()).detail).toMatch(reason);
  }
  const stranger = await list(endpoints[0], await corp.mint({ sub: "cy", aud: "other" }));
  expect(await stranger.text()).toContain("unknown, expired or revoked");
});
