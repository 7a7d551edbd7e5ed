import { expect, test } from "vitest";
import { planMarkdown } from "../../../src/core/plan/views/plan-markdown.ts";
import { grant } from "../../support/manifests.ts";
import { accessOf, planned, tracker } from "./planned.ts";

const asked = (more) =>
  tracker(grant("asked", { onRequest: { by: ["finance", "leads"], for: "8h", ...more } }));

test.each([
  ["is dropped", tracker(grant("asked")), "widens"],
  ["gets a longer time", asked({ for: "9h" }), "widens"],
  ["gets another approver", asked({ by: ["finance", "leads", "support"] }), "widens"],
  ["gets other approvers", asked({ by: ["support"] }), "mixed"],
  ["gets a shorter time", asked({ for: "1h" }), "narrows"],
  ["loses an approver", asked({ by: ["leads"] }), "narrows"],
])("a plan in which onRequest %s", (_, desired, access) => {
  const plan = planned(asked(), desired);
  expect([plan.changes[0].access, plan.access[0].access]).toEqual([access, access]);
});

test("a new Grant on request is a gain that reads so, and does not stand in for a standing one", () => {
  expect(planMarkdown(planned(tracker(), asked()))).toContain(
    "on request, for up to 8h, if finance or leads approves",
  );
  expect(accessOf(planned([...asked(), grant("standing")], asked()))).toEqual([
    "loss groups payments get_issue",
  ]);
  expect(accessOf(planned(asked(), [...asked(), grant("standing")]))).toEqual([
    "gain groups payments get_issue",
  ]);
});
