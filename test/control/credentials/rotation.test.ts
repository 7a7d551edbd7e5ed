import { randomBytes } from "node:crypto";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startIssuer } from "../../support/issuer.ts";
import { grant } from "../../support/manifests.ts";
import { age, protect, registeredClient, signIn } from "../../support/oauth.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { has } from "../../support/programs.ts";
import { callAs, checkout, invokeAs, RUN, runGrant, tally } from "../../support/runs.ts";
import { startVault } from "../../support/vault.ts";
import { createWorld, eventually, governing } from "../../support/world.ts";

/** Calls without a pause, each holder on each broker, until `stop` gives how the calls ended. */
function load(brokers, holders) {
  const replies = [];
  let running = true;
  const callers = brokers.flatMap((broker) =>
    Object.entries(holders).map(async ([key, holder]) => {
      while (running) replies.push(await callAs(broker, holder, "get_issue", { key }));
    }),
  );
  return {
    async goesOn() {
      const from = replies.length;
      await eventually(() => replies.length).toBeGreaterThan(from + 4 * callers.length);
    },
    async stop() {
      running = false;
      await Promise.all(callers);
      return Object.keys(tally(replies));
    },
  };
}

describe.runIf(has("vault"))("with the secret in Vault", () => {
  let vault;
  beforeAll(async () => {
    vault = await startVault();
  });
  afterAll(() => vault?.stop());

  async function serving(path, rotation) {
    const world = await createWorld({ env: await vault.environment() });
    const tracker = await world.upstream();
    const put = (revision) => {
      const auth = { type: "bearer", secret: { vault: path, key: "token" }, revision, rotation };
      world.put(...governing(tracker, { connector: { auth }, review: { credentialRevision: revision } }));
    };
    await vault.put(path, { token: "old-token" });
    put("1");
    await world.apply(checkout(), runGrant(), grant());
    const brokers = [await world.start("serve")];
    delete world.env.TOOLGRANT_VAULT_ADDR;
    brokers.push(await world.start("broker"));
    const ana = await world.admin("key_create", { subject: "ana", groups: ["payments"] });
    return {
      world,
      put,
      brokers,
      ana,
      start: () => invokeAs(world, ana, "run_start", RUN),
      revisions: async () => (await world.admin("status")).connectors[0].revisions,
      sentFor: (key) =>
        tracker.calls
          .filter((call) => call.arguments.key === key)
          .map(({ headers }) => headers.authorization.slice(7)),
    };
  }

  test("a rotation under load fails no call, and a started run keeps its revision until that is held", async () => {
    const { world, put, brokers, ana, start, revisions, sentFor } = await serving("reviewed", "review");
    const early = await start();
    const calls = load(brokers, { ana, early });
    await calls.goesOn();

    await vault.put("reviewed", { token: "new-token" });
    put("2");
    await world.apply();
    await eventually(() => sentFor("ana").at(-1)).toBe("new-token");
    await calls.goesOn();
    expect(await calls.stop()).toEqual(["ok"]);

    const late = await start();
    const call = async (holder, key) => (await callAs(brokers[1], holder, "get_issue", { key })).code;
    expect([await call(late, "late"), sentFor("late")]).toEqual(["ok", ["new-token"]]);
    expect(new Set(sentFor("early"))).toEqual(new Set(["old-token"]));
    expect(sentFor("ana")[0]).toBe("old-token");
    await eventually(revisions).toMatchObject([
      { label: "1", state: "replaced", activeRuns: 1, lastUsedAt: expect.any(String) },
      { label: "2", state: "active", activeRuns: 1, lastUsedAt: expect.any(String) },
    ]);

    await world.admin("revoke", { target: "credential/tracker@1", reason: "leaked" });
    expect([await call(early, "early"), await call(late, "late")]).toEqual(["revoked", "ok"]);
    await invokeAs(world, ana, "run_finish", { id: early.id });
    expect((await world.run("status")).stdout).toMatch(
      /tracker@1 +replaced, held +0 +20.*\ntracker@2 +active +1 +20/,
    );
  }, 120_000);

  test("with rotation: follow, a new version takes over under load, for a started run too", async () => {
    const { brokers, ana, start, sentFor } = await serving("followed", "follow");
    const calls = load(brokers, { ana, early: await start() });
    await calls.goesOn();

    await vault.put("followed", { token: "new-token" });

    await eventually(() => [sentFor("ana").at(-1), sentFor("early").at(-1)]).toEqual([
      "new-token",
      "new-token",
    ]);
    expect(await calls.stop()).toEqual(["ok"]);
    expect(sentFor("early")[0]).toBe("old-token");
  }, 120_000);
});

