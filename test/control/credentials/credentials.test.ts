import { expect, test } from "vitest";
import { refusalCode } from "../../support/clients.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { grant } from "../../support/manifests.ts";
import { text } from "../../support/upstream.ts";
import { createWorld, eventually, governedTracker, governing } from "../../support/world.ts";

const [OLD, NEW] = ["canary-old-93f1c7d2", "canary-new-5b8e0a64"];
const bearer = (fields = {}) => ({ auth: { type: "bearer", secret: { file: "tracker" }, ...fields } });

async function withOldSecret(fields, place) {
  const upstream = { headers: { authorization: `Bearer ${OLD}` } };
  const started = await governedTracker({ upstream, connector: bearer(fields), world: place });
  const { world, tracker, agent } = started;
  tracker.headers = {};
  return {
    ...started,
    async secretInUse() {
      const result = await agent.call("tracker__get_issue", { key: "A" });
      return refusalCode(result) ?? tracker.calls.at(-1).headers.authorization.replace("Bearer ", "");
    },
    relabel: (revision, credentialRevision = revision) =>
      world.apply(...governing(tracker, { connector: bearer({ revision }), review: { credentialRevision } })),
    drift: async () => (await world.admin("drift")).drift.map(({ type }) => type),
  };
}

test("the credential reaches the upstream and nothing else, and the caller's token never does", async () => {
  const { world, tracker, broker, agent } = await withOldSecret({}, { spawn: true });
  const progress = [];
  tracker.tools.get_issue.run = async (_args, context) => {
    await context.progress(1, 2, `Using ${OLD}`);
    return text(`Your token is ${OLD}, or ${btoa(OLD)}`);
  };
  const replies = [
    await agent.call("tracker__get_issue", { key: "A" }, { onprogress: (one) => progress.push(one) }),
  ];
  tracker.headers = { authorization: "Bearer another" };
  replies.push(await agent.call("tracker__get_issue", { key: "A" }));

  const commands = [
    "plan",
    "drift --discover",
    "status",
    "history",
    "calls list",
    "discover tracker",
    "apply -y",
  ];
  const outputs = await Promise.all(commands.map((command) => world.run(...command.split(" "), "--json")));
  const tables = await world.sql("select tablename from pg_tables where schemaname = current_schema()");
  const rows = await Promise.all(
    tables.map(({ tablename }) => world.sql(`select t::text from ${tablename} t`)),
  );
  const everything = JSON.stringify([
    replies,
    progress,
    outputs,
    rows,
    broker.output,
    await broker.metrics(),
  ]);

  expect(replies.map(refusalCode)).toEqual([undefined, "upstream_refused"]);
  expect(progress).toMatchObject([{ message: "Using [redacted]" }]);
  expect(everything).not.toContain(OLD);
  expect(everything).not.toContain(btoa(OLD).slice(0, 20));
  expect(JSON.stringify(tracker.requests)).not.toContain(agent.key.token);
});

test("a header credential comes from the environment, and a broker needs only the keyring", async () => {
  const world = await createWorld({ env: { TOOLGRANT_SECRET_TRACKER: OLD } });
  const tracker = await world.upstream({ headers: { "x-api-key": OLD, "x-tenant": "acme" } });
  const auth = { type: "header", header: "X-Api-Key", secret: { env: "TRACKER" } };
  await world.apply(...governing(tracker, { connector: { auth, headers: { "X-Tenant": "acme" } } }), grant());
  delete world.env.TOOLGRANT_SECRET_TRACKER;

  const agent = await world.agent(await world.start("broker"));

  expect(refusalCode(await agent.call("tracker__get_issue", { key: "A" }))).toBeUndefined();
});

test("a new label takes over only after discovery and review, and a reverted one keeps it", async () => {
  const { world, secretInUse, relabel, drift } = await withOldSecret();

  expect((await relabel("2")).connectors).toMatchObject([{ problem: { code: "secret_unchanged" } }]);
  await relabel("1");
  world.secret("tracker", NEW);
  expect((await relabel("2", "1")).connectors).toMatchObject([
    { nextStep: "review", credentialRevision: "1" },
  ]);
  expect(await secretInUse()).toBe(OLD);

  await relabel("2");
  expect(await secretInUse()).toBe(NEW);
  expect((await world.receipts()).map(({ credentialRevision }) => credentialRevision)).toEqual(["1", "2"]);
  expect(await drift()).toEqual([]);

  await relabel("1");
  expect(await secretInUse()).toBe(NEW);
  expect(await drift()).toEqual(["credential"]);
});

