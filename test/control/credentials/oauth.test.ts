import { expect, test } from "vitest";
import { refusalCode } from "../../support/clients.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { startIssuer } from "../../support/issuer.ts";
import { grant } from "../../support/manifests.ts";
import { age, protect, registeredClient, signIn, storedTokens, tokenRequests } from "../../support/oauth.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { createWorld, eventually, governing } from "../../support/world.ts";

const SECRET = "client-secret-7d41c09e";
const confidential = (issuer, more = {}) => ({
  issuer: issuer.url,
  clientId: "toolgrant",
  secret: { file: "client" },
  ...more,
});

/** The tracker behind OAuth, applied. With no `auth`, a login registers a public client, whose refresh tokens rotate. */
async function applied({ auth = () => ({}), upstream = {}, issuer: options = {} } = {}) {
  const world = await createWorld();
  const issuer = await startIssuer({ clients: [registeredClient(SECRET)], ...options });
  const tracker = await world.upstream(upstream);
  const gate = protect(tracker, issuer);
  world.secret("client", SECRET);
  const apply = async (more = {}, review = {}) => {
    const connector = { auth: { type: "oauth2", ...auth(issuer), ...more } };
    return (await world.apply(...governing(tracker, { connector, review }), grant())).connectors[0];
  };
  const status = async () => (await world.admin("status")).connectors[0];
  return { world, issuer, tracker, gate, apply, status, first: await apply() };
}

async function signedIn(options) {
  const started = await applied(options);
  await signIn(started.world, started.issuer);
  const broker = await started.world.start("broker");
  const agent = await started.world.agent(broker);
  const call = async (by = agent) => refusalCode(await by.call("tracker__get_issue", { key: "A" })) ?? "ok";
  return { ...started, broker, agent, call };
}

test("twenty calls on two brokers meet an expired token, and it is refreshed once, each time", async () => {
  const { world, issuer, gate, agent, call, first } = await signedIn();
  const other = await world.agent(await world.start("broker"), { subject: "bo" });
  expect(first).toMatchObject({ nextStep: "credential", advice: "Run `toolgrant login tracker`." });
  expect([await call(), await call(other)]).toEqual(["ok", "ok"]);

  // The issuer ends the whole login if a refresh token is used twice, so a later round shows that none was.
  for (let round = 0; round < 3; round++) {
    const [before] = await storedTokens(world);
    const requests = tokenRequests(issuer);
    gate.revoked.add(before.accessToken);
    await age(world);

    const codes = await Promise.all(
      Array.from({ length: 20 }, (_, index) => call(index % 2 ? agent : other)),
    );

    expect(codes).toEqual(Array(20).fill("ok"));
    expect(tokenRequests(issuer) - requests).toBe(1);
    expect((await storedTokens(world))[0].refreshToken).not.toBe(before.refreshToken);
  }
});

test("a caller keeps its session while its token runs out by the clock, even when it is idle", async () => {
  const { world, tracker, gate, call } = await signedIn({
    upstream: { sdk: 1, stateful: true },
    issuer: { accessTokenTtl: 6 },
  });
  await call();
  const [{ session }] = tracker.calls;
  const [{ token }] = gate.accepted;
  const ping = () => tracker.sessions.get(session).server.ping();

  await eventually(async () => (await storedTokens(world))[0].accessToken).not.toBe(token);
  // The broker stores a new token a moment before its sessions send it.
  await eventually(() => ping().then(() => gate.latestToken)).not.toBe(token);
  gate.revoked.add(token);
  await ping();

  expect(await call()).toBe("ok");
  expect(tracker.calls.map((one) => one.session)).toEqual([session, session]);
});

test("a 401 is never sent again: that call fails, and the next has a new token", async () => {
  const { world, issuer, tracker, gate, call } = await signedIn();
  const sent = () => tracker.requests.filter(({ method }) => method === "tools/call").length;
  await call();
  const requests = tokenRequests(issuer);

  gate.revoked.add(gate.accepted[0].token);
  expect([await call(), sent()]).toEqual(["upstream_refused", 2]);
  expect([await call(), sent()]).toEqual(["ok", 3]);
  expect((await world.receipts()).map(({ outcome }) => outcome)).toEqual([
    "completed",
    "failed",
    "completed",
  ]);

  // A server that refuses every token does not get a refresh for each call.
  gate.revoked = { has: () => true };
  expect([await call(), await call(), await call()]).toEqual(Array(3).fill("upstream_refused"));
  expect(tokenRequests(issuer) - requests).toBe(1);
});