test("an idle session on a held revision ends, and one on another revision goes on", async () => {
  const world = await createWorld();
  const tracker = await world.upstream({ sdk: 1, stateful: true });
  const apply = (revision) => {
    world.secret("tracker", `token-${revision}`);
    const auth = { type: "bearer", secret: { file: "tracker" }, revision };
    const manifests = governing(tracker, { connector: { auth }, review: { credentialRevision: revision } });
    return world.apply(...manifests, checkout(), runGrant(), grant());
  };
  const streams = new Set();
  tracker.intercept((_message, { method, headers }, res) => {
    if (method !== "GET") return;
    streams.add(headers.authorization);
    res.on("close", () => streams.delete(headers.authorization));
  });
  await apply("1");
  const ana = await world.admin("key_create", { subject: "ana", groups: ["payments"] });
  const early = await invokeAs(world, ana, "run_start", RUN);
  await apply("2");
  const broker = await world.start("broker");
  for (const holder of [early, ana]) await callAs(broker, holder, "get_issue", { key: "A" });
  await eventually(() => streams.size).toBe(2);

  await world.admin("revoke", { target: "credential/tracker@1", reason: "leaked" });

  await eventually(() => [...streams]).toEqual(["Bearer token-2"]);
  const step = async () => (await world.admin("status")).connectors[0].nextStep;
  expect(await step()).toBeNull();
  await world.admin("revoke", { target: "credential/tracker@2", reason: "leaked too" });
  expect(await step()).toBe("credential");
});

test.runIf(hasPostgres)(
  "the keyring is rotated under load, and says when the old key can go",
  async () => {
    const world = await createWorld();
    const issuer = await startIssuer({ clients: [registeredClient("client-secret")] });
    const tracker = await world.upstream();
    protect(tracker, issuer);
    world.secret("client", "client-secret");
    const auth = { type: "oauth2", issuer: issuer.url, clientId: "toolgrant", secret: { file: "client" } };
    await world.apply(...governing(tracker, { connector: { auth } }), grant());
    await signIn(world, issuer);
    const ana = await world.admin("key_create", { subject: "ana", groups: ["payments"] });
    const calls = load([await world.start("broker")], { ana });
    const file = world.env.TOOLGRANT_KEY_FILE;
    const [old, fresh] = [readFileSync(file, "utf8"), `${randomBytes(32).toString("base64")}\n`];
    const writeKeys = (text) => {
      writeFileSync(`${file}.new`, text, { mode: 0o600 });
      renameSync(`${file}.new`, file);
    };
    const keys = async () =>
      (await world.admin("keyring_list")).keys.map(({ state, values }) => [state, values]);
    await calls.goesOn();

    writeKeys(fresh + old);
    expect(await keys()).toEqual([
      ["encrypts", 0],
      ["needed", 2],
    ]);
    const rotated = await world.run("keyring", "rotate");
    expect(rotated).toMatchObject({ code: 0, stdout: expect.stringContaining("Key 2 can leave the file") });
    writeKeys(fresh);
    await age(world);
    await calls.goesOn();
    expect(await calls.stop()).toEqual(["ok"]);
    expect((await callAs(await world.start("broker"), ana, "get_issue", { key: "A" })).code).toBe("ok");

    // With the wrong file nothing is lost, and the command says so.
    writeKeys(old);
    expect(await world.run("keyring", "rotate")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("Put it back"),
    });
    writeKeys(fresh);
    expect(await keys()).toEqual([["encrypts", 2]]);
  },
  120_000,
);
