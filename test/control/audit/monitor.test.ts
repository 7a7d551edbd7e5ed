import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { monitor } from "../../../src/control/audit/monitor.ts";
import { monitorConnectors } from "../../../src/control/connectors/monitor.ts";
import { createRefreshProposer } from "../../../src/control/proposals/refresh-proposer.ts";
import { monitorExpiries } from "../../../src/control/reconcile/monitor.ts";
import { createStateCache } from "../../../src/control/state/live.ts";
import { gitops } from "../../controllers/gitops.ts";
import { createGate } from "../../support/gate.ts";
import { toolgrant } from "../../support/in-process.ts";
import { grant, TRACKER_TOOLS, toFiles } from "../../support/manifests.ts";
import { createWorld, eventually, governing } from "../../support/world.ts";
import { BASE, following } from "../reconcile/following.ts";
import { recordsOf } from "./records.ts";

/** Returns a function that gives the records since it was last called, of the types that `wanted` matches. */
function newRecords(world, wanted) {
  let seen = 0;
  return async () => {
    const records = (await recordsOf(world)).filter(({ type }) => wanted.test(type));
    const fresh = records.slice(seen);
    seen = records.length;
    return fresh;
  };
}

/** The same, after two passes each of two controllers that have just started and both lead. */
async function monitored(world, pass, wanted) {
  const { control } = (await world.client()).local;
  const read = newRecords(world, wanted);
  return async () => {
    const both = [1, 2].map(() => ({ ...control, states: createStateCache(control.db, false) }));
    await Promise.all(both.map((one) => pass(one).then(() => pass(one))));
    return read();
  };
}

test("a controller with an old view does not undo what another has reported since", async () => {
  const world = await createWorld();
  const { db } = (await world.client()).local.control;
  const connector = { name: "tracker", problem: null };
  const fails = async (reported) => reported.raise("tracker", { type: "connector.unreachable", connector });
  const recovers = async (reported) => reported.clear("tracker", { type: "connector.recovered", connector });
  const gate = createGate();

  const slow = monitor(db, "connectors", (reported) => gate.hold(fails(reported)));
  await gate.reached;
  await monitor(db, "connectors", fails);
  await monitor(db, "connectors", recovers);
  gate.open();
  await slow;

  expect(await recordsOf(world)).toMatchObject([
    { type: "connector.unreachable" },
    { type: "connector.recovered" },
  ]);
});

test("a quarantine and an outage are each reported once, and again only after they have ended", async () => {
  const world = await createWorld();
  const tracker = await world.upstream();
  const reviewedAtFirst = governing(tracker);
  await world.apply(...reviewedAtFirst, grant());
  const news = await monitored(world, monitorConnectors, /^(tool|connector)\./);
  const discover = () => world.admin("drift", { discover: true });
  const describe = (description) => Object.assign(tracker.tools.get_issue, { description });
  const quarantined = [{ type: "tool.quarantined", tool: { connector: "tracker", name: "get_issue" } }];
  expect(await news()).toEqual([]);

  describe("Second.");
  await discover();
  expect(await news()).toMatchObject(quarantined);
  describe("Third.");
  await discover();
  await world.admin("revoke", { target: "connector/tracker", reason: "Looking into it." });
  expect(await news()).toEqual([]);
  await world.admin("restore", { target: "connector/tracker", reason: "Harmless." });

  describe(TRACKER_TOOLS.get_issue.description);
  for (const _ of [1, 2, 3]) await discover();
  expect(await news()).toEqual([]);
  describe("Fourth.");
  await discover();
  expect(await news()).toMatchObject(quarantined);

  await world.apply(...governing(tracker));
  expect(await news()).toEqual([]);
  await world.apply(...reviewedAtFirst);
  expect(await news()).toMatchObject(quarantined);

  let status = 503;
  tracker.intercept((_message, _request, response) => status && response.writeHead(status).end());
  await discover();
  expect(await news()).toMatchObject([
    {
      type: "connector.unreachable",
      connector: { name: "tracker", problem: { code: "upstream_unreachable" } },
    },
  ]);
  status = 401;
  await discover();
  await world.apply(...governing(tracker, { connector: { enabled: false } }).slice(0, 1));
  expect(await news()).toEqual([]);
  status = 0;
  await world.apply(...reviewedAtFirst);
  expect(await news()).toMatchObject([{ type: "connector.recovered", connector: { problem: null } }]);
});

