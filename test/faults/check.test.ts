import { expect, test } from "vitest";
import { computeSeal } from "../../src/control/audit/links.ts";
import { check, digestLink, RECOVERY } from "./check.ts";
import { MAX_MEMORY } from "./check-sinks.ts";

function extended(chain, ...events) {
  const links = [...chain];
  for (const event of events) {
    const row = { seq: (links.at(-1)?.seq ?? 0) + 1, event };
    links.push({ ...row, hash: computeSeal(links.at(-1) ?? { hash: "0".repeat(64) }, row).hash });
  }
  return links;
}

const chainOf = (...events) => extended([], ...events);

/** Gives each receipt an event and a record, as a sound installation would. The Sink `troubled` reads the first twice. */
function withRecords(history) {
  const links = extended(
    history.links,
    ...history.receipts.map(({ invocationId }) => ({ invocation: invocationId })),
  );
  const records = history.receipts.map(({ invocationId, outcome }) => ({
    ...{
      id: `r-${invocationId}`,
      type: "call.finished",
      invocationId,
      outcome,
      digest: "same",
      at: 2_000,
      taken: true,
    },
    seq: links.find(({ event }) => event.invocation === invocationId).seq,
  }));
  const troubled = [{ ...records[0], taken: false }, ...structuredClone(records)];
  return { ...history, links, records: { steady: records, troubled } };
}

const judge = (history) => check({ ...history, links: history.links.map(digestLink) }).failures;
const failuresOf = (history) => judge(withRecords(history));

/** A call of 10 ms through the broker "one". */
function callAt(name, sentAt, code, rest) {
  return { name, needs: [], lineage: [], broker: "one", sentAt, answeredAt: sentAt + 10, code, ...rest };
}

/** Adds a call that reached the upstream and has its receipt. */
function serve(history, name, sentAt, rest) {
  history.calls.push(callAt(name, sentAt, "ok", { invocationId: name, ...rest }));
  history.dispatches.push({ call: name, at: sentAt + 5, ran: true });
  history.receipts.push({ invocationId: name, call: name, outcome: "completed", code: null });
}

const refuse = (history, sentAt, rest) =>
  history.calls.push(callAt(`at ${sentAt}`, sentAt, "overloaded", { bystander: "a run", ...rest }));
const RATED = { needs: ["grant/rated"] };
const REFUSED = "bystander refused because of somebody else: a run got overloaded";

/** A is in flight when the hold comes, B is refused by it, and C comes after it and is made again in a new session. */
function soundHistory() {
  const needs = ["grant/reads"];
  const links = chainOf({ kind: "call" }, { kind: "outcome" }, { kind: "act" });
  const history = {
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
    rates: [{ target: "grant/rated", calls: 1, window: 1_000 }],
    outages: [
      { from: 10_000, until: 11_000 },
      { from: 20_000, until: 20_001, broker: "two" },
    ],
    troubles: [{ name: "a lock is held", from: 30_000, until: 31_000 }],
    errors: [],
    hangs: [{ from: 50, until: 30_050 }],
    memory: [{ at: 1, bytes: MAX_MEMORY }],
    leaks: [],
  };
  history.calls.push(callAt("K", 50, "HTTP cut"));
  serve(history, "R1", 100, RATED);
  history.calls.push(callAt("R2", 200, "rate_limited", RATED));
  serve(history, "R3", 1_100, RATED);
  history.receipts.push({ invocationId: "k", call: "K", outcome: "unresolved", code: null, timed: false });
  serve(history, "S", 30_500, { bystander: "a run" });
  return history;
}

test("a sound history passes", () => {
  expect(failuresOf(soundHistory())).toEqual([]);
});

