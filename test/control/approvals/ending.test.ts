import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { toolPins } from "../../../src/core/catalog/digests.ts";
import { deleteExpiredApprovals } from "../../../src/io/postgres/tables/approvals.ts";
import { gitops } from "../../controllers/gitops.ts";
import { toolgrant } from "../../support/in-process.ts";
import { toFiles } from "../../support/manifests.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { ON_REQUEST, onRequestGrant, requesting } from "../../support/requests.ts";
import { callAs, invokeAs } from "../../support/runs.ts";
import { eventually, governing } from "../../support/world.ts";

const PAY = { key: "PAY-1" };
const BASE = { arguments: { key: { glob: ["PAY-*", "OPS-*"] } }, expires: "2099-01-01" };
const writes = (spec) => onRequestGrant("writes", { ...BASE, ...spec });

test("a Grant that widens, goes or is held ends its requests for good", async () => {
  const { world, ana, lee, key, as, ask, obtain, show, write } = await requesting({ grants: [writes()] });
  const bob = await key("bob", "payments");
  const hold = { target: "grant/writes", reason: "Incident" };
  const changing = (spec) => ["widened", () => world.apply(writes(spec))];
  const ways = [
    changing({ tools: ["create_issue", "get_issue"] }),
    changing({ arguments: {} }),
    changing({ to: { groups: ["payments", "sales"] } }),
    changing({ expires: "2099-06-01" }),
    changing({ onRequest: undefined }),
    changing({ onRequest: { ...ON_REQUEST, for: "9h" } }),
    changing({ onRequest: { ...ON_REQUEST, by: ["finance"] } }),
    [
      "deleted",
      () => {
        world.write({ "grants/writes.yaml": null });
        return world.apply();
      },
    ],
    [
      "held",
      async () => {
        await world.admin("revoke", hold);
        await expect(ask()).rejects.toMatchObject({ code: "forbidden" });
        await world.admin("restore", hold);
      },
    ],
    ["restored", () => world.json("database", "restored", "--yes")],
  ];

  for (const [why, end] of ways) {
    const [approved, pending] = [await obtain(), await ask({}, bob)];
    expect((await write(ana, PAY)).code).toBe("ok");
    await end();
    await world.apply(writes());

    expect((await write(ana, PAY)).code, why).toBe("request_required");
    expect(await show(approved)).toMatchObject({ state: "cancelled", reason: expect.stringContaining(why) });
    await expect(as(lee, "approvals_approve", { id: pending.id })).rejects.toMatchObject({
      code: "approval_closed",
      message: expect.stringContaining(why),
    });
  }
  const { acts } = await world.admin("history", { limit: 1_000 });
  expect(acts.filter(({ action }) => action === "approvals_cancel")).toHaveLength(2 * ways.length);
  expect((await world.run("audit", "verify")).code).toBe(0);
});

test("a narrowing or a new pin keeps the requests, within what the Grant then allows", async () => {
  const by = ["finance", "leads"];
  const { world, ana, lee, key, as, ask, obtain, show, write } = await requesting({
    grants: [writes({ onRequest: { by, for: "8h" } })],
  });
  const approved = await obtain({ for: "8h" });
  const pending = await ask({ for: "8h" }, await key("bob", "payments"));
  const { objects } = await (await world.client()).local.control.states.current();
  const pins = { create_issue: toolPins(objects.get("Review/tracker").manifest).get("create_issue") };
  const narrower = { arguments: { key: { glob: ["PAY-*"] } }, onRequest: { by: ["finance"], for: "2h" } };

  await world.apply(writes(narrower));
  await world.apply(writes({ ...narrower, pins }));

  expect([(await write(ana, PAY)).code, (await write(ana, { key: "OPS-1" })).code]).toEqual([
    "ok",
    "argument_not_allowed",
  ]);
  const { expiresAt, access } = await show(approved);
  expect([access.for, Date.parse(expiresAt) - Date.parse(access.approvedAt)]).toEqual(["2h", 7_200_000]);
  await expect(as(lee, "approvals_approve", { id: pending.id })).rejects.toMatchObject({ code: "not_found" });
  expect((await as(await key("fay", "finance"), "approvals_approve", { id: pending.id })).access.for).toBe(
    "2h",
  );
});

test("a request neither waits nor lasts past its Grant's expiry, also when that is brought forward", async () => {
  const [later, sooner] = [2, 1].map((hours) => new Date(Date.now() + hours * 3_600_000).toISOString());
  const { world, key, ask, obtain, show } = await requesting({
    brokers: 0,
    grants: [writes({ expires: later })],
  });
  const requests = [await obtain({ for: "8h" }), await ask({}, await key("bob", "payments"))];
  const ends = () => Promise.all(requests.map(async (one) => (await show(one)).expiresAt));
  expect(await ends()).toEqual([later, later]);

  await world.apply(writes({ expires: sooner }));

  expect(await ends()).toEqual([sooner, sooner]);
});

