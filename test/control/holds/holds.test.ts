import { expect, test } from "vitest";
import { startInProcess, toolgrant } from "../../support/in-process.ts";
import { grant } from "../../support/manifests.ts";
import { hasPostgres, STORES } from "../../support/postgres.ts";
import { dispatching, runGrant } from "../../support/runs.ts";
import { eventually, governedTracker, governing } from "../../support/world.ts";

const target = "grant/reads";

async function holding(options = {}) {
  const scene = await dispatching({ grants: [grant("reads"), runGrant()], ...options });
  const admin = (subject) => scene.world.admin("key_create", { subject, admin: true });
  const reasons = async () => (await scene.world.admin("holds_list")).holds.map(({ reason }) => reason);
  return { ...scene, maya: await admin("maya"), omar: await admin("omar"), reasons };
}

test.for(STORES)("each hold on a target has its own reason, and ends by itself (%s)", async (store) => {
  const { world, ana, maya, omar, as, read, reasons } = await holding({ world: { store } });
  const now = async () => (await world.sql("select clock_timestamp() + interval '1 ms' as now"))[0].now;
  const hadAccess = async (at) =>
    (await world.admin("access", { at, subject: "ana" })).access.some(({ grant }) => grant === "reads");
  const since = await now();

  await as(maya, "revoke", { target, reason: "INC-1" });
  await as(omar, "revoke", { target, reason: "INC-2" });
  await as(omar, "revoke", { target, reason: "INC-2" });
  expect(await reasons()).toEqual(["INC-1", "INC-2"]);

  expect((await as(maya, "restore", { target, reason: "Closed" })).restored.reason).toBe("INC-1");
  const between = await now();
  expect([await reasons(), await read(ana)]).toEqual([["INC-2"], "revoked"]);

  await as(maya, "restore", { target, reason: "Closed too" });
  expect([await reasons(), await read(ana)]).toEqual([[], "ok"]);
  expect([await hadAccess(between), await hadAccess(await now())]).toEqual([false, true]);
  const periods = await world.admin("access", { since, until: await now(), groups: ["payments"] });
  expect(periods.access.filter((row) => row.grant === "reads" && row.until >= between)).toHaveLength(1);
  expect((await world.admin("history")).acts[0].details.ended).toMatchObject([
    { by: "omar", reason: "INC-2" },
  ]);
});

test("`restore` does not guess which hold is meant", async () => {
  const { world, reasons } = await holding({ brokers: 0 });
  for (const reason of ["INC-1", "INC-2", "INC-3"]) await world.admin("revoke", { target, reason });
  const restore = (...flags) => world.run("restore", target, "--reason", "Closed", ...flags);
  const [, id] = /INC-2 \(hold (\d+)\)/.exec((await world.run("status")).stdout);

  expect((await restore()).stderr).toMatch(/has 3 holds, and none was ended.*INC-1.*INC-2.*INC-3.*--hold/s);
  expect((await restore("--hold", id)).stdout).toContain('"INC-2", but grant/reads has another');
  expect((await restore("--hold", id)).stderr).toContain(`has no hold "${id}" in force`);
  expect(await reasons()).toEqual(["INC-1", "INC-3"]);
  expect((await restore("--all")).stdout).toContain("Restored grant/reads.");
  expect(await reasons()).toEqual([]);
});

test("the previous release's statements see a target as held until its last hold ends", async () => {
  const { world, reasons } = await holding({ brokers: 0 });
  const seen = async () =>
    (await world.sql("select reason from holds where ended_at is null")).map(({ reason }) => reason);
  for (const reason of ["INC-1", "INC-2", "INC-3"]) await world.admin("revoke", { target, reason });

  await world.sql(
    `insert into holds (target, reason, placed_by) values ($1, 'INC-4', 'old')
     on conflict (target) where ended_at is null do update set until_applied = false`,
    [target],
  );
  await world.sql("update holds set ended_at = now() where target = $1 and ended_at is null", [target]);
  expect([await seen(), await reasons()]).toEqual([["INC-2"], ["INC-2", "INC-3"]]);

  const [{ id }] = (await world.admin("holds_list")).holds;
  await world.admin("restore", { target, hold: id, reason: "Closed" });
  expect(await seen()).toEqual(["INC-3"]);
});