test.for([
  ["was in flight when the database went", 9_995, {}],
  ["came while the database recovered", 11_000 + RECOVERY - 1, {}],
  ["was in flight when its own broker died", 19_995, { broker: "two" }],
])("it excuses the refusal of a bystander's call that %s", ([, sentAt, rest]) => {
  const history = soundHistory();
  refuse(history, sentAt, rest);
  expect(failuresOf(history)).toEqual([]);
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
  ["secret in a log, a reply, a metric or a table: the metrics", (h) => h.leaks.push("the metrics")],
  ["never struck: kill -9", (h) => Object.assign(h.faults, { "kill -9": 0 })],
  ["no calls sent under a revocation", (h) => h.revocations.pop()],
  ["call past a rate: R4", (h) => serve(h, "R4", 2_000, RATED)],
  ["no calls refused by a rate", (h) => Object.assign(h.calls[5], { code: "overloaded" })],
  [`${REFUSED} (a lock is held)`, (h) => refuse(h, 30_600)],
  [
    `${REFUSED} (a lock is held; Cannot use the database.)`,
    (h) => {
      refuse(h, 30_600, { broker: "one" });
      h.errors.push({ broker: "one", at: 30_700, message: "Cannot use the database." });
      h.errors.push({ broker: "two", at: 30_700, message: "Of another broker." });
      h.errors.push({ broker: "one", at: 35_000, message: "Much later." });
    },
  ],
  // Just before the database's outage, just after its recovery, and as another broker died.
  ...[9_989, 11_000 + RECOVERY + 1, 19_995].map((at) => [
    `${REFUSED} (no troublemaker)`,
    (h) => refuse(h, at),
  ]),
  [
    "no bystander calls judged while the clock is ahead",
    (h) => {
      h.troubles.push({ name: "the clock is ahead", from: 10_100, until: 10_900 });
      serve(h, "T", 10_500, { bystander: "a run" });
    },
  ],
  ["no bystander calls judged of a writer", (h) => refuse(h, 10_500, { bystander: "a writer" })],
  ["outages excuse too many bystander calls", (h) => [1, 2, 3, 4].map((n) => refuse(h, 10_000 + n))],
])("it finds %s", ([failure, spoil]) => {
  const history = soundHistory();
  spoil(history);
  expect(failuresOf(history)).toEqual([failure]);
});

const recordOf = (history, call) =>
  history.records.troubled.findLast(({ invocationId }) => invocationId === call);
const lose = (history, call) => Object.assign(recordOf(history, call), { taken: false });

/** Adds an event that decides the call of the dead broker, and returns its record. */
function decide(history) {
  history.links = extended(history.links, { invocation: "k" });
  const { seq } = history.links.at(-1);
  history.receipts.find(({ call }) => call === "K").outcome = "abandoned";
  const record = {
    ...recordOf(history, "k"),
    id: "decided",
    seq,
    type: "call.decided",
    outcome: "abandoned",
  };
  history.records.steady.push(record);
  return record;
}

test("it accepts a repeat of older records, and a second record for a call that is decided", () => {
  const history = withRecords(soundHistory());
  history.records.troubled.push(...history.records.steady, decide(history));
  expect(judge(history)).toEqual([]);
});

test.for([
  ["missing records: S at troubled", (h) => h.records.troubled.pop()],
  ["missing records: b at troubled", (h) => lose(h, "b")],
  ["missing records: k at troubled", (h) => lose(h, "k")],
  ["missing records: k at troubled", decide],
  [
    "record out of order: r-b at troubled",
    (h) => h.records.troubled.push(...h.records.troubled.splice(2, 1)),
  ],
  [
    "call finished under two ids: S at troubled",
    (h) => h.records.troubled.push({ ...recordOf(h, "S"), id: "new" }),
  ],
  [
    "record unlike its first copy or its event: r-a at troubled",
    (h) => Object.assign(recordOf(h, "a"), { digest: "other" }),
  ],
  [
    "record unlike its first copy or its event: r-S at troubled",
    (h) => Object.assign(recordOf(h, "S"), { seq: 99 }),
  ],
  ["Sink held up by one that hangs: 30400", (h) => h.hangs.push({ from: 30_400, until: 60_400 })],
  [
    `controller over its memory ceiling: ${MAX_MEMORY + 1}`,
    (h) => h.memory.push({ at: 2, bytes: MAX_MEMORY + 1 }),
  ],
  ["no records sent again", (h) => h.records.troubled.shift()],
  ["no calls that died with their broker", (h) => Object.assign(h.calls[3], { code: "HTTP 503" })],
  [
    "no records of those that reached another Sink meanwhile",
    (h) => Object.assign(h.hangs[0], { until: 1_500 }),
  ],
])("it finds %s", ([failure, spoil]) => {
  const history = withRecords(soundHistory());
  spoil(history);
  expect(judge(history)).toEqual([failure]);
});

test("a run that dispatched nothing fails", () => {
  expect(failuresOf({ ...soundHistory(), dispatches: [] })).toContain("no calls that reached the upstream");
});

test("a run without bystanders fails", () => {
  const history = soundHistory();
  history.calls.pop();
  expect(failuresOf(history)).toContain("no bystander calls judged");
});
