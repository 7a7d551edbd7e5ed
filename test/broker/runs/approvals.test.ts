import { expect, test } from "vitest";
import { toolgrant } from "../../support/in-process.ts";
import { grant } from "../../support/manifests.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { callAs, dispatching, runGrant, tally } from "../../support/runs.ts";
import { governing } from "../../support/world.ts";

const approval = { by: ["leads"] };
const people = (spec = {}) => grant("people", { tools: ["get_issue", "create_issue"], approval, ...spec });
const fails = (promise, code) => expect(promise).rejects.toMatchObject({ code });

test("a person approves one call, with exactly its arguments, from the command line", async () => {
  const { world, tracker, ana, key, call } = await dispatching({ grants: [people()] });
  const lee = await key("lee", "leads");
  const asLee = (...args) => toolgrant(args, { env: { ...world.env, TOOLGRANT_TOKEN: lee.token } });
  const write = (title = "Refund \u001b[2J", by = ana) => call(by, "create_issue", { title });

  const { code, approvalId, text } = await write();
  expect([code, (await write()).approvalId]).toEqual(["approval_required", approvalId]);
  expect(text).toContain(approvalId);
  expect((await asLee("approvals", "list")).stdout).toMatch(
    /pending {2}tracker\.create_issue \(write\).*ana.*\{"title":"Refund \\u001b\[2J"\}/s,
  );
  expect((await world.run("approvals", "approve", approvalId)).stderr).toContain('its Grant names "leads"');
  expect((await asLee("approvals", "approve", approvalId, "--reason", "CHG-118")).code).toBe(0);

  expect((await write("Refund all")).code).toBe("approval_required");
  expect((await write(undefined, await key("bob", "payments"))).code).toBe("approval_required");
  const allowed = await write();
  const again = await write();

  expect([allowed.code, again.code]).toEqual(["ok", "approval_required"]);
  expect(again.approvalId).not.toBe(approvalId);
  expect(tracker.calls).toHaveLength(1);
  expect(await world.admin("calls_show", { invocationId: allowed.id })).toMatchObject({
    approvalId,
    approvedBy: "lee",
  });
  expect((await world.receipts())[0]).toMatchObject({ outcome: "denied", approvalId, approvedBy: null });
  expect((await world.admin("history")).acts).toContainEqual(
    expect.objectContaining({
      by: "lee",
      details: expect.objectContaining({ id: approvalId, reason: "CHG-118" }),
    }),
  );
});

test.each([
  ["https://toolgrant.example/", "https://toolgrant.example/approvals/"],
  ["", undefined],
])("with the public URL %j, a refusal links to its own approval", async (TOOLGRANT_PUBLIC_URL, pages) => {
  const { ana, key, as, call } = await dispatching({
    grants: [people()],
    world: { env: { TOOLGRANT_PUBLIC_URL } },
  });
  const write = (title) => call(ana, "create_issue", { title });

  const refusals = [await write("One"), await write("Two")];
  await as(await key("lee", "leads"), "approvals_reject", { id: refusals[1].approvalId, reason: "No." });
  refusals.push(await write("Two"));

  expect(refusals[2].text).toContain("rejected");
  for (const { approvalId, url, text } of refusals) {
    expect(url).toBe(pages && pages + approvalId);
    expect(text.match(/https:.*/)?.[0]).toBe(url);
  }
});

