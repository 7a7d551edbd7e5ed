import { expect, test } from "vitest";
import { recordFilter } from "../../../src/control/sinks/filter.ts";
import { requesting } from "../../support/requests.ts";
import { recordsOf } from "./records.ts";

test("each step of a request for access gives one record, which links to it and which Sinks can filter", async () => {
  const { world, lee, as, ask, show } = await requesting();
  const first = await ask({ for: "2h" });
  await ask();
  const approved = await as(lee, "approvals_approve", { id: first.id });
  await as(lee, "approvals_reject", { id: first.id, reason: "Done" });
  const second = await ask();
  await world.admin("revoke", { target: "grant/writes", reason: "INC-8" });

  const options = { publicUrl: "https://tools.example", include: ["arguments"] };
  const records = await recordsOf(world, "approval.", options);
  const step = (type, { id, expiresAt }, state, approvedBy, more = {}) => ({
    type,
    url: `https://tools.example/approvals/${id}`,
    approval: { id, kind: "access", state, expiresAt, access: { reason: "INC-7", approvedBy }, ...more },
  });
  expect(records).toMatchObject([
    step("approval.requested", first, "pending", null, { subject: "ana", grant: "writes", reason: null }),
    step("approval.decided", approved, "approved", "lee", { decidedBy: "lee" }),
    step("approval.decided", await show(first), "rejected", "lee", { reason: "Done" }),
    step("approval.requested", second, "pending", null),
    step("approval.decided", { ...second, expiresAt: records[4]?.at }, "cancelled", null),
  ]);
  expect(records[0].approval.access).toMatchObject({ for: "2h", tools: ["create_issue"] });
  const acts = (await recordsOf(world, "admin.acted")).map(({ admin }) => admin.action);
  expect(acts.filter((action) => action.startsWith("approvals_"))).toEqual([]);

  const passing = (where) => records.filter(recordFilter({ spec: { events: ["*"], where } })).length;
  expect(passing({ approvers: ["leads"], connectors: ["tracker"] })).toBe(5);
  expect([passing({ approvers: ["finance"] }), passing({ connectors: ["billing"] })]).toEqual([0, 0]);
});
