import { expect, test } from "vitest";
import { healDatabase } from "../../../src/control/reconcile/heal.ts";
import { createStateCache } from "../../../src/control/state/live.ts";
import { PROFILE } from "../../support/compiled.ts";
import { grant, toFiles } from "../../support/manifests.ts";
import { BASE, following } from "./following.ts";

test("rows changed by hand are drift, are never enforced, and are healed from the applied commit", async () => {
  const { world, control, repository, source, pass } = await following();
  repository.commit({ ...BASE, ...toFiles(grant("other")) });
  await pass();
  repository.commit({ "grants/other.yaml": "a stray line", ...toFiles(grant("unapplied")) });
  await pass();
  repository.git("switch", "--orphan", "rewritten");
  repository.commit();
  repository.git("push", "--force", "origin", "HEAD:main");
  expect(await pass()).toBe("rewound");
  const loaded = async () => [...(await createStateCache(control.db).fresh()).objects.keys()].sort();
  const drift = async () => (await world.admin("drift")).drift.filter(({ type }) => type === "database");
  const before = await loaded();

  await world.sql("update objects set body = replace(body, 'payments', 'everybody') where name = 'reads'");
  await world.sql("update objects set name = 'planted' where name = 'other'");

  expect(await loaded()).toEqual(["Connector/tracker", "Review/tracker"]);
  expect((await drift()).map(({ name, summary }) => `${name} ${summary.split(" ")[1]}`).sort()).toEqual([
    "other removed",
    "planted added",
    "reads edited",
  ]);

  expect(await healDatabase(control.db, source, PROFILE)).toHaveLength(3);
  expect(await loaded()).toEqual(before);
  expect(await drift()).toEqual([]);
  expect(await healDatabase(control.db, source, PROFILE)).toEqual([]);
});
