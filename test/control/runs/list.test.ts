import { expect, test } from "vitest";
import { dispatching, RUN } from "../../support/runs.ts";

test("a run is listed as held exactly when a hold refuses its calls", async () => {
  const { world, ana, as, start, read } = await dispatching({ oidc: true });
  const campaign = await as(ana, "campaign_start", { project: RUN.project });
  const root = await start({ campaign: campaign.id });
  const child = await start({}, root);
  const runs = [await start(), await start({}, child), child, root];
  const listed = async (state) =>
    (await as(admin, "run_list", { state })).runs.filter(({ kind }) => kind === "run");
  const admin = await world.admin("key_create", { subject: "maya", admin: true });
  const stopped = {
    [`run/${child.id}`]: 2,
    [`subject/run:${child.id}`]: 2,
    [`run/${root.id}`]: 3,
    [`run/${campaign.id}`]: 3,
    [`subject/${root.dispatcher}`]: 4,
    "issuer/corp": 4,
    "grant/runs": 4,
    "subject/bob": 0,
  };

  for (const [target, count] of Object.entries(stopped)) {
    await world.admin("revoke", { target, reason: "INC-1" });
    const codes = await Promise.all(runs.map((run) => read(run)));
    const refused = runs.filter((_, index) => codes[index] === "revoked").map(({ id }) => id);

    const held = await listed("held");
    expect(held.map(({ id }) => id).sort(), target).toEqual(refused.sort());
    expect(held.map(({ heldBy }) => heldBy)).toEqual(Array(count).fill([target]));
    expect(await listed("active")).toHaveLength(runs.length - count);
    await world.admin("restore", { target, reason: "Closed" });
  }

  await world.admin("revoke", { target: `run/${root.id}`, reason: "INC-2" });
  expect((await world.run("run", "list", "--id", child.token)).stdout).toMatch(
    new RegExp(`BY\\n\\S+ +${child.id} +held .*\\n +held by run/${root.id}\\n$`),
  );

  world.write({ "issuers/corp.yaml": null });
  await world.json("apply", "--yes");
  expect([await read(runs[0]), (await listed("revoked")).length, await listed("active")]).toEqual([
    "unauthorized",
    4,
    [],
  ]);
});

test("held runs are found, page by page, behind any number of others", async () => {
  const { world, start } = await dispatching({ brokers: 0 });
  const held = [await start(), await start()];
  for (const { id } of held) await world.admin("revoke", { target: `run/${id}`, reason: "INC-1" });
  await world.sql(
    `insert into runs (id, hash, lineage, dispatcher, groups, project, role, stage, generation, frozen_at, expires_at)
     select n, n, array[n::text], dispatcher, groups, project, role, stage, generation, frozen_at, expires_at
     from runs, generate_series(1, 450) n where id = $1`,
    [held[0].id],
  );

  const first = await world.admin("run_list", { state: "held", limit: 1 });
  const second = await world.admin("run_list", { state: "held", limit: 1, cursor: first.next });

  expect([first, second]).toMatchObject([
    { runs: [{ id: held[1].id }] },
    { runs: [{ id: held[0].id }], next: null },
  ]);
});
