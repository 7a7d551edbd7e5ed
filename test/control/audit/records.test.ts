import { expect, test } from "vitest";
import { governedTracker } from "../../support/world.ts";
import { recordsOf } from "./records.ts";

test("a call's record is its receipt, with arguments and results only on request", async () => {
  const { world, agent } = await governedTracker({
    world: { env: { TOOLGRANT_RECORD: "arguments,results" } },
  });
  await agent.call("tracker__get_issue", { key: "PAY-1" });
  await agent.call("tracker__create_issue", { key: "PAY-2" });

  const whole = await recordsOf(world, "call.", { include: ["arguments", "results"] });
  const plain = await recordsOf(world, "", { publicUrl: "https://grants.example/" });

  const receipts = await world.receipts();
  expect(whole.map(({ call }) => call)).toEqual(receipts);
  expect(plain.map(({ type }) => type)).toEqual([
    "sync.applied",
    "admin.acted",
    "call.finished",
    "call.finished",
  ]);
  expect(plain[2].url).toBe(`https://grants.example/calls/${receipts[0].invocationId}`);
  expect(plain.slice(2).map(({ id }) => id)).toEqual(whole.map(({ id }) => id));
  expect(JSON.stringify(plain)).not.toContain("PAY-");
});
