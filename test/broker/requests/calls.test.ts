import { expect, test } from "vitest";
import { createGate } from "../../support/gate.ts";
import { grant } from "../../support/manifests.ts";
import { hasPostgres, STORES } from "../../support/postgres.ts";
import { onRequestGrant, requesting } from "../../support/requests.ts";
import { callAs, runGrant } from "../../support/runs.ts";
import { eventually } from "../../support/world.ts";

const PAY = { key: "PAY-1" };
const payRule = { arguments: { key: { glob: ["PAY-*"] } } };

test.for(STORES)("a refusal, a request, an approval, calls and the end of the time (%s)", async (store) => {
  const { world, tracker, brokers, ana, lee, key, as, ask, show, write } = await requesting({
    grants: [onRequestGrant("writes", payRule)],
    brokers: store === "postgres" ? 2 : 1,
    world: { store, env: { TOOLGRANT_PUBLIC_URL: "https://toolgrant.example" } },
  });
  let serial = 0;
  const everywhere = async () => {
    const replies = brokers.map((one) =>
      callAs(one, ana, "create_issue", { ...PAY, title: `all ${serial++}` }),
    );
    return [...new Set((await Promise.all(replies)).map(({ code }) => code))];
  };
  const version = () => world.sql("select version from state_version");
  const agent = await world.agent(brokers[0], { key: ana });
  expect(await agent.names()).toEqual(["tracker__create_issue"]);

  const url = "https://toolgrant.example/request/writes";
  const refused = await agent.call("tracker__create_issue", { ...PAY, title: "Refund" });
  expect(refused._meta["toolgrant/error"]).toEqual({ code: "request_required", grant: "writes", url });
  expect(refused.content[0].text).toMatch(new RegExp(` at ${url}$`));
  expect(await write(ana, { key: "HR-1" })).toMatchObject({ code: "argument_not_allowed", url: undefined });
  expect((await write(await key("eve", "sales"), PAY)).code).toBe("not_granted");

  const before = await version();
  const { id } = await ask({ for: "2h" });
  expect(await everywhere()).toEqual(["request_required"]);
  const { expiresAt, access } = await as(lee, "approvals_approve", { id });
  expect(Date.parse(expiresAt) - Date.parse(access.approvedAt)).toBe(2 * 3_600_000);
  expect(await everywhere()).toEqual(["ok"]);
  expect((await write(ana, { key: "HR-1" })).code).toBe("argument_not_allowed");
  expect((await write(await key("bob", "payments"), PAY)).code).toBe("request_required");
  expect(await world.admin("calls_show", { invocationId: (await write(ana, PAY)).id })).toMatchObject({
    grant: "writes",
    approvalId: id,
    approvedBy: "lee",
    accessApprovals: [{ id, grant: "writes", approvedBy: "lee" }],
  });

  await as(lee, "approvals_reject", { id, reason: "Done" });
  expect(await everywhere()).toEqual(["request_required"]);
  expect(tracker.calls).toHaveLength(brokers.length + 1);

  const brief = await as(lee, "approvals_approve", { id: (await ask({ for: "1s" })).id });
  await eventually(async () => (await show(brief)).state).toBe("expired");
  expect(await everywhere()).toEqual(["request_required"]);
  expect(await version()).toEqual(before);
  expect((await world.receipts()).at(-1).cause).toBe(
    'Grant "writes" gives it on request, and the caller has no approved request.',
  );
});

test.runIf(hasPostgres).each([
  ["is rejected", ({ as, lee }, id) => as(lee, "approvals_reject", { id })],
  ["runs out", ({ world }) => world.sql("update access_requests set expires_at = now()")],
])("access that %s while a call opens its session lets no call through", async (_, end) => {
  const gate = createGate();
  const scene = await requesting({ upstream: { sdk: 1, stateful: true } });
  const { id } = await scene.obtain();
  scene.tracker.intercept(({ method }) => method === "initialize" && gate.hold());

  const calling = scene.write();
  await gate.reached;
  await end(scene, id);
  gate.open();

  expect((await calling).code).toBe("request_required");
  expect(scene.tracker.calls).toEqual([]);
});