test.runIf(hasPostgres)("holds that are placed and ended at once are all kept apart", async () => {
  const { world, reasons } = await holding({ brokers: 0 });
  const place = (reason) => world.admin("revoke", { target, reason });
  await Promise.all(["a", "b", "c", "d"].map(place));
  const { holds } = await world.admin("holds_list");

  await Promise.all(
    holds.flatMap(({ id, reason }) => [
      world.admin("restore", { target, hold: id, reason }),
      place(`${reason}2`),
    ]),
  );

  expect((await reasons()).sort()).toEqual(["a2", "b2", "c2", "d2"]);
  expect(await world.sql("select count(*) from holds where ended_at is null")).toEqual([{ count: 1 }]);
});

test("a tool is held and restored under any of its names", async () => {
  const { world, tracker } = await holding({ brokers: 0 });
  const [connector, review] = governing(tracker);
  review.spec.tools.get_issue.as = "ticket";
  await world.apply(connector, review);
  const hold = (name) => world.admin("revoke", { target: `tool/${name}`, reason: "INC-1" });
  const names = ["get_issue", "tracker.get_issue", "tracker__get_issue", "ticket", "tracker/get_issue"];

  for (const [index, name] of [...names, "tool/tracker/get_issue"].entries()) {
    expect((await hold(name)).holds).toMatchObject([{ target: "tool/tracker/get_issue" }]);
    const restored = await world.admin("restore", {
      target: `tool/${names.at(index - 1)}`,
      reason: "Closed",
    });
    expect(restored.holds).toEqual([]);
  }

  await expect(world.admin("revoke", { target: "grant/Reads", reason: "INC-1" })).rejects.toThrow(
    'Did you mean "reads"?',
  );
  await expect(hold("get_isue")).rejects.toThrow('Did you mean "get_issue"?');
  await world.apply(...governing(await world.upstream(), { name: "wiki" }));
  await expect(hold("get_issue")).rejects.toThrow('"tool/tracker/get_issue" or "tool/wiki/get_issue"');
});

test("a token given as a target is neither stored nor repeated", async () => {
  const { world, ana, start } = await holding({ brokers: 0 });
  const run = await start();
  const revoke = (typed) => world.run("revoke", typed, "--reason", "Leaked");

  const results = [
    await revoke(`run/${run.token}`),
    await revoke(`subject/${ana.token}`),
    await revoke(`subject/${ana.id}`),
  ];

  expect(results.map(({ code }) => code)).toEqual([0, 1, 1]);
  expect(results[1].stderr).toContain(`toolgrant key revoke ${ana.id}`);
  expect((await world.admin("holds_list")).holds).toMatchObject([{ target: `run/${run.id}` }]);
  await world.admin("restore", { target: `run/${run.token}`, reason: "Closed" });
  const written = JSON.stringify([results, await world.admin("history")]);
  for (const { token } of [run, ana]) expect(written).not.toContain(token.slice(-64));
});

test("a person at a terminal is asked before locking themselves out, and a script is told", async () => {
  const { world, maya, reasons } = await holding({ brokers: 0 });
  const { url } = await world.start("controller", "--dir", world.dir);
  const env = { TOOLGRANT_URL: url, TOOLGRANT_TOKEN: maya.token };
  async function declining(...args) {
    const child = startInProcess([...args, "--reason", "Oops"], { env });
    child.stdin.isTTY = child.stderr.isTTY = true;
    child.stdin.setRawMode = () => {};
    let asked = "";
    child.stderr.on("data", (chunk) => {
      asked += chunk;
    });
    const exited = new Promise((resolve) => child.once("exit", resolve));
    await eventually(() => asked).toContain("on?");
    child.stdin.write("n");
    return { code: await exited, asked };
  }

  expect(await declining("revoke", "Subject/maya")).toEqual({
    code: 1,
    asked: expect.stringContaining("locks you out"),
  });
  expect(await declining("key", "revoke", maya.id)).toEqual({
    code: 1,
    asked: expect.stringContaining("that you are using"),
  });
  expect(await reasons()).toEqual([]);

  const scripted = await toolgrant(["revoke", "subject/maya", "--reason", "Meant"], { env });
  expect(scripted).toMatchObject({ code: 0, stderr: expect.stringContaining("locks you out") });
});

test("a token that is pasted into a reason is not kept", async () => {
  const { world, agent } = await governedTracker();
  const { id, token } = agent.key;

  await world.admin("revoke", {
    target: "subject/ana",
    reason: `Found ${token} and eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.c2ln in a log`,
  });

  const reason = `Found tg_${id}_… and eyJ… in a log`;
  expect((await world.admin("holds_list")).holds).toMatchObject([{ reason }]);
  expect(
    (await world.sql("select body from events where kind = 'act' order by seq desc limit 1"))[0].body,
  ).toContain(reason);
});