test("neither the caller, its dispatcher, a run, a stranger nor a held person can approve", async () => {
  const { world, start, key, as, call } = await dispatching({ grants: [runGrant("runs", { approval })] });
  const [lead, lee, bob] = [
    await key("ana", "payments", "leads"),
    await key("lee", "payments", "leads"),
    await key("bob"),
  ];
  const root = await start({}, lead);
  const child = await start({}, root);
  const { approvalId: id } = await call(child, "get_issue", { key: "PAY-1" });

  expect((await world.run("approvals", "list")).stdout).toContain(`run:${child.id}, started by ana`);
  for (const holder of [lead, root, child, await start({}, lee)]) {
    await fails(as(holder, "approvals_approve", { id }), "forbidden");
  }
  await fails(as(bob, "approvals_approve", { id }), "not_found");
  await fails(as(bob, "approvals_reject", { id }), "not_found");
  await fails(as(root, "approvals_list"), "forbidden");
  expect((await as(bob, "approvals_list")).approvals).toEqual([]);
  await world.admin("revoke", { target: "subject/lee", reason: "test" });
  await fails(as(lee, "approvals_approve", { id }), "forbidden");
  await world.admin("restore", { target: "subject/lee", reason: "test" });

  await as(lee, "approvals_approve", { id });
  expect((await call(root, "get_issue", { key: "PAY-1" })).code).toBe("approval_required");
  expect((await call(child, "get_issue", { key: "PAY-1" })).code).toBe("ok");
});

test("an approval ends when it is rejected, expires, or the tool or its approvers change", async () => {
  const { world, tracker, ana, key, as, call } = await dispatching({ grants: [people()] });
  const lee = await key("lee", "leads");
  const read = (issue) => call(ana, "get_issue", { key: issue });
  const approved = async (issue) => as(lee, "approvals_approve", { id: (await read(issue)).approvalId });

  const { id } = await approved("rejected");
  await world.admin("approvals_reject", { id });
  expect(await read("rejected")).toMatchObject({
    approvalId: id,
    text: expect.stringContaining("has rejected"),
  });
  await fails(as(lee, "approvals_approve", { id }), "approval_closed");

  await approved("expired");
  await world.sql("update approvals set expires_at = now()");
  expect((await read("expired")).code).toBe("approval_required");

  await approved("changed");
  tracker.tools.get_issue.description = "Fetch and close one issue.";
  await world.apply(...governing(tracker));
  await approved("changed");
  await world.apply(people({ approval: { by: ["security"] } }));
  expect((await read("changed")).code).toBe("approval_required");
  expect(tracker.calls).toEqual([]);
});

test("only the key that asked can spend an approval, and a request is found by its id", async () => {
  const { ana, key, as, call } = await dispatching({ grants: [people()] });
  const [lee, bob, spare] = [await key("lee", "leads"), await key("bob"), await key("ana", "payments")];
  const read = (holder) => call(holder, "get_issue", { key: "PAY-1" });
  const { approvalId: id } = await read(ana);
  await as(lee, "approvals_approve", { id });

  const other = await read(spare);

  expect(other.code).toBe("approval_required");
  expect(other.approvalId).not.toBe(id);
  expect((await as(ana, "approvals_list", { id })).approvals).toMatchObject([{ id, state: "approved" }]);
  expect((await as(bob, "approvals_list", { id })).approvals).toEqual([]);
  const mayCall = async (holder) => (await as(holder, "approvals_list", { id })).approvals[0].may.call;
  expect(await Promise.all([ana, spare, lee].map(mayCall))).toEqual([true, false, false]);
  expect((await read(ana)).code).toBe("ok");
});

test("a request is cancelled when its key, its run or a run above that has ended", async () => {
  const grants = [people(), runGrant("runs", { approval })];
  const { world, start, key, as, call } = await dispatching({ grants });
  const lee = await key("lee", "leads");
  const expire = (table, { id }) => world.sql(`update ${table} set expires_at = now() where id = $1`, [id]);
  const endings = [
    ({ ana }) => [ana, () => world.admin("key_revoke", { id: ana.id })],
    ({ ana }) => [ana, () => expire("keys", ana)],
    ({ root }) => [root, () => world.admin("run_finish", { id: root.id })],
    ({ root }) => [root, () => expire("runs", root)],
    ({ root, child }) => [child, () => world.admin("run_finish", { id: root.id })],
    ({ ana, child }) => [child, () => world.admin("key_revoke", { id: ana.id })],
  ];

  for (const ending of endings) {
    const ana = await key("ana", "payments");
    const root = await start({}, ana);
    const [caller, end] = ending({ ana, root, child: await start({}, root) });
    const { approvalId: id } = await call(caller, "get_issue", { key: "PAY-1" });
    await end();

    await expect(as(lee, "approvals_approve", { id })).rejects.toThrow("that asked has ended");
    expect((await as(lee, "approvals_list", { state: "pending" })).approvals).toEqual([]);
  }
  expect((await world.json("approvals", "list", "--state", "cancelled")).approvals).toHaveLength(
    endings.length,
  );
});