test("a call takes the Grant that demands least, and keeps to all that it demands", async () => {
  const approval = { by: ["leads"] };
  const { world, ana, lee, as, call, obtain, write } = await requesting({
    grants: [
      grant("small", { tools: ["create_issue"], ...payRule }),
      grant("watched", { tools: ["create_issue"], arguments: { key: { glob: ["OPS-*"] } }, approval }),
      onRequestGrant("writes", { rate: "2/day" }),
      onRequestGrant("both", { tools: ["get_issue"], approval }),
    ],
  });
  const receipt = async (reply) => world.admin("calls_show", { invocationId: (await reply).id });

  const unlinked = await write(ana, { key: "HR-1" });
  expect(unlinked).toMatchObject({ code: "request_required", url: undefined });
  expect(unlinked.text).toContain("`toolgrant request writes --reason TEXT`");
  expect((await write(ana, { key: "OPS-1" })).code).toBe("approval_required");

  const { id } = await obtain();
  const standing = await receipt(write(ana, PAY));
  expect([standing.grant, standing.approvalId, standing.accessApprovals]).toEqual(["small", null, undefined]);
  expect(await receipt(write(ana, { key: "OPS-1" }))).toMatchObject({ grant: "writes", approvalId: id });
  expect((await write(ana, { key: "HR-1" })).code).toBe("ok");
  expect(await receipt(write(ana, { key: "OPS-2" }))).toMatchObject({
    grant: "writes",
    code: "rate_limited",
  });

  expect((await call(ana, "get_issue", PAY)).code).toBe("request_required");
  const both = await obtain({ grant: "both" });
  const { code, approvalId } = await call(ana, "get_issue", PAY);
  expect(code).toBe("approval_required");
  await as(lee, "approvals_approve", { id: approvalId });
  expect(await receipt(call(ana, "get_issue", PAY))).toMatchObject({
    outcome: "completed",
    approvalId,
    accessApprovals: [{ id: both.id }],
  });
});

test("it reaches a run and its children through a Grant to their Project, if approved before the root started", async () => {
  const onRequest = { by: ["leads"], for: "8h" };
  const { world, ana, lee, key, as, start, obtain, write } = await requesting({
    grants: [onRequestGrant(), runGrant("runs", { onRequest })],
  });
  const codes = (...holders) => Promise.all(holders.map(async (holder) => (await write(holder)).code));

  await obtain();
  const early = await start();
  expect((await write(early)).text).toMatch(/Do not retry in this run.*toolgrant request runs/);

  const campaign = await as(ana, "campaign_start", { project: "checkout" });
  const { id } = await obtain({ grant: "runs" });
  const [late, bobs] = [await start(), await start({}, await key("bob", "payments"))];
  const reached = [late, await start({}, late), await start({}, campaign)];
  expect(await codes(...reached)).toEqual(["ok", "ok", "ok"]);
  expect(await codes(early, await start({}, early), bobs)).toEqual(Array(3).fill("request_required"));
  expect(await world.admin("calls_show", { invocationId: (await write(reached[1])).id })).toMatchObject({
    accessApprovals: [{ id, grant: "runs" }],
  });

  await obtain({ grant: "runs" });
  await as(lee, "approvals_reject", { id });
  expect(await codes(...reached, await start())).toEqual([...Array(3).fill("request_required"), "ok"]);

  await world.apply(runGrant("runs"));
  const frozen = await write(late);
  expect([frozen.code, frozen.text]).toEqual([
    "request_required",
    expect.stringMatching(/start a new run\.$/),
  ]);
  expect(await codes(await start())).toEqual(["ok"]);
});
