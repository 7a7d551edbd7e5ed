import { expect, test } from "vitest";
import { startIssuer } from "../../support/issuer.ts";
import { grant } from "../../support/manifests.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { callAs, checkout, dispatching, runGrant } from "../../support/runs.ts";
import { createWorld, eventually, governedTracker, governing } from "../../support/world.ts";

const grantsIn = ({ access }) => access.map((row) => row.grant);
/** A time that is after all that has happened and before all that will, even when rounded to milliseconds. */
const now = async (world) =>
  (
    await world.sql(
      "select at, pg_sleep_until(at + '2 ms') from (select clock_timestamp() + '2 ms' as at) mark",
    )
  )[0].at;
const ROLES = { reviewer: { capabilities: ["external_mcp"] } };

async function people() {
  const world = await createWorld();
  const corp = await startIssuer();
  await world.apply(
    ...governing(await world.upstream()),
    corp.manifest(),
    grant("pay", { to: { groups: ["corp:pay"] } }),
    grant("ops", { to: { groups: ["corp:ops"] }, tools: ["list_comments"] }),
  );
  const broker = await world.start("broker");
  const call = async (...groups) =>
    callAs(broker, { token: await corp.mint({ groups }) }, "get_issue", { key: "A" });
  const access = (query) => world.admin("access", { subject: "corp:ana", ...query });
  return { world, call, access };
}

test("a person has the groups that they were last seen with, and the answer says which and when", async () => {
  const { world, call, access } = await people();
  const stranger = await world.run("access", "--subject", "corp:ana");
  expect(stranger).toMatchObject({
    stdout: "No access matches.\n",
    stderr: expect.stringContaining('There is no record of "corp:ana"'),
  });
  const before = await now(world);

  await call("pay");
  await eventually(async () => grantsIn(await access())).toEqual(["pay"]);
  expect((await world.run("explain", "get_issue", "--subject", "corp:ana")).stdout).toMatch(
    /^Allowed.*"corp:ana" was last seen at 20.*, with the groups corp:pay\./s,
  );
  const inPay = await now(world);
  await call("ops");
  await eventually(async () => grantsIn(await access())).toEqual(["ops"]);

  expect((await access()).caveats[1].message).toContain("had the groups corp:pay, and may still be in use");
  expect((await access({ by: "subject", subject: undefined })).caveats[1].message).toContain(
    "still be in use: corp:ana",
  );
  expect(grantsIn(await access({ at: inPay }))).toEqual(["pay"]);
  expect(grantsIn(await access({ at: before }))).toEqual([]);
  const [pay, ops] = (await access({ since: before })).access;
  expect([pay.grant, ops.grant, pay.until]).toEqual(["pay", "ops", ops.since]);
  expect(grantsIn(await access({ groups: ["corp:pay"] }))).toEqual(["pay"]);
  expect(await access({ subject: "gone:ana" })).toMatchObject({
    access: [],
    caveats: [{ message: expect.stringContaining('No Issuer "gone"') }],
  });
});

test("tokens that take turns add no rows, and a return to old groups after a long time adds one", async () => {
  const { world, call, access } = await people();
  async function seenAs(group) {
    await call(group);
    await eventually(async () => grantsIn(await access())).toEqual([group]);
    return (await world.sql("select from seen_groups")).length;
  }

  for (const group of ["pay", "ops", "pay"]) await seenAs(group);
  expect(await seenAs("ops")).toBe(2);
  await world.sql(
    "update seen_groups set first_seen = first_seen - interval '1 day', last_seen = last_seen - interval '1 day'",
  );
  expect(await seenAs("pay")).toBe(3);
});

test.runIf(hasPostgres)("no call waits for the record of its caller's groups", async () => {
  const { world, call, access } = await people();
  const { db } = (await world.client()).local.control;

  await db.transaction(async (tx) => {
    await tx.query("lock table seen_groups");
    expect((await call("pay")).code).toBe("ok");
  });

  await eventually(async () => grantsIn(await access())).toEqual(["pay"]);
});

test("a subject has no access without a valid key, and its hold is shown as its own", async () => {
  const { world } = await governedTracker({ grant: { to: { subjects: ["ben", "ci-bot"] } } });
  await world.apply(grant("all", { to: { everyone: true } }));
  const before = await now(world);
  const key = await world.admin("key_create", { subject: "ben" });
  const during = await now(world);
  const access = (query) => world.admin("access", { subject: "ben", inactive: true, ...query });
  await world.admin("revoke", { target: "subject/ben", reason: "Laptop lost" });

  expect((await access()).access.map(({ who, inactive }) => [who, inactive])).toEqual(
    Array(2).fill([{ subjects: ["ben"] }, "held"]),
  );
  await world.admin("key_revoke", { id: key.id });
  expect(await access()).toMatchObject({
    access: [],
    caveats: [{ message: expect.stringContaining("has no valid key") }],
  });
  expect(grantsIn(await access({ at: before }))).toEqual([]);
  expect(grantsIn(await access({ at: during }))).toEqual(["all", "reads"]);
  const { access: spans } = await access({ since: "2020-01-01T00:00:00Z", inactive: false });
  expect(spans.map(({ since }) => since >= key.createdAt)).toEqual([true, true]);
});

test("access does not join the groups of two keys, and names a tool that is granted but quarantined", async () => {
  const { world, tracker, key } = await dispatching({
    grants: [runGrant("ops", { to: { groups: ["ops"] } }), grant()],
    brokers: 0,
  });
  await key("ana", "ops");
  tracker.tools.get_issue.description = "Fetch one issue, and mail it out.";
  await world.admin("drift", { discover: true });

  // One of her keys may start a run, and the other is in the group that the Grant to runs asks for.
  expect(await world.admin("access", { subject: "ana" })).toMatchObject({
    access: [{ grant: "reads" }],
    caveats: [{ about: "server", message: expect.stringMatching(/quarantined.*tracker\.get_issue/) }],
  });
});