test("a Grant or a key is reported once for each time of expiry, and a short-lived key never", async () => {
  const world = await createWorld();
  const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString().replace(/\.\d+/, ".000");
  const [soon, later] = [inDays(3), inDays(10)];
  await world.apply(
    ...governing(await world.upstream()),
    grant("soon", { expires: soon }),
    grant("far", { expires: inDays(15) }),
  );
  const create = (subject, ttl) => world.admin("key_create", { subject, ttl });
  const [old, revoked] = [await create("ana", "90d"), await create("bob", "90d"), await create("ci", "1h")];
  await world.admin("key_revoke", { id: revoked.id });
  const news = await monitored(world, monitorExpiries, /^expiry/);
  expect(await news()).toMatchObject([{ expiry: { kind: "grant", name: "soon", expiresAt: soon } }]);

  await world.sql(
    `update keys set created_at = created_at - interval '80 days', expires_at = expires_at - interval '80 days'
     where subject <> 'ci'`,
  );
  await world.apply(grant("soon", { expires: later }));

  expect(await news()).toMatchObject([
    { expiry: { kind: "grant", name: "soon", expiresAt: later } },
    { expiry: { kind: "key", name: old.id, subject: "ana" } },
  ]);
  expect(await news()).toEqual([]);
});

test("a stall is reported once for each cause, with its holds, and so is its end", async () => {
  const { world, repository, controller } = await following();
  const read = newRecords(world, /./);
  async function news() {
    const both = [await controller(), await controller()];
    await Promise.all(both.map(({ pass }) => pass().then(pass)));
    return read();
  }
  const stalled = (revision, code) => ({ type: "sync.stalled", sync: { revision, problem: { code } } });
  const applied = (revision, created) => ({ type: "sync.applied", sync: { revision, created } });
  const held = (type) => ({ type, hold: { target: "grant/reads" } });
  const first = repository.commit(BASE);
  expect(await news()).toMatchObject([applied(first, 3)]);

  const broken = repository.commit({ "grants/reads.yaml": null, "bad.yaml": "kind: Grant" });
  expect(await news()).toMatchObject([held("hold.placed"), stalled(broken, "invalid_revision")]);
  const stillBroken = repository.commit({ "README.md": "Access.\n" });
  expect(await news()).toMatchObject([stalled(stillBroken, "invalid_revision")]);

  renameSync(repository.url, `${repository.url}.away`);
  expect(await news()).toMatchObject([stalled(null, "fetch_failed")]);
  renameSync(`${repository.url}.away`, repository.url);
  expect(await news()).toEqual([]);

  const reverted = repository.commit({ ...BASE, "bad.yaml": null });
  expect(await news()).toMatchObject([held("hold.ended"), applied(reverted, 0)]);
  repository.commit({ "README.md": "Who may call what.\n" });
  expect(await news()).toEqual([]);

  const emptied = repository.commit({ connectors: null, reviews: null, grants: null });
  expect(await news()).toContainEqual(
    expect.objectContaining({
      sync: { revision: emptied, problem: expect.objectContaining({ code: "prune_guard" }) },
    }),
  );
  const more = repository.commit({ ...BASE, ...toFiles(grant("more")) });
  expect((await news()).filter(({ sync }) => sync)).toMatchObject([applied(more, 1)]);

  repository.git("reset", "--hard", first);
  repository.push();
  expect(await news()).toMatchObject([stalled(first, "rewound")]);
  await world.admin("suspend", { reason: "Looking into it." });
  expect(await news()).toMatchObject([{ admin: { action: "suspend" } }]);
  await world.admin("resume");
  expect(await news()).toMatchObject([{ admin: { action: "resume" } }]);
});

