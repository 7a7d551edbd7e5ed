import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { grant, toFiles } from "../support/manifests.ts";
import { createWorld, eventually, governing } from "../support/world.ts";
import { gitops } from "./gitops.ts";

test("a discovery runs for a new request, for a changed Review and on a schedule, and for nothing else", async () => {
  const { tracker, repository, start, applied, connector } = await gitops();
  await start("serve");
  async function listingsAfter(...manifests) {
    await eventually(applied).toBe(repository.commit(toFiles(...manifests)));
    await eventually(connector).toMatchObject({ state: "connected" });
    return tracker.listings;
  }
  const asked = { connector: { discovery: { request: "again" } } };

  expect(await listingsAfter(grant("more"))).toBe(1);
  expect(await listingsAfter(...governing(tracker, asked))).toBe(2);
  expect(
    await listingsAfter(...governing(tracker, { ...asked, review: { onChange: "allow-compatible" } })),
  ).toBe(3);

  await listingsAfter(...governing(tracker, { connector: { discovery: { every: "1s" } } }));
  delete tracker.tools.get_issue;
  await eventually(connector).toMatchObject({ quarantined: ["get_issue"], nextStep: "review" });
  expect(tracker.calls).toEqual([]);
});

test("an upstream that hangs delays neither a sync, another's discovery, nor shutdown", async () => {
  const { world, tracker, repository, start, applied } = await gitops({ spawn: true });
  tracker.intercept(() => true);
  repository.commit(toFiles(...governing(tracker, { connector: { limits: { discoveryTime: "10m" } } })));
  const server = await start("serve");

  const next = repository.commit(toFiles(...governing(await world.upstream(), { name: "wiki" })));

  await eventually(applied).toBe(next);
  await eventually(() => world.admin("status")).toMatchObject({
    conditions: [
      { type: "Ready", status: "False" },
      { type: "Reconciling", reason: "Discovering" },
    ],
    connectors: [{ state: "validating" }, { name: "wiki", state: "connected" }],
  });
  expect(await server.stop()).toBe(0);
  expect(readdirSync(world.env.TMPDIR)).toEqual([]);
});

test("sync --wait gives the verdict, and suspend, resume and history work from the command line", async () => {
  const { world, repository, start, applied } = await gitops();
  const server = await start("serve", "--interval", "1h");
  const good = repository.commit(toFiles(grant("more")), "Add \u001b[31mmore");
  expect(await world.json("sync", "--wait")).toMatchObject({
    appliedRevision: good,
    conditions: [{ type: "Ready", status: "True" }],
  });

  const bad = repository.commit({ "grants/more.yaml": "kind: [" });
  const refused = await world.run("sync", "--wait");
  expect(refused.code).toBe(1);
  expect(refused.stdout).toMatch(
    new RegExp(
      `Stalled.*grants/more.yaml:1.*Attempted +${bad.slice(0, 12)}\nApplied +${good.slice(0, 12)}`,
      "s",
    ),
  );

  await world.json("suspend", "--reason", "freeze");
  const fixed = repository.commit({ "grants/more.yaml": null });
  expect((await world.run("sync", "--wait", "--json")).json.error.code).toBe("suspended");
  await world.json("resume");
  await eventually(applied).toBe(fixed);
  expect((await world.run("history")).stdout).toMatch(
    /Add \\u\{1b\}\[31mmore.*resume.*suspend +reason="freeze"/s,
  );

  await server.stop();
  expect((await world.json("status")).conditions).toMatchObject([
    {},
    { type: "Stalled", reason: "NoController" },
  ]);
  expect(server.logs()).toHaveLength(server.output.trimEnd().split("\n").length);
  expect(server.logs()).toContainEqual(
    expect.objectContaining({ level: "error", msg: "Refused a revision." }),
  );
});

test("the controller heals a row that was edited by hand, unasked", async () => {
  const { world, start } = await gitops();
  await world.client();
  await start("serve");

  await world.sql("delete from objects where kind = 'Grant'");

  await eventually(async () => (await world.admin("history")).acts[0].action).toBe("heal");
  expect((await world.admin("access")).access).toHaveLength(1);
});

test.for([["--branch", "prod"], ["--path", "prod"], ["--propose"]])(
  "serve %s with no repository is refused, since nothing would be followed",
  async (flags) => {
    const world = await createWorld();

    const { code, stderr } = await world.run("serve", "--listen", "127.0.0.1:0", ...flags);

    expect([code, stderr]).toEqual([1, expect.stringContaining("Pass --repo")]);
  },
);

test("a controller whose start fails half-way exits, so that it can be started again", async () => {
  const { world, repository } = await gitops({ spawn: true });
  await world.sql("create trigger down before update on sync execute function refuse_change()");

  const { code } = await world.run("controller", "--repo", repository.url, "--listen", "127.0.0.1:0");

  expect(code).toBe(1);
});