test.runIf(hasPostgres)(
  "a fault of the database while a token is loaded is not blamed on the upstream",
  async () => {
    const { world, tracker, broker, call } = await signedIn();
    await call();

    await world.sql("revoke select on oauth_tokens from test_broker");
    await age(world);

    await expect(call()).rejects.toThrow();
    expect(broker.output).toContain("store_forbidden");
    expect((await world.receipts()).map(({ outcome }) => outcome)).toEqual(["completed"]);
    expect(tracker.calls).toHaveLength(1);
  },
);

test("an issuer's outage fails calls only once the token has expired, and a dead login asks for a new one", async () => {
  const { world, issuer, tracker, gate, call, status } = await signedIn();
  await call();

  issuer.down = true;
  await age(world, { expired: false });
  expect(await call()).toBe("ok");
  await age(world);
  expect(await call()).toBe("upstream_unreachable");
  expect((await status()).problem.message).toContain("HTTP 503");
  issuer.down = false;
  await eventually(call).toBe("ok");
  expect((await status()).problem).toBeNull();

  // Spent behind toolgrant's back, so that the issuer takes the next use for theft.
  const [{ refreshToken, terms }] = await storedTokens(world);
  const body = { grant_type: "refresh_token", refresh_token: refreshToken, client_id: terms.clientId };
  await fetch(`${issuer.url}/token`, { method: "POST", body: new URLSearchParams(body) });
  await age(world);
  const calls = tracker.calls.length;
  expect([await call(), tracker.calls.length]).toEqual(["upstream_refused", calls]);
  expect(await status()).toMatchObject({ state: "unreachable", problem: { code: "login_required" } });

  await signIn(world, issuer, "bo");
  expect([await call(), gate.accepted.at(-1).sub]).toEqual(["ok", "bo"]);
  expect(await status()).toMatchObject({ state: "connected", nextStep: null });
});

test.runIf(hasPostgres)(
  "a broker that died while refreshing holds the others up only until its lease ends",
  async () => {
    const { world, issuer, call } = await signedIn();
    const requests = tokenRequests(issuer);
    await world.sql("update oauth_tokens set leased_until = now() + interval '1 hour'");
    await age(world);

    const [{ since }] = await world.sql("select now() as since");
    const waiting = call();
    const looks = `select from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()
    and query like '%as leased%' and query_start > $1`;
    await eventually(async () => (await world.sql(looks, [since])).length).toBeGreaterThan(0);
    expect(tokenRequests(issuer)).toBe(requests);
    await world.sql("update oauth_tokens set leased_until = now()");

    expect(await waiting).toBe("ok");
  },
);

test("a server that later names another authorization server gets no secret or refresh token there", async () => {
  const { world, issuer, gate, call, apply } = await signedIn();
  const elsewhere = await startIssuer();
  gate.metadata.authorization_servers = [elsewhere.url];

  await age(world);
  expect(await call()).toBe("ok");
  await apply(confidential(issuer, { flow: "client_credentials" }));
  expect([await call(), gate.accepted.at(-1).sub]).toEqual(["ok", "toolgrant"]);
  await apply(confidential(issuer));
  await signIn(world, issuer);
  expect([await call(), gate.accepted.at(-1).sub]).toEqual(["ok", "ana"]);

  expect(elsewhere.requests).toEqual([]);
});

