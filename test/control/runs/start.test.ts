import { expect, test } from "vitest";
import { toolgrant } from "../../support/in-process.ts";
import { grant } from "../../support/manifests.ts";
import { STORES } from "../../support/postgres.ts";
import { checkout, dispatching, RUN, runGrant } from "../../support/runs.ts";

const fails = (promise, code, message = "") =>
  expect(promise).rejects.toMatchObject({ code, message: expect.stringContaining(message) });

test.for(STORES)("a run is started, used and finished from the command line (%s)", async (store) => {
  const own = { key: { glob: ["${repository.name}-*"] } };
  const { world, ana, read } = await dispatching({
    world: { store },
    grants: [runGrant("runs", { arguments: own })],
  });
  const asAna = (...args) => toolgrant(args, { env: { ...world.env, TOOLGRANT_TOKEN: ana.token } });
  const flags = ["--project", "checkout", "--role", "implementer", "--stage", "implement", "--task", "PAY-7"];

  const run = (await asAna("run", "start", ...flags, "--repository", "acme/lib-money", "--json")).json;

  expect([await read(run, "lib-money-1"), await read(run, "lib-tax-1")]).toEqual([
    "ok",
    "argument_not_allowed",
  ]);
  expect((await world.receipts({ run: run.id }))[0]).toMatchObject({
    subject: "ana",
    groups: ["payments"],
    run: run.id,
    task: "PAY-7",
    project: "checkout",
    repository: "https://github.com/acme/lib-money",
    role: "implementer",
    stage: "implement",
    frozenGeneration: run.generation,
  });
  expect((await world.run("run", "list")).stdout).toMatch(
    /active +checkout +acme\/lib-money .* PAY-7 +1 +ana/,
  );
  expect((await asAna("run", "finish", run.id)).stdout).toBe(`Finished the run ${run.id}, after 1 call.\n`);
  expect(await read(run, "lib-money-1")).toBe("unauthorized");
  expect(
    JSON.stringify([await world.sql("select * from runs"), await world.sql("select * from events")]),
  ).not.toContain(run.token.slice(-64));
});

test("only those whom a role names may start it, and only on the Project's repositories", async () => {
  const { world, start, key, as, ana } = await dispatching({ roles: { auditor: {} } });
  const bob = await key("bob", "support");

  await fails(start({}, bob), "forbidden");
  await fails(start({ project: "nothing" }, bob), "forbidden");
  await fails(start({ role: "auditor" }), "forbidden");
  await fails(start({ role: "implementor" }), "invalid_input", 'Did you mean "implementer"');
  await fails(start({ repository: "libs" }), "invalid_input", "one repository");
  await fails(start({ repository: undefined }), "invalid_input", "one repository");
  await fails(start({ repository: "acme/payroll" }), "invalid_input", "has no repository");
  await fails(start({ repository: "acme/lib-*" }), "invalid_input");
  await fails(start({ ttl: "8d" }), "invalid_input");
  await fails(world.admin("run_start", { ...RUN, project: "checkut" }), "not_found", '"checkout"');
  expect((await world.admin("run_list")).runs).toEqual([]);

  const theirs = await world.admin("run_start", { ...RUN, role: "auditor" });
  const own = await start();
  await fails(as(bob, "run_finish", { id: own.id }), "not_found");
  await fails(as(own, "run_finish", { id: theirs.id }), "not_found");
  expect((await as(ana, "run_list")).runs).toMatchObject([{ id: own.id }]);
  expect(Date.parse(own.expiresAt) - Date.parse(own.startedAt)).toBe(8 * 3_600_000);
});

test("a Grant reaches a run by project, repository, role, stage and inherited group, and needs the capability", async () => {
  const to = { repository: "api", stages: ["implement"], groups: ["payments"] };
  const { world, start, read, ana, call } = await dispatching({
    roles: { planner: { startedBy: { groups: ["payments"] } } },
    grants: [runGrant("runs", { to }), grant("people", { tools: ["list_comments"] })],
  });
  const run = await start();

  expect(await read(run)).toBe("ok");
  expect(await read(await start({ repository: "acme/lib-tax" }))).toBe("not_granted");
  expect(await read(await start({ stage: "review" }))).toBe("not_granted");
  expect(await read(await start({ role: "planner" }))).toBe("not_granted");
  expect(await read(await world.admin("run_start", RUN))).toBe("not_granted");
  expect(await read(ana)).toBe("not_granted");
  expect((await call(run, "list_comments", { key: "PAY-1" })).code).toBe("not_granted");
});

test("a child has no groups, never more than its parent, and ends with it", async () => {
  const capable = { capabilities: ["external_mcp"] };
  const { as, start, read, call } = await dispatching({
    roles: { releaser: capable },
    grants: [
      runGrant("reads", { tools: ["get_issue"] }),
      runGrant("team", { tools: ["list_comments"], to: { groups: ["payments"] } }),
      runGrant("releases", { tools: ["create_issue"], to: { roles: ["releaser"] } }),
    ],
  });
  const parent = await start({ task: "PAY-7" });
  const child = await as(parent, "run_start", { role: "releaser", stage: "release", ttl: "7d" });
  const grandchild = await as(child, "run_start", { role: "releaser", stage: "release" });

  expect(child).toMatchObject({ subject: `run:${child.id}`, groups: [], parent: parent.id, task: "PAY-7" });
  expect(child.expiresAt).toBe(parent.expiresAt);
  expect(await read(grandchild)).toBe("ok");
  expect((await call(parent, "list_comments", { key: "PAY-1" })).code).toBe("ok");
  expect((await call(child, "list_comments", { key: "PAY-1" })).code).toBe("not_granted");
  expect((await call(grandchild, "create_issue", { title: "x" })).code).toBe("not_granted");
  await fails(start({ repository: "acme/lib-tax" }, child), "forbidden");
  await fails(start({ project: "other" }, child), "forbidden");
  await fails(as(child, "run_finish", { id: parent.id }), "not_found");

  await as(parent, "run_finish", { id: parent.id });
  expect([await read(child), await read(grandchild)]).toEqual(["unauthorized", "unauthorized"]);
});