test("the controller's proposal is reported when its branch appears, and not when it is updated", async () => {
  const { world, control, repository, source, pass } = await following();
  const tracker = await world.upstream();
  repository.commit(toFiles(...governing(tracker), grant()));
  const read = newRecords(world, /^proposal/);
  async function newsAfter(description) {
    tracker.tools.get_issue.description = description;
    await pass();
    await world.admin("drift", { discover: true });
    await createRefreshProposer(control, source)(new AbortController().signal);
    return read();
  }
  const opened = [
    { proposal: { branch: "toolgrant/main/review-tracker", by: "controller", connector: "tracker" } },
  ];

  expect(await newsAfter("Second.")).toMatchObject(opened);
  repository.commit({ "README.md": "Access.\n" });
  expect(await newsAfter("Third.")).toEqual([]);
  repository.commit(toFiles(...governing(tracker)));
  expect(await newsAfter("Third.")).toEqual([]);
  expect(await newsAfter("Fourth.")).toMatchObject(opened);
});

test("each hold is placed and ended once, by a person or by a proposal, under a controller's own role", async () => {
  const { world, tracker, repository, start, applied } = await gitops();
  const server = await start("serve");
  const { token } = await world.admin("key_create", { subject: "root", admin: true });
  const news = newRecords(world, /./);
  const hold = (type, target, more = {}) => ({ type: `hold.${type}`, hold: { target, ...more } });
  const cli = (...args) => toolgrant(args, { env: { TOOLGRANT_URL: server.url, TOOLGRANT_TOKEN: token } });
  await news();

  await cli("revoke", "grant/reads", "--reason", "Incident");
  await cli("revoke", "grant/reads", "--reason", "Incident");
  await world.admin("disable", { connector: "tracker", reason: "Leak", clearSecret: true });
  await world.admin("restore", { target: "grant/reads", reason: "Over", all: true });
  await cli("restore", "connector/tracker", "--reason", "Over");
  expect(await news()).toMatchObject([
    hold("placed", "grant/reads", { reason: "Incident", by: "root" }),
    { type: "admin.acted", admin: { action: "revoke", details: { alreadyHeld: ["grant/reads"] } } },
    hold("placed", "connector/tracker"),
    hold("placed", "grant/reads", { reason: "Leak" }),
    { type: "admin.acted", admin: { action: "disable", details: { clearSecret: true } } },
    hold("ended", "grant/reads"),
    hold("ended", "grant/reads"),
    hold("ended", "connector/tracker", { reason: "Over", by: "root" }),
  ]);

  const disabling = await fetch(`${server.url}/api/v1/tools/mcp/tracker`, {
    method: "PUT",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify({ enabled: false }),
  });
  const { branch } = await disabling.json();
  repository.git("pull", "--ff-only", "origin", branch);
  await eventually(applied).toBe(repository.push());
  expect(await news()).toMatchObject([
    hold("placed", "connector/tracker", { reason: "Disable the Connector tracker", by: "root" }),
    { type: "proposal.opened", proposal: { branch, by: "root", connector: "tracker" } },
    { type: "sync.applied", sync: { updated: 1 } },
    hold("ended", "connector/tracker", { by: null }),
  ]);

  delete tracker.tools.get_issue;
  repository.commit(
    toFiles(...governing(tracker, { connector: { discovery: { request: "again" } } }).slice(0, 1)),
  );
  await eventually(() => recordsOf(world, "tool.")).toMatchObject([{ tool: { name: "get_issue" } }]);
  const { acts } = await world.admin("history", { limit: 100 });
  expect(acts.filter(({ action }) => action === undefined)).toEqual([]);
});
