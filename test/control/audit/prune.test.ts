import { expect, test } from "vitest";
import { tidyLoop } from "../../../controllers/tidy.ts";
import { STORES } from "../../support/postgres.ts";
import { dispatching, runGrant } from "../../support/runs.ts";
import { LATER, trailWorld } from "./trail.ts";

const OLD = "2020-01-01T00:00:00Z";
const BEFORE = { before: "2021-01-01T00:00:00Z" };

test.for(STORES)(
  "a prune removes an old, settled prefix, and the chain still verifies (%s)",
  async (store) => {
    const world = await trailWorld({ store });
    await world.acts(3, OLD);
    const done = await world.intent(OLD);
    const open = await world.intent(OLD);
    const behind = await world.intent(OLD);
    await world.settle(done, "completed");
    await world.settle(behind, "failed");
    const recent = await world.intent("now");
    await world.settle(recent, "unresolved");
    await world.acts(1, OLD);
    const { head } = await world.verify();
    const listed = async (filter = {}) =>
      (await world.receipts(filter)).map((one) => [one.invocationId, one.outcome]);

    const first = await world.admin("audit_prune", { ...BEFORE, reason: "retention" });

    expect(first).toMatchObject({ removed: 4, heldBy: open });
    expect(await listed()).toEqual([
      [open, "pending"],
      [behind, "failed"],
      [recent, "unresolved"],
    ]);
    expect(await listed({ outcome: "completed" })).toEqual([]);
    expect(await world.verify(head)).toMatchObject({ valid: true, checkpoint: first.checkpoint });
    expect((await world.admin("history", { limit: 1 })).acts).toMatchObject([
      { action: "audit_prune", details: { ...BEFORE, reason: "retention", through: first.checkpoint } },
    ]);
    for (const sql of [
      "delete from events where seq = 5",
      "delete from seals",
      "update seals set seq = seq",
    ]) {
      await expect(world.sql(sql)).rejects.toThrow("append-only");
    }

    await world.settle(open, "completed");
    expect(await world.admin("audit_prune", BEFORE)).toMatchObject({ removed: 2, heldBy: null });
    expect(await world.admin("audit_prune", BEFORE)).toMatchObject({ removed: 0 });
    expect(await world.admin("audit_prune", { before: LATER })).toMatchObject({ removed: 2, heldBy: recent });
    expect(await listed()).toEqual([[recent, "unresolved"]]);
    expect(await world.verify(head)).toMatchObject({ valid: true });
  },
);

test("a broken chain is pruned only by force, and the trail keeps what was wrong", async () => {
  const world = await trailWorld();
  await world.acts(5, OLD);
  await world.verify();
  await world.tamper("update events set subject = 'ben' where seq = 2");

  const refused = await world.run("audit", "prune", "--before", "30d");
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/Event 2 .* Nothing was pruned/) });
  expect(await world.sql("select count(*) from events")).toEqual([{ count: 5 }]);

  expect(await world.json("audit", "prune", "--before", "30d", "--force")).toMatchObject({ removed: 5 });
  expect(await world.verify()).toMatchObject({ valid: true, verified: 1 });
  expect((await world.admin("history", { limit: 1 })).acts).toMatchObject([
    { details: { problem: { type: "edited", seq: 2 } } },
  ]);
});

test("a prune that fails half way leaves a whole chain, and the next one ends its work", async () => {
  const world = await trailWorld();
  await world.acts(12_000, OLD);
  const { head } = await world.verify();
  await world.sql("alter table chain add constraint half_way check (checkpoint_seq < 12000)");

  await expect(world.admin("audit_prune", BEFORE)).rejects.toThrow("half_way");
  expect(await world.verify(head)).toMatchObject({ valid: true, verified: 2_001 });

  await world.sql("alter table chain drop constraint half_way");
  const [pruned, meanwhile] = await Promise.all([world.admin("audit_prune", BEFORE), world.verify(head)]);
  expect(pruned).toMatchObject({ removed: 2_000, checkpoint: head });
  expect(meanwhile).toMatchObject({ valid: true });
});

test("ended runs and approvals go with their receipts, and an approval after a week in any case", async () => {
  const { world, as, ana, start, read, call } = await dispatching({
    grants: [
      runGrant("reads", { tools: ["get_issue"] }),
      runGrant("asks", { tools: ["create_issue"], approval: { by: ["leads"] } }),
    ],
  });
  const finish = ({ id }) => as(ana, "run_finish", { id });
  const campaign = () => as(ana, "campaign_start", { project: "checkout" });
  const [spent, lasting] = [await campaign(), await campaign()];
  const [done, going, expired, late] = [
    await start({}, spent),
    await start({}, lasting),
    await start(),
    await start(),
  ];
  const lateChild = await start({}, late);
  await read(await start({}, done));
  const ask = async (title) => (await call(going, "create_issue", { title })).approvalId;
  const [weekOld, dayOld, waiting] = [await ask("a"), await ask("b"), await ask("c")];
  const expire = (table, { id }, ago) =>
    world.sql(`update ${table} set expires_at = now() - $2::interval where id = $1`, [id, ago]);
  await expire("approvals", { id: weekOld }, "8 days");
  await expire("approvals", { id: dayOld }, "1 day");
  for (const run of [done, spent, lasting]) await finish(run);
  const ids = async (kind) =>
    (await world.admin(`${kind}_list`))[kind === "run" ? "runs" : kind].map(({ id }) => id);

  await tidyLoop((await world.client()).local.control).pass();
  expect(await ids("approvals")).toEqual([waiting, dayOld]);

  const [{ now: before }] = await world.sql("select now() + interval '1 millisecond' as now");
  await read(lateChild);
  for (const run of [expired, late]) await expire("runs", run, "1 day");
  await world.admin("audit_prune", { before });

  expect(await ids("run")).toEqual([lateChild.id, late.id, going.id, lasting.id]);
  expect(await ids("approvals")).toEqual([waiting]);
  expect(await world.receipts({ run: late.id })).toHaveLength(1);
  expect(await read(going)).toBe("ok");
});