test("client credentials need no login, and a new issuer never sees the secret of the revision before", async () => {
  const { world, issuer, tracker, gate, apply, first } = await applied({
    auth: (at) => confidential(at, { flow: "client_credentials", scopes: ["mcp"] }),
  });
  const agent = await world.agent(await world.start("broker"));
  const call = async () => refusalCode(await agent.call("tracker__get_issue", { key: "A" })) ?? "ok";
  expect([first.state, await call(), tokenRequests(issuer)]).toEqual(["connected", "ok", 1]);

  const next = await startIssuer({ clients: [registeredClient("another-secret")] });
  world.secret("next", "mistyped-secret");
  const waiting = await apply({ revision: "2", issuer: next.url, secret: { file: "next" } });
  expect(waiting.problem.message).toContain("invalid_client");
  const asked = next.requests.length;
  await age(world);
  expect([await call(), tokenRequests(issuer), next.requests.length]).toEqual(["ok", 2, asked]);
  expect(gate.accepted[1].token).not.toBe(gate.accepted[0].token);

  // Nor does the stored client pass for a token when the Connector stops using OAuth.
  const bearer = { auth: { type: "bearer", secret: { file: "absent" }, revision: "3" } };
  await world.apply(...governing(tracker, { connector: bearer }));
  expect(await call()).toBe("not_verified");
  expect(JSON.stringify(tracker.requests)).not.toContain(SECRET);
});

test("a new label has a login of its own, and takes over after review", async () => {
  const { world, issuer, gate, call, apply } = await signedIn();
  const caller = async () => ((await call()) === "ok" ? gate.accepted.at(-1).sub : undefined);

  expect(await apply({ revision: "2" })).toMatchObject({
    state: "connected",
    problem: { code: "login_required" },
  });
  await signIn(world, issuer, "bo");
  expect(await caller()).toBe("ana");
  await apply({ revision: "2" }, { credentialRevision: "2" });
  expect(await caller()).toBe("bo");
});

test("with rotation: follow, a client secret takes over only once the issuer has accepted it", async () => {
  const { world, call, apply } = await signedIn({ auth: (at) => confidential(at, { rotation: "follow" }) });

  world.secret("client", "mistyped-secret");
  const { problem, revisions } = await apply();

  expect(problem.message).toMatch(/^The new secret of revision "1" has not taken over.*invalid_client/);
  expect(revisions.map(({ state }) => state)).toEqual(["active", "waiting"]);
  await age(world);
  expect(await call()).toBe("ok");
});

test("a new client secret takes over while calls keep failing with the old one", async () => {
  const { world, issuer, call, apply } = await signedIn({
    auth: (at) => confidential(at, { rotation: "follow" }),
  });
  await issuer.changeSecret("toolgrant", "regenerated-secret");
  await age(world);
  expect(await call()).toBe("upstream_unreachable");
  // Steady calls renew this pause as soon as it ends.
  await world.sql("update oauth_tokens set leased_until = now() + interval '3 seconds'");

  world.secret("client", "regenerated-secret");

  expect((await apply()).problem).toBeNull();
  expect(await call()).toBe("ok");
});

test("a token does not follow its Connector to another path of the host, even with a new label", async () => {
  const { world, tracker } = await signedIn();
  const [{ accessToken }] = await storedTokens(world);
  const before = tracker.requests.length;

  const moved = { ...tracker, url: `${tracker.url}-of-another-tenant` };
  const connector = { auth: { type: "oauth2", revision: "2" } };
  const { connectors } = await world.apply(...governing(moved, { connector }), grant());

  expect(connectors[0]).toMatchObject({ credentialRevision: null, problem: { code: "login_required" } });
  const asked = tracker.requests.slice(before).filter(({ message }) => message?.id !== undefined);
  expect(JSON.stringify(asked)).not.toContain(accessToken);
});

test("--clear-secret and deleting the Connector each erase its tokens", async () => {
  const { world, issuer, apply } = await applied();
  await signIn(world, issuer);
  expect(await storedTokens(world)).toHaveLength(1);

  await world.admin("disable", { connector: "tracker", reason: "leaked", clearSecret: true });
  expect(await storedTokens(world)).toEqual([]);
  await world.admin("restore", { target: "connector/tracker", reason: "clean" });
  expect((await apply()).problem.code).toBe("login_required");

  await signIn(world, issuer);
  await world.json("-C", temporaryFolder(), "apply", "--yes", "--allow-prune");
  expect(await storedTokens(world)).toEqual([]);
});
