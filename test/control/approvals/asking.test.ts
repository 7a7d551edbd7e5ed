import { expect, test } from "vitest";
import { startIssuer } from "../../support/issuer.ts";
import { grant } from "../../support/manifests.ts";
import { ON_REQUEST, onRequestGrant, requesting } from "../../support/requests.ts";
import { callAs, invokeAs, runGrant } from "../../support/runs.ts";
import { startCompany } from "../../support/sign-in.ts";

const fails = (promise, code) => expect(promise).rejects.toMatchObject({ code });
const faultOf = (promise) => promise.catch(({ code, message, hint }) => ({ code, message, hint }));

test("only somebody whom the Grant reaches may ask, for no longer than it says, and a stranger learns nothing", async () => {
  const { world, key, start, ask } = await requesting({
    brokers: 0,
    roles: { deployer: { capabilities: ["external_mcp"], startedBy: { groups: ["ops"] } } },
    grants: [
      onRequestGrant(),
      onRequestGrant("brief", { onRequest: { ...ON_REQUEST, for: "10m" } }),
      onRequestGrant("old", { expires: "2020-01-01" }),
      runGrant("deploys", { to: { roles: ["deployer"] }, onRequest: ON_REQUEST }),
      grant("reads"),
    ],
  });
  const eve = await key("eve", "sales");

  const unknown = await faultOf(ask({ grant: "write" }, eve));
  for (const name of ["writes", "reads", "deploys", "old"])
    expect(await faultOf(ask({ grant: name, for: "9h" }, eve))).toEqual({
      ...unknown,
      code: "not_found",
      message: `There is no Grant "${name}" that you may ask for.`,
    });
  expect((await faultOf(ask({ grant: "write" }))).message).toContain('Did you mean "writes"?');
  await fails(ask({ grant: "deploys" }), "not_found");
  await fails(ask({}, await start()), "forbidden");
  await fails(world.admin("approvals_request", { grant: "writes", reason: "No token" }), "forbidden");
  await fails(ask({ grant: "old" }), "forbidden");
  for (const input of [
    { grant: "reads" },
    { for: "481m" },
    { for: "0s" },
    { for: "999999999 years" },
    { reason: "" },
  ])
    await fails(ask(input), "invalid_input");

  const asked = [
    await ask(),
    await ask({ grant: "brief" }),
    await ask({ grant: "deploys", for: "8 hours" }, await key("oli", "ops")),
  ];
  expect(asked.map(({ access }) => access.for)).toEqual(["1h", "10m", "8 hours"]);
  expect(asked[2]).toMatchObject({
    kind: "access",
    state: "pending",
    subject: "oli",
    project: "checkout",
    by: [["leads"]],
    effect: "write",
    tool: "create_issue, get_issue",
    access: { reason: "INC-7", tools: [{ name: "create_issue" }, { name: "get_issue", effect: "read" }] },
  });
  expect(Date.parse(asked[0].expiresAt) - Date.parse(asked[0].requestedAt)).toBe(3 * 86_400_000);
});

test("asking again makes no pile, and a flood is bounded for its asker alone", async () => {
  const { world, ana, key, as, ask } = await requesting({ brokers: 0 });
  const events = () => world.sql("select count(*) from events");

  const racing = await Promise.all(Array.from({ length: 8 }, () => ask()));
  const before = await events();
  const again = await ask({ for: "8h", reason: "Other" });
  expect(new Set([...racing, again].map(({ id }) => id)).size).toBe(1);
  expect([again.access.for, await events()]).toEqual(["1h", before]);
  expect(await world.sql("select count(*) from events where kind = 'approval'")).toEqual([{ count: 1 }]);

  for (let made = 0; made < 50; made++) await as(ana, "approvals_reject", { id: (await ask()).id });
  await fails(ask(), "rate_limited");
  expect((await ask({}, await key("bob", "payments"))).state).toBe("pending");
});

