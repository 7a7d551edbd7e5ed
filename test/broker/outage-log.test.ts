import { expect, onTestFinished, test, vi } from "vitest";
import { createOutageLog } from "../../src/broker/outage-log.ts";

test("a refusal is logged unless the journal gave the same reason, or another was logged in the last 10 s", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
  const lines = [];
  const outageLog = createOutageLog({ error: ({ error }) => lines.push(error.message) });
  const refuse = (reason) => outageLog.requestRefused(new Error(reason));

  outageLog.journalFailed(new Error("read-only"));
  for (const reason of ["read-only", "no answer", "too soon"]) refuse(reason);
  vi.advanceTimersByTime(10_000);
  refuse("still no answer");

  expect(lines).toEqual(["read-only", "no answer", "still no answer"]);
});
