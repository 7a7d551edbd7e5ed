import { expect, test } from "vitest";
import { readTraceContext } from "../../../src/io/traces/context.ts";

const traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
const entry = (key, length) => `${key}=`.padEnd(length, "x");
const numbered = (count) => Array.from({ length: count }, (_, n) => `k${n}=v`).join();

test.each([
  ["real entries", "dd=s:1;t.dm:-0,ot=th:8,1a2b@nr=0-0-33", "dd=s:1;t.dm:-0,ot=th:8,1a2b@nr=0-0-33"],
  ["spaces and empty entries", "a=1 ,\t,b=2 3", "a=1,b=2 3"],
  ["entries that no header can carry", "a=1\r\nevil: 1,b=é,C=1,d,e=1=2,f=1", "f=1"],
  ["33 entries", numbered(33), numbered(32)],
  ["512 characters", `${entry("a", 256)},${entry("b", 255)},c=1`, `${entry("a", 256)},${entry("b", 255)}`],
  ["513 characters", `${entry("a", 256)},${entry("b", 256)}`, entry("a", 256)],
  ["one huge entry", entry("a", 100_000), undefined],
  ["no text", ["a=1"], undefined],
])("a tracestate of %s", (_name, tracestate, expected) => {
  expect(readTraceContext({ traceparent, tracestate })).toEqual({ traceparent, tracestate: expected });
});

test("a tracestate counts only beside a valid traceparent", () => {
  expect(readTraceContext({ traceparent: "x\r\nevil: 1", tracestate: "a=1" })).toBeUndefined();
});