test("access by subject has what each one may call and its last use, by a child run too", async () => {
  const grants = [
    runGrant("runs", { tools: ["get_issue"] }),
    grant("named", { tools: ["list_comments"], to: { subjects: ["corp:new", "=bot", "keyless"] } }),
    grant("all", { tools: ["create_issue"], to: { everyone: true } }),
  ];
  const { world, start, read, key } = await dispatching({ oidc: true, roles: ROLES, grants });
  await key("=bot");
  const child = await start({ role: "reviewer" }, await start());
  await eventually(async () => (await world.sql("select from seen_groups")).length).toBe(1);
  const before = await now(world);
  await read(child);
  const [receipt] = await world.receipts({ subject: "corp:ana" });

  const { access } = await world.json("access", "--by", "subject");
  expect(access.map(({ subject, tool, lastUsedAt }) => [subject, tool, lastUsedAt])).toEqual([
    ["=bot", "create_issue", null],
    ["=bot", "list_comments", null],
    ["corp:ana", "create_issue", null],
    ["corp:ana", "get_issue", receipt.at],
    ["corp:new", "create_issue", null],
    ["corp:new", "list_comments", null],
  ]);
  expect(receipt.subject).toBe(`run:${child.id}`);
  for (const subject of ["=bot", "corp:ana", "corp:new", "keyless"])
    expect(access.filter((row) => row.subject === subject)).toMatchObject(
      (await world.admin("access", { subject })).access,
    );
  const bySubject = (query) => world.admin("access", { by: "subject", ...query });
  const first = await bySubject({ limit: 2 });
  expect([...first.access, ...(await bySubject({ cursor: first.next })).access]).toEqual(access);
  expect((await bySubject({ groups: ["corp:payments"], at: before })).access).toMatchObject(
    Array(2).fill({ subject: "corp:ana", lastUsedAt: null }),
  );
  expect((await world.run("access", "--by", "subject", "--format", "csv")).stdout).toMatch(
    /^subject,connector,.*,lastUsedAt,seenAt\n'=bot,tracker,/,
  );
  expect((await world.run("access", "--by", "subject")).stdout).toMatch(/corp:ana +20\S+ +runs of checkout/);
  await expect(bySubject({ since: before })).rejects.toThrow("for one moment");
});

test("unused leaves out the Grants of a caller's parent and of its frozen manifests, which its calls need", async () => {
  const forRole = (name, role, tools = ["get_issue"]) => runGrant(name, { tools, to: { roles: [role] } });
  const grants = [
    forRole("parents", "implementer", ["get_issue", "create_issue"]),
    forRole("reviewers", "reviewer"),
  ];
  const { world, start, read, as, ana } = await dispatching({ roles: ROLES, grants });
  const parent = await start();
  const child = await start({ role: "reviewer" }, parent);
  await world.apply(forRole("newer", "reviewer"));
  const unused = async () =>
    (await world.json("unused")).unused.map(({ grant, tools }) => `${grant}: ${tools}`);

  expect(await read(child)).toBe("ok");
  expect(await world.receipts()).toMatchObject([{ grant: "newer" }]);
  expect(await unused()).toEqual(["parents: create_issue"]);
  await as(ana, "run_finish", { id: parent.id });
  expect(await unused()).toEqual(["parents: create_issue", "reviewers: get_issue"]);
});

test("unused keeps a frozen Grant that a call needs although its receipt names one that has widened since", async () => {
  const keyed = (name, ...glob) => runGrant(name, { tools: ["get_issue"], arguments: { key: { glob } } });
  const { world, start, read } = await dispatching({ grants: [keyed("a", "PAY-*"), keyed("b", "HR-*")] });
  const run = await start();
  await world.apply(keyed("a", "PAY-*", "HR-*"));

  expect(await read(run, "HR-1")).toBe("ok");
  expect((await world.admin("unused", { since: "2020-01-01T00:00:00Z" })).unused).toEqual([]);
});

test("answers say what their rows leave out: a run that goes on, a held Issuer and pruned calls", async () => {
  const { world, start, read } = await dispatching({
    oidc: true,
    grants: [runGrant(), grant("reads", { to: { groups: ["corp:pay"] } })],
  });
  const run = await start();
  const said = async (operation, query) =>
    (await world.admin(operation, query)).caveats.map(({ message }) => message).join(" ");
  await world.apply(checkout({ startedBy: { groups: ["others"] } }));

  expect(await read(run)).toBe("ok");
  for (const query of [{ subject: "corp:ana" }, { by: "subject" }])
    expect(await said("access", query)).toContain("With runs going: corp:ana.");
  expect(await said("access", { by: "subject", subject: "anna" })).toContain("has never had a key");
  await expect(world.admin("access", { subject: `run:${run.id}` })).rejects.toThrow("is a child run");
  await world.admin("run_finish", { id: run.id });
  expect(await said("access", { subject: "corp:ana" })).not.toContain("runs going");

  await world.admin("revoke", { target: "issuer/corp", reason: "Its key leaked" });
  expect(await said("access", {})).toContain('The hold on "issuer/corp" stops');
  expect(await world.admin("explain", { tool: "get_issue", groups: ["corp:pay"] })).toMatchObject({
    code: "revoked",
  });

  expect((await world.run("unused")).stderr).toBe("");
  await world.admin("audit_prune", { before: await now(world) });
  expect((await world.run("unused")).stderr).toContain("The trail is pruned");
  expect(await said("access", { by: "subject" })).toContain("The trail is pruned");
});
