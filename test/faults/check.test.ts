import { expect, test } from "vitest";
import { computeSeal } from "../../src/control/audit/links.ts";
import { check } from "./check.ts";

function chainOf(...events) {
  const links = [];
  for (const [index, event] of events.entries()) {
    const row = { seq: index + 1, event };
    links.push({ ...row, hash: computeSeal(links.at(-1) ?? { hash: "0".repeat(64) }, row).hash });
  }
  return links;
}

/** A is in flight when the hold comes, B is refused by it, and C comes after it and is made again in a new session. */
function soundHistory() {
  const needs = ["grant/reads"];
  const links = chainOf({ kind: "call" }, { kind: "outcome" }, { kind: "act" });
  return {
    calls: [
      { name: "A", needs, lineage: ["root", "child"], sentAt: 1, code: "ok", invocationId: "a" },
      { name: "B", needs, lineage: ["root"], sentAt: 4, code: "revoked", invocationId: "b" },
      { name: "C", needs, lineage: [], sentAt: 5, code: "ok", invocationId: "c2" },
    ],
    revocations: [{ target: "grant/reads", from: 2, until: 7 }],
    dispatches: [
      { call: "A", at: 3, ran: true },
      { call: "C", at: 8, ran: false },
      { call: "C", at: 9, ran: true },
    ],
    budgets: { root: 1, child: 5 },
    receipts: [
      { invocationId: "a", call: "A", outcome: "completed", code: null },
      { invocationId: "b", call: "B", outcome: "denied", code: "revoked" },
      { invocationId: "c1", call: "C", outcome: "failed", code: "upstream_refused" },
      { invocationId: "c2", call: "C", outcome: "completed", code: null },
    ],
    links,
    heads: [{ seq: 2, hash: links[1].hash }],
    surprises: [],
    faults: { "kill -9": 1 },
  };
}

test("a sound history passes", () => {
  expect(check(soundHistory()).failures).toEqual([]);
});

test.for([
  ["dispatch with no intent: D", (h) => h.dispatches.push({ call: "D", at: 10, ran: true })],
  ["dispatch with no intent: C", (h) => h.receipts.splice(2, 1)],
  ["second dispatch: C", (h) => Object.assign(h.dispatches[1], { ran: true })],
  ["call past a revocation: C", (h) => Object.assign(h.dispatches[1], { at: 6 })],
  ["call past a budget: C, C", (h) => h.calls[2].lineage.push("root")],
  ["acknowledged outcome lost: A", (h) => Object.assign(h.receipts[0], { outcome: "unresolved" })],
  ["acknowledged outcome lost: B", (h) => h.receipts.splice(1, 1)],
  ["broken hash chain: 3", (h) => Object.assign(h.links[2].event, { kind: "edited" })],
  ["broken hash chain: 2", (h) => h.links.shift()],
  ["broken hash chain: 2", (h) => Object.assign(h, { links: chainOf({ kind: "rewritten" }, {}, {}) })],
  [
    "call that ran, recorded as failed: A",
    (h) =>
      [h.calls[0], h.receipts[0]].map((one) => Object.assign(one, { outcome: "failed", code: "unsent" })),
  ],
  ["crash, internal error, or wrong or missing reply: exit 1", (h) => h.surprises.push("exit 1")],
  ["never struck: kill -9", (h) => Object.assign(h.faults, { "kill -9": 0 })],
  ["no calls sent under a revocation", (h) => h.revocations.pop()],
])("it finds %s", ([failure, spoil]) => {
  const history = soundHistory();
  spoil(history);
  expect(check(history).failures).toEqual([failure]);
});

test("a run that dispatched nothing fails", () => {
  expect(check({ ...soundHistory(), dispatches: [] }).failures).toContain(
    "no calls that reached the upstream",
  );
});