test("a named approver decides, never the requester; the requester and an administrator may only end it", async () => {
  const { world, ana, lee, key, as, start, ask, obtain, call } = await requesting({
    grants: [onRequestGrant(), grant("watched", { approval: { by: ["leads"] } })],
  });
  const [both, eve] = [await key("kim", "payments", "leads"), await key("eve", "payments")];
  const list = async (holder, input) =>
    (await as(holder, "approvals_list", input)).approvals.map(({ id }) => id);

  const { id } = await ask({}, both);
  await fails(as(both, "approvals_approve", { id }), "forbidden");
  await fails(as(await key("kim", "leads"), "approvals_approve", { id }), "forbidden");
  await fails(world.admin("approvals_approve", { id }), "forbidden");
  await fails(as(await start(), "approvals_approve", { id }), "forbidden");
  for (const operation of ["approvals_approve", "approvals_reject"])
    await fails(as(eve, operation, { id }), "not_found");
  await world.admin("revoke", { target: "subject/kim", reason: "Looking into it" });
  await fails(as(lee, "approvals_approve", { id }), "approval_closed");

  const { approvalId } = await call(ana, "get_issue", { key: "PAY-1" });
  const own = await obtain();
  await fails(as(lee, "approvals_approve", { id: own.id }), "approval_closed");
  expect(await list(lee)).toEqual([approvalId]);
  expect(await list(lee, { id })).toEqual([id]);
  expect(await list(lee, { kind: "access", state: "approved" })).toEqual([own.id]);
  expect(await list(lee, { kind: "all" })).toEqual([own.id, approvalId, id]);
  const { next } = await as(lee, "approvals_list", { kind: "all", limit: 1 });
  expect(await list(lee, { kind: "all", cursor: next })).toEqual([approvalId, id]);
  expect([await list(ana, { kind: "access" }), await list(eve, { kind: "all" })]).toEqual([[own.id], []]);

  expect(await as(ana, "approvals_reject", { id: own.id, reason: "Done" })).toMatchObject({
    state: "rejected",
    decidedBy: "ana",
    reason: "Done",
    access: { approvedBy: "lee", reason: "INC-7" },
  });
  await fails(as(lee, "approvals_approve", { id: own.id }), "approval_closed");
  expect((await world.admin("approvals_reject", { id: (await obtain()).id })).state).toBe("rejected");
});

test("access belongs to one key, or to one person of one provider while in the group, or to one repository's jobs", async () => {
  const [corp, other] = [await startIssuer(), await startIssuer()];
  const jobs = await startIssuer({ name: "jobs" });
  const { world, ana, lee, key, as, ask, obtain, show, write } = await requesting({
    grants: [
      corp.manifest(),
      jobs.manifest({ repositoryClaim: "repository" }),
      onRequestGrant("writes", { to: { groups: ["payments", "corp:payments", "jobs:payments"] } }),
    ],
  });
  const token = async (issuer, claims) => ({ token: await issuer.mint({ groups: ["payments"], ...claims }) });
  const codes = (...holders) => Promise.all(holders.map(async (holder) => (await write(holder)).code));

  const ofKey = await as(lee, "approvals_approve", { id: (await ask()).id, reason: "Go ahead" });
  const namesake = await key("ana", "payments");
  expect(await codes(ana, namesake)).toEqual(["ok", "request_required"]);
  await fails(as(namesake, "approvals_reject", { id: ofKey.id }), "not_found");
  await world.admin("key_revoke", { id: ana.id });
  expect(await show(ofKey)).toMatchObject({
    state: "cancelled",
    reason: "Its key was revoked, or has expired.",
  });

  const [api, site] = [
    await token(jobs, { repository: "acme/api" }),
    await token(jobs, { repository: "acme/site" }),
  ];
  expect((await obtain({}, api)).repository).toBe("acme/api");
  expect(await codes(api, site)).toEqual(["ok", "request_required"]);
  expect((await as(site, "approvals_list", { kind: "all" })).approvals).toEqual([]);

  const ofPerson = await obtain({}, await token(corp));
  expect(await codes(await token(corp), await token(corp, { groups: [] }))).toEqual(["ok", "not_granted"]);
  await world.apply(corp.manifest({ claims: ["team"] }));
  expect(await codes(await token(corp))).toEqual(["ok"]);
  await world.apply(other.manifest());
  expect(await codes(await token(other))).toEqual(["request_required"]);
  await world.apply(corp.manifest());
  expect([(await show(ofPerson)).state, ...(await codes(await token(corp), api))]).toEqual([
    "cancelled",
    "request_required",
    "ok",
  ]);
});

test("the command line's token asks and withdraws but decides nothing, and a person's access outlasts the sign-in that asked", async () => {
  const people = { ana: { groups: ["payments"] }, lee: { groups: ["leads"] } };
  const company = await startCompany({ brokers: 1, people });
  const { world, corp } = company;
  await world.apply(
    onRequestGrant("writes", {
      to: { groups: ["corp:payments"] },
      onRequest: { by: ["corp:leads"], for: "1h" },
    }),
  );
  const resource = `${company.url}/api/v1`;
  const signIn = async (sub) =>
    Object.assign(await company.signIn(sub, { client_id: "toolgrant-cli", resource }), { resource });
  const [ana, lee] = [await signIn("ana"), await signIn("lee")];

  const ask = () => invokeAs(world, ana, "approvals_request", { grant: "writes", reason: "INC-7" });
  expect((await invokeAs(world, ana, "approvals_reject", { id: (await ask()).id })).state).toBe("rejected");
  const { id } = await ask();
  for (const operation of ["approvals_approve", "approvals_reject"])
    await fails(invokeAs(world, lee, operation, { id }), "forbidden");
  await invokeAs(world, { token: await corp.mint({ sub: "lee" }) }, "approvals_approve", { id });
  await world.admin("key_revoke", { id: ana.id });

  expect(
    (await callAs(company.door.brokers[0], await signIn("ana"), "create_issue", { title: "A" })).code,
  ).toBe("ok");
});
