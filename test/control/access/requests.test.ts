import { expect, test } from "vitest";
import { grant } from "../../support/manifests.ts";
import { ON_REQUEST, onRequestGrant, requesting } from "../../support/requests.ts";
import { runGrant } from "../../support/runs.ts";

const holders = ({ access }) =>
  access.map(({ who, approval }) => (approval ? `${who.subjects} by ${approval.approvedBy}` : "may ask"));
const shifted = (time, milliseconds) => new Date(Date.parse(time) + milliseconds).toISOString();

test("access shows who has a Grant on request and who approved it: now, at a past time and over a period", async () => {
  const { world, ana, lee, key, as, ask, obtain } = await requesting({ brokers: 0 });
  const access = (query) => world.admin("access", query);
  const bob = await key("bob", "payments");
  await ask({}, await key("cy", "payments"));
  expect((await access()).access).toMatchObject([
    { onRequest: ON_REQUEST, rules: ["on request, for up to 8h, if leads approves"] },
  ]);

  const { id, expiresAt, access: asked } = await obtain();
  const { approvedAt } = asked;
  await obtain({}, bob);
  expect(holders(await access())).toEqual(["may ask", "ana by lee", "bob by lee"]);
  expect((await access({ subject: "ana" })).access).toEqual([
    {
      connector: "tracker",
      tool: "create_issue",
      effect: "write",
      grant: "writes",
      who: { groups: ["payments"], subjects: ["ana"] },
      rules: [`request ${id}, approved by lee until ${expiresAt}, for the key ${ana.id}`],
      approval: { id, approvedBy: "lee", approvedAt, until: expiresAt, keyId: ana.id },
    },
  ]);
  expect(holders(await access({ groups: ["payments"] }))).toEqual(["may ask"]);
  expect(holders(await access({ by: "subject" }))).toEqual(["ana by lee", "bob by lee", "may ask"]);
  await world.admin("revoke", { target: "subject/bob", reason: "Left" });
  expect(holders(await access())).toEqual(["may ask", "ana by lee"]);
  await world.admin("key_revoke", { id: bob.id });
  await world.admin("restore", { target: "subject/bob", reason: "Has no key" });

  const { expiresAt: endedAt } = await as(lee, "approvals_reject", { id });
  expect(holders(await access())).toEqual(["may ask"]);
  for (const query of [{ subject: "ana" }, { subject: "ana", by: "subject" }]) {
    const times = [shifted(approvedAt, -1), approvedAt, shifted(endedAt, -1), endedAt];
    const answers = await Promise.all(times.map((at) => access({ ...query, at })));
    expect(answers.flatMap(holders)).toEqual(["may ask", "ana by lee", "ana by lee", "may ask"]);
  }
  const period = await access({ since: shifted(approvedAt, -1) });
  expect(holders(period)).toEqual(["may ask", "ana by lee", "bob by lee"]);
  expect(period.access[1]).toMatchObject({ since: approvedAt, until: endedAt });

  const lasting = await obtain();
  await world.admin("audit_prune", { before: new Date(Date.now() + 1_000).toISOString() });
  const pruned = await access({ at: approvedAt });
  expect(holders(pruned)).toEqual(["may ask"]);
  expect(pruned.caveats).toContainEqual({
    about: "trail",
    message: expect.stringContaining("no request that ended before"),
  });
  expect((await access({ subject: "ana" })).access[0].approval.id).toBe(lasting.id);
});

test("my_access, explain and replay go by the caller's requests", async () => {
  const { world, ana, key, as, start, ask, obtain, write } = await requesting({
    grants: [
      onRequestGrant("writes", { arguments: { key: { equals: "${subject}" } }, rate: "9/hour" }),
      runGrant("runs", { tools: ["list_comments"], onRequest: ON_REQUEST }),
      grant("reads"),
    ],
  });
  const args = { key: "ana", title: "A" };
  const explain = (query) => world.admin("explain", { tool: "create_issue", subject: "ana", ...query });
  const mine = async (holder = ana) => {
    const { access, requestable } = await as(holder, "my_access");
    return { tools: Object.fromEntries(access.map((one) => [one.tool, one])), requestable };
  };

  const { id } = await ask();
  const before = await mine();
  expect(before.requestable).toMatchObject([
    { grant: "runs", project: "checkout", pending: null },
    {
      grant: "writes",
      ...ON_REQUEST,
      pending: id,
      approved: null,
      tools: [{ rules: ["key is ana", "at most 9/hour"] }],
    },
  ]);
  expect([before.tools.create_issue.requestRequired, before.tools.get_issue.requestRequired]).toEqual([
    true,
    undefined,
  ]);
  expect((await mine(await key("eve", "sales"))).requestable).toBeUndefined();
  expect(await mine(await start())).toMatchObject({
    requestable: undefined,
    tools: { list_comments: { requestRequired: true } },
  });
  for (const query of [{}, { arguments: args }])
    expect(await explain(query)).toMatchObject({
      code: "request_required",
      grants: [{ verdict: "on_request" }],
    });
  const refused = await write(ana, args);

  const { expiresAt } = await obtain();
  const after = await mine();
  expect(after.requestable[1]).toMatchObject({ pending: null, approved: { id, until: expiresAt } });
  expect(after.tools.create_issue).not.toHaveProperty("requestRequired");
  expect(after.tools.create_issue.grants[0].onRequest).toEqual({ ...ON_REQUEST, approvedUntil: expiresAt });
  const allowed = await world.admin("explain", { invocationId: refused.id });
  expect([allowed.allowed, allowed.caveats[0].message]).toEqual([true, expect.stringContaining(id)]);
  const described = await explain({ groups: ["payments"], arguments: args });
  expect([described.code, described.caveats.at(-1).message]).toEqual([
    "request_required",
    expect.stringContaining("None is named"),
  ]);

  expect((await write(ana, args)).code).toBe("ok");
  const replayed = async (files) => {
    world.write(files);
    return (await world.run("plan", "--replay", "1d", "--json")).json.replay;
  };
  world.put(onRequestGrant("writes", { onRequest: undefined }));
  expect(await replayed({})).toMatchObject({ calls: 2, allowed: 1, refused: 0 });
  expect(await replayed({ "grants/writes.yaml": null })).toMatchObject({ calls: 2, allowed: 0, refused: 1 });
});
