import { expect, test } from "vitest";
import { checkResult } from "../../../src/broker/result/check.ts";
import { expecting } from "./expecting.ts";

const http = (status, sessionLost = false) => ({ kind: "http-error", status, sessionLost });
const rpc = (code) => ({ kind: "rpc-error", code });
const lost = (cause) => ({ kind: "lost", cause });
const unsent = (code) => ({
  kind: "unsent",
  problem: { code, message: "10.0.0.8 is private.", hint: "Set TOOLGRANT_ALLOW_NETWORKS." },
});

const UNREACHABLE = "failed upstream_unreachable";
const REFUSED = "failed upstream_refused";
const UNKNOWN = "unresolved outcome_unknown";
const REJECTED = "unresolved result_rejected";

const TABLE = [
  [unsent("upstream_unreachable"), UNREACHABLE, UNREACHABLE],
  [unsent("upstream_refused"), REFUSED, REFUSED],
  [http(404, true), UNREACHABLE, UNREACHABLE],
  ...[401, 403, 404, 413, 429].map((status) => [http(status), REFUSED, REFUSED]),
  ...[-32700, -32600, -32601, -32020].map((code) => [rpc(code), REFUSED, REFUSED]),
  ...[http(400), rpc(-32602), rpc(-32603), rpc(1), { kind: "input-required" }].map((x) => [
    x,
    REFUSED,
    UNKNOWN,
  ]),
  ...[307, 405, 408, 409, 422, 500, 502, 503].map((status) => [http(status), UNKNOWN, UNKNOWN]),
  ...["silenceTime", "callTime", "requestsPerCall", "cut", "malformed"].map((x) => [
    lost(x),
    UNKNOWN,
    UNKNOWN,
  ]),
  [lost("streamBytes"), REJECTED, REJECTED],
  [{ kind: "result", result: { content: "text" } }, REJECTED, REJECTED],
];

test.each(TABLE)("%j is %s from a read, and %s from a write", (exchange, ifRead, ifWrite) => {
  const [read, write] = ["read", "write"].map((effect) => checkResult(exchange, expecting({ effect })));

  expect(`${read.outcome} ${read.refusal.code}`).toBe(ifRead);
  expect(`${write.outcome} ${write.refusal.code}`).toBe(ifWrite);
  expect(read.refusal.message).not.toContain("Do not repeat");
  expect(write.refusal.message).toContain(write.outcome === "failed" ? "had no effect" : "Do not repeat");
});

test.each([
  ["silenceTime", "1.5 s (silenceTime)"],
  ["callTime", "30 s (callTime)"],
  ["streamBytes", "1,048,576 bytes (streamBytes)"],
  ["requestsPerCall", "12 requests (requestsPerCall)"],
])("the limit %s is named with its value", (limit, words) => {
  const verdict = checkResult(lost(limit), expecting({ limits: { silenceTime: 1500 } }));

  expect(verdict.refusal.message).toContain(words);
  expect(verdict.cause).toContain(words);
});

test("why nothing was sent is told to the operator and not to the model", () => {
  const { cause, refusal } = checkResult(unsent("upstream_unreachable"), expecting());

  expect(cause).toBe("10.0.0.8 is private. Set TOOLGRANT_ALLOW_NETWORKS.");
  expect(refusal.message).not.toContain("10.0.0.8");
});