test("a secret that changes under its label is drift, and is not used", async () => {
  const { world, secretInUse, drift } = await withOldSecret();
  world.secret("tracker", NEW);

  await world.apply();

  expect(await secretInUse()).toBe(OLD);
  expect(await drift()).toEqual(["credential"]);
});

test("with rotation: follow, the controller moves to a new secret once a discovery confirms it", async () => {
  const { world, tracker, secretInUse, drift } = await withOldSecret({ rotation: "follow" });
  tracker.headers = { authorization: `Bearer ${OLD}` };
  world.secret("tracker", "mistyped-secret");
  await world.start("serve");
  await eventually(async () => (await world.admin("status")).connectors[0].problem?.code).toBe(
    "upstream_refused",
  );
  expect(await secretInUse()).toBe(OLD);

  tracker.headers = {};
  world.secret("tracker", NEW);

  await eventually(secretInUse).toBe(NEW);
  expect(await drift()).toEqual([]);
});

test("a missing secret is named, and a wrong first one is simply replaced", async () => {
  const world = await createWorld();
  const tracker = await world.upstream({ headers: { authorization: `Bearer ${NEW}` } });
  const stateAfterApply = async () =>
    (await world.apply(...governing(tracker, { connector: bearer() }))).connectors[0];

  expect(await stateAfterApply()).toMatchObject({
    nextStep: "credential",
    problem: { code: "secret_unavailable" },
  });
  expect(tracker.requests).toEqual([]);
  world.secret("tracker", OLD);
  expect(await stateAfterApply()).toMatchObject({ state: "unreachable", nextStep: "credential" });
  world.secret("tracker", NEW);
  expect(await stateAfterApply()).toMatchObject({ state: "connected", nextStep: "grant" });
  expect(await world.sql("select label from credentials")).toEqual([{ label: "1" }]);
});

test("a stored secret does not follow its Connector to another host", async () => {
  const { world, agent } = await withOldSecret();
  const elsewhere = await world.upstream();
  delete world.env.TOOLGRANT_SECRETS_DIR;

  const { notices } = await world.apply(...governing(elsewhere, { connector: bearer() }));

  expect(JSON.stringify(notices)).toContain(new URL(elsewhere.url).host);
  expect(refusalCode(await agent.call("tracker__get_issue", { key: "A" }))).toBe("not_verified");
  expect(elsewhere.requests).toEqual([]);
});

test("disable --clear-secret erases the revisions and holds the Grants, through later applies", async () => {
  const { world, secretInUse } = await withOldSecret();

  await world.json("disable", "connector/tracker", "--clear-secret", "--reason", "leaked");
  await world.apply();

  expect(await world.sql("select from credentials")).toEqual([]);
  world.secret("tracker", NEW);
  await world.json("restore", "connector/tracker", "--reason", "rotated");
  await world.apply();
  expect(await secretInUse()).toBe("revoked");
  await world.json("restore", "grant/reads", "--reason", "rotated");
  expect(await secretInUse()).toBe(NEW);
});

test("a Connector that names another secret under the same label never sends the old one", async () => {
  const { world, tracker, secretInUse } = await withOldSecret();
  const naming = (file) => world.apply(...governing(tracker, { connector: bearer({ secret: { file } }) }));

  await naming("read-only");
  expect(await secretInUse()).toBe("not_verified");
  world.secret("read-only", NEW);
  await world.apply();
  expect(await secretInUse()).toBe(NEW);
  await naming("tracker");
  expect(await secretInUse()).toBe(OLD);
});

test("a Connector does not inherit the secret of a deleted one with its name", async () => {
  const { world, secretInUse } = await withOldSecret();
  await world.json("-C", temporaryFolder(), "apply", "--yes", "--allow-prune");
  world.secret("tracker", NEW);

  await world.apply();

  expect(await secretInUse()).toBe(NEW);
});