test("children go 8 deep and no deeper", async () => {
  const { start } = await dispatching({ brokers: 0 });
  let run = await start();
  for (let depth = 2; depth <= 8; depth++) run = await start({}, run);

  await fails(start({}, run), "too_many_runs");
});

test("a run ends when it expires, or when its dispatcher's key is revoked", async () => {
  const { world, start, read, ana } = await dispatching();
  const [old, run] = [await start(), await start()];
  const child = await start({}, run);
  expect([await read(old), await read(run), await read(child)]).toEqual(["ok", "ok", "ok"]);

  await world.sql("update runs set expires_at = now() where id = $1", [old.id]);
  expect(await read(old)).toBe("unauthorized");
  await world.admin("key_revoke", { id: ana.id });

  expect([await read(run), await read(child)]).toEqual(["unauthorized", "unauthorized"]);
  expect((await world.admin("run_list")).runs.map(({ state }) => state)).toEqual([
    "revoked",
    "revoked",
    "expired",
  ]);
});

test("a hold on a run, or on its dispatcher, stops it and its children", async () => {
  const { world, as, start, read } = await dispatching();
  const [run, other] = [await start(), await start()];
  const child = await start({}, run);

  await world.admin("revoke", { target: `run/${run.id}`, reason: "looping" });
  expect([await read(run), await read(child), await read(other)]).toEqual(["revoked", "revoked", "ok"]);
  await fails(start({}, child), "forbidden");
  await fails(as(child, "run_finish", { id: child.id }), "forbidden");
  await world.admin("restore", { target: `run/${run.id}`, reason: "fine" });
  expect(await read(child)).toBe("ok");

  await world.admin("revoke", { target: "subject/ana", reason: "left" });
  expect([await read(child), await read(other)]).toEqual(["revoked", "revoked"]);
  await fails(start(), "forbidden");
  await fails(world.admin("revoke", { target: "run/0123", reason: "typo" }), "not_found");
});

test("a campaign freezes once, and starts no run after its Project's access has changed", async () => {
  const { world, as, ana, key, start, read } = await dispatching({ roles: { auditor: {} } });
  const campaign = await as(ana, "campaign_start", { project: "checkout", task: "upgrade" });
  const first = await start({ project: undefined }, campaign);
  await world.apply(grant("unrelated"));
  const second = await start({ campaign: campaign.id, repository: "acme/lib-tax" });

  expect([first, second]).toMatchObject(
    Array(2).fill({
      campaign: campaign.id,
      generation: campaign.generation,
      groups: ["payments"],
      task: "upgrade",
    }),
  );
  expect([await read(first), await read(second), await read(campaign)]).toEqual(["ok", "ok", "not_granted"]);
  expect(await world.receipts({ run: campaign.id })).toHaveLength(3);
  await fails(start({ role: "auditor" }, campaign), "forbidden");
  await fails(start({ campaign: campaign.id }, await key("bob", "payments")), "not_found");
  await fails(start({ campaign: first.id }), "not_found");
  await fails(as(first, "campaign_start", { project: "checkout" }), "forbidden");

  await world.apply(runGrant("more", { tools: ["list_comments"] }));
  await fails(start({}, campaign), "campaign_stale", "Grant/more");
  expect(await read(first)).toBe("ok");
  await world.admin("revoke", { target: `run/${campaign.id}`, reason: "stop" });
  expect(await read(second)).toBe("revoked");
  await fails(start({ campaign: campaign.id }), "forbidden", "There is a hold");
  await as(ana, "run_finish", { id: campaign.id });
  await fails(start({ campaign: campaign.id }), "run_ended");
});

test("a role can ask for the source state, which then stands in each receipt", async () => {
  const { world, tracker, start, call } = await dispatching();
  const run = await start();
  await world.apply(checkout({ requireSourceState: true }));
  const [base, head, tree] = ["a", "b", "c"].map((digit) => digit.repeat(40));
  const withState = (state) =>
    call(run, "get_issue", { key: "PAY-1" }, state && { "toolgrant-source-state": state });

  expect((await withState()).code).toBe("source_state_required");
  expect((await withState("head=main")).code).toBe("http_400");
  expect((await withState(`base=${base}; head=${head}; tree=${tree}`)).code).toBe("ok");

  expect((await world.receipts()).map(({ sourceState }) => sourceState)).toEqual([
    null,
    { base, head, tree },
  ]);
  expect(tracker.calls).toHaveLength(1);
  expect(tracker.calls[0].headers).not.toHaveProperty("toolgrant-source-state");
});