test("cancelled requests leave room for new ones, up to a bound", async () => {
  const { world, ana, key, call } = await dispatching({ grants: [people()] });
  const ask = async (holder, issue) => (await call(holder, "get_issue", { key: issue })).code;
  const copy = (from, to) =>
    world.sql(
      `insert into approvals (id, binding, subject, dispatcher, key_id, request, approvers, expires_at)
       select n, n, subject, dispatcher, key_id, request, approvers, expires_at
       from approvals, generate_series($1::int, $2::int) n where seq = 1`,
      [from, to],
    );
  await ask(ana, "PAY-1");
  await copy(2, 100);
  const spare = await key("ana", "payments");
  expect(await ask(spare, "PAY-2")).toBe("overloaded");

  await world.admin("key_revoke", { id: ana.id });
  expect(await ask(spare, "PAY-2")).toBe("approval_required");
  await copy(101, 999);
  expect(await ask(spare, "PAY-3")).toBe("overloaded");
});

test("a request cannot be approved while its call is held, or its Issuer is gone", async () => {
  const grants = [people({ to: { groups: ["corp:payments"] } }), runGrant("runs", { approval })];
  const { world, ana, start, key, as, call } = await dispatching({ oidc: true, grants });
  const lee = await key("lee", "leads");
  const root = await start();
  const ask = async (holder) => (await call(holder, "get_issue", { key: "PAY-1" })).approvalId;
  const [own, ofChild] = [await ask(ana), await ask(await start({}, root))];
  const shown = async (id) => (await as(lee, "approvals_list", { id })).approvals[0];

  for (const [id, ...targets] of [
    [own, `subject/${root.dispatcher}`],
    [own, "issuer/corp"],
    [own, "connector/tracker"],
    [own, "tool/tracker/get_issue"],
    [own, "grant/people", "grant/runs"],
    [ofChild, `run/${root.id}`],
    [ofChild, `subject/${root.dispatcher}`],
  ]) {
    for (const target of targets) await world.admin("revoke", { target, reason: "INC-1" });
    await expect(as(lee, "approvals_approve", { id })).rejects.toThrow(`a hold on "${targets[0]}"`);
    expect(await shown(id)).toMatchObject({ state: "pending", may: { approve: false, reject: true } });
    for (const target of targets) await world.admin("restore", { target, reason: "Closed" });
  }
  expect(await as(lee, "approvals_approve", { id: ofChild })).toMatchObject({
    state: "approved",
    obstacle: null,
  });

  world.write({ "issuers/corp.yaml": null });
  await world.json("apply", "--yes");
  await expect(as(lee, "approvals_approve", { id: own })).rejects.toThrow('Issuer "corp" has been deleted');
});

test.skipIf(!hasPostgres)(
  "racing calls on two brokers make one request, and spend one approval once",
  async () => {
    const { tracker, brokers, ana, key, as } = await dispatching({ grants: [people()], brokers: 2 });
    const race = (times, keyOf) =>
      Promise.all(
        Array.from({ length: times }, (_, n) => callAs(brokers[n % 2], ana, "get_issue", { key: keyOf(n) })),
      );

    const ids = new Set((await race(20, () => "PAY-1")).map(({ approvalId }) => approvalId));
    expect(ids.size).toBe(1);
    await as(await key("lee", "leads"), "approvals_approve", { id: [...ids][0] });

    expect(tally(await race(20, () => "PAY-1"))).toEqual({ ok: 1, approval_required: 19 });
    expect(tracker.calls).toHaveLength(1);
    expect(tally(await race(110, (n) => `OPS-${n}`))).toEqual({ approval_required: 99, overloaded: 11 });
  },
);