test("under a controller, a broken commit that deletes the Grant ends its requests, and a revert brings none back", async () => {
  const { world, tracker, repository, start, applied } = await gitops();
  const files = toFiles(...governing(tracker), writes());
  const first = repository.commit(files);
  const server = await start("serve");
  await eventually(applied).toBe(first);
  const key = (subject, group) => world.admin("key_create", { subject, groups: [group] });
  const [ana, lee] = [await key("ana", "payments"), await key("lee", "leads")];
  const post = async ({ token }, path, body) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    return (
      await fetch(`${server.url}/api/v1${path}`, { method: "POST", headers, body: JSON.stringify(body) })
    ).json();
  };
  const write = async (title) => (await callAs(server, ana, "create_issue", { ...PAY, title })).code;

  const { id } = await post(ana, "/approvals", { grant: "writes", for: "2h", reason: "INC-7" });
  await post(lee, `/approvals/${id}/approve`, {});
  await eventually(() => write("A")).toBe("ok");
  repository.commit({ "grants/writes.yaml": null, "broken.yaml": "apiVersion: toolgrant/v1\nkind: Grnt\n" });
  await eventually(() => write("B")).toBe("revoked");
  const reverted = repository.commit({ ...files, "broken.yaml": null });
  await eventually(applied).toBe(reverted);

  expect(await write("C")).toBe("request_required");
  expect((await invokeAs(world, ana, "approvals_list", { id })).approvals[0].state).toBe("cancelled");
});

describe.runIf(hasPostgres)("while a hold is being placed", () => {
  const HOLD = "insert into holds (target, reason, placed_by) values ('grant/writes', 'Incident', 'root')";
  const WAITING =
    "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";

  async function begin({ env }, sql) {
    const client = new pg.Client(env.TOOLGRANT_DATABASE_URL);
    await client.connect();
    onTestFinished(() => client.end());
    await client.query(`begin; ${sql}`);
    return client;
  }

  test("a request waits, and is then refused", async () => {
    const { world, ask } = await requesting({ brokers: 0 });
    const holding = await begin(world, HOLD);

    const asking = ask().catch(({ code }) => code);
    await eventually(() => world.sql(WAITING)).toHaveLength(1);
    await holding.query("commit");

    expect([await asking, await world.sql("select from access_requests")]).toEqual(["forbidden", []]);
  });

  test("a request that is still loading the manifests does not keep it waiting", async () => {
    const { world, ask } = await requesting({ brokers: 0 });
    const applying = await begin(world, "select from head for update");
    const asking = ask().catch(({ code }) => code);
    await eventually(() => world.sql(WAITING)).toHaveLength(1);
    const slowLoad = await begin(world, "lock table generations");
    await applying.query("commit");
    await eventually(() => world.sql(`${WAITING} and wait_event = 'relation'`)).toHaveLength(1);

    await begin(world, `${HOLD}; commit`);

    await slowLoad.query("commit");
    expect(await asking).toBe("forbidden");
  });

  test("an apply that ends the same request does not deadlock with it", async () => {
    const { world, tracker, obtain, show } = await requesting({ brokers: 0, grants: [writes()] });
    const approved = await obtain();
    // As `disable --clear-secret` begins.
    const holding = await begin(world, "select from versions where name = 'connections' for update");

    const applying = world.apply(
      ...governing(tracker, { connector: { enabled: false } }),
      writes({ arguments: {} }),
    );
    await eventually(() => world.sql(WAITING)).toHaveLength(1);
    await holding.query(`${HOLD}; commit`);
    await applying;

    expect((await show(approved)).reason).toBe("Its Grant was held.");
  });
});

test("a request that was never approved is tidied away after a week, and one that was stays", async () => {
  const { world, ask, obtain } = await requesting({ brokers: 0 });
  const { id } = await obtain();
  await ask();
  await world.sql("update access_requests set expires_at = now() - interval '8 days'");

  await deleteExpiredApprovals((await world.client()).local.control.db);

  expect(await world.sql("select id from access_requests")).toEqual([{ id }]);
});

test.runIf(hasPostgres)(
  "a controller's role that the previous release set up can still place a hold",
  async () => {
    const { world } = await requesting({ brokers: 0 });
    const env = await world.envOf("controller");
    await world.sql(`revoke all on access_requests from "${new URL(env.TOOLGRANT_DATABASE_URL).username}"`);

    const { code, stderr } = await toolgrant(["revoke", "grant/writes", "--reason", "Incident"], { env });

    expect(code, stderr).toBe(0);
  },
);
