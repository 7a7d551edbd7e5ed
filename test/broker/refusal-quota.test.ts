import { expect, test } from "vitest";
import { createRefusalQuota } from "../../src/broker/limits/refusal-quota.ts";
import { createMetrics } from "../../src/io/metrics.ts";
import { createWorld } from "../support/world.ts";

test("neither children nor more runs get a dispatcher more receipts for refusals", async () => {
  const world = await createWorld();
  const quota = createRefusalQuota((await world.client()).local.control.db, console, createMetrics());
  const root = (subject, id) => ({ subject, run: { id, lineage: [id] } });
  const child = (parent, id) => ({ subject: `run:${id}`, run: { id, lineage: [parent.run.id, id], parent } });
  const receipts = (times, who) => Array.from({ length: times }, (_, n) => who(n)).filter(quota.take).length;

  expect(receipts(1_000, (n) => child(root("ana", "a"), `child${n}`))).toBe(600);
  expect(receipts(5_000, (n) => root("ana", `root${n}`))).toBe(2_400);
  expect([receipts(1, () => root("ben", "b")), receipts(1, () => ({ subject: "ana" }))]).toEqual([1, 1]);

  await quota.close();
  expect((await world.admin("history")).acts.map(({ details }) => details)).toEqual([
    { dispatcher: "ana", unrecorded: 2_600 },
    { subject: "run:a", unrecorded: 400 },
  ]);
});
