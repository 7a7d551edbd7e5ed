// Judges a history. It is pure, and shares no code with the product. Times are milliseconds of the harness's own
// clock, and no two are equal.
//
//   calls        the callers' log: { name, needs, lineage, bystander, broker, sentAt, answeredAt, code, invocationId }
//   dispatches   the upstream's log: { call, at, ran }; `ran` is false where it did not know the session
//   revocations  { target, from, until }, for the calls that need `target`
//   budgets      calls, by run id
//   rates        { target, calls, window }, for the calls that need `target`
//   outages      { from, until, broker }: of the database, or else of the broker with that address
//   troubles     { name, from, until }: what somebody else did, and steps of the database's clock
//   errors       { broker, at, message }: what the servers logged, which only explains a failure
//   receipts     { invocationId, call, outcome, code, timed }; `timed` is false where no broker wrote an outcome
//   links        the exported trail, each by `digestLink`, and `heads`: where its chain was seen to end
//   surprises    crashes, internal errors, unanswered requests and results that went to the wrong caller
//   leaks        the places in which a secret was seen
//   faults       how often each struck, by name
import { hash } from "node:crypto";
import canonicalize from "canonicalize";
import { checkSinks } from "./check-sinks.ts";

/** How long after an outage a bystander may still be refused. */
export const RECOVERY = 2_000;
/** The least share of the bystanders' calls that no outage may excuse. */
const JUDGED_SHARE = 0.25;
/** How long after a reply the line of the log that explains it may be read. */
const LOG_DELAY = 500;

const sha256 = (text) => hash("sha256", text);

/** What the checker needs of an exported link, so that millions of events need not be kept. */
export const digestLink = ({ seq, event, hash }) => ({
  seq,
  hash,
  invocationId: event.invocation,
  digest: sha256(canonicalize(event)),
});

function groupBy(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return groups;
}

function brokenLinks({ links, heads }) {
  const broken = links.filter(({ seq, digest, hash: own }, index) => {
    const previous = index === 0 ? "0".repeat(64) : links[index - 1].hash;
    return own !== sha256(`${previous} ${seq} ${digest}`);
  });
  const seen = new Set(heads.map(({ seq }) => seq));
  const hashes = new Map(links.filter(({ seq }) => seen.has(seq)).map((link) => [link.seq, link.hash]));
  return [...broken, ...heads.filter((head) => hashes.get(head.seq) !== head.hash)].map(({ seq }) => seq);
}

/** `outcome_unknown` promises only that there is a receipt. */
function agrees({ code }, receipt) {
  if (receipt === undefined) return false;
  return code === "ok"
    ? receipt.outcome === "completed"
    : code === "outcome_unknown" || receipt.code === code;
}

/** A call is admitted after it is sent and before it arrives, so only a window that holds both counts. */
function pastRate({ target, calls: allowed, window }, dispatches, callNamed) {
  const rated = dispatches.filter(({ call }) => callNamed.get(call)?.needs.includes(target));
  const firstSent = (some) => Math.min(...some.map(({ call }) => callNamed.get(call).sentAt));
  return rated
    .filter(({ at }, n) => n >= allowed && at - firstSent(rated.slice(n - allowed, n + 1)) < window)
    .map(({ call }) => call);
}

const overlaps = (call, from, until) => call.sentAt < until && from < call.answeredAt;

/** Nobody revokes a bystander's access, so only an outage of the database or of its own broker excuses a refusal. */
function judgeBystanders({ calls, outages, troubles, errors }) {
  const isExcused = (call) =>
    outages.some(
      ({ from, until, broker = call.broker }) =>
        broker === call.broker && overlaps(call, from, until + RECOVERY),
    );
  const troubleOf = (call) => troubles.find(({ from, until }) => overlaps(call, from, until))?.name;
  const loggedFor = (call) =>
    errors.findLast(({ broker, at }) => broker === call.broker && overlaps(call, at - LOG_DELAY, at))
      ?.message;
  const circumstancesOf = (call) =>
    [troubleOf(call) ?? "no troublemaker", loggedFor(call)].filter(Boolean).join("; ");
  const all = calls.filter(({ bystander }) => bystander);
  const judged = all.filter((call) => !isExcused(call));
  const countsBy = (names, nameOf, label) => {
    const groups = groupBy(judged, (call) => [nameOf(call)]);
    return Object.fromEntries(
      [...new Set(names)].map((name) => [label + name, groups.get(name)?.length ?? 0]),
    );
  };
  return {
    refused: judged
      .filter(({ code }) => code !== "ok")
      .map((call) => `${call.bystander} got ${call.code} (${circumstancesOf(call)})`),
    evidence: {
      "bystander calls judged": judged.length,
      ...countsBy(
        all.map(({ bystander }) => bystander),
        ({ bystander }) => bystander,
        "bystander calls judged of ",
      ),
      ...countsBy(
        troubles.map(({ name }) => name),
        troubleOf,
        "bystander calls judged while ",
      ),
    },
    failures: judged.length < all.length * JUDGED_SHARE ? ["outages excuse too many bystander calls"] : [],
  };
}

/** `violations` lists the offenders under each count that must be 0, and `evidence` what must not be. */
export function check(history) {
  const { calls, dispatches, revocations, budgets, rates, receipts, links, heads, surprises, faults } =
    history;
  const bystanders = judgeBystanders(history);
  const sinks = checkSinks(history);
  const callNamed = new Map(calls.map((call) => [call.name, call]));
  const receiptWithId = new Map(receipts.map((receipt) => [receipt.invocationId, receipt]));
  const intents = groupBy(receipts, ({ call, outcome }) => (outcome === "denied" ? [] : [call]));
  const arrivals = [...groupBy(dispatches, ({ call }) => [call])];
  const spent = groupBy(dispatches, ({ call }) => callNamed.get(call)?.lineage ?? []);
  const revocationsOf = groupBy(revocations, ({ target }) => [target]);
  const isRevoked = (call, at) =>
    call?.needs.some((target) =>
      revocationsOf.get(target)?.some(({ from, until }) => from < call.sentAt && at < until),
    );
  const named = (entries) => entries.map(([name]) => name);

  const violations = {
    "dispatch with no intent": named(
      arrivals.filter(([call, all]) => all.length > (intents.get(call)?.length ?? 0)),
    ),
    "second dispatch": named(arrivals.filter(([, all]) => all.slice(0, -1).some(({ ran }) => ran))),
    "call past a revocation": dispatches
      .filter(({ call, at }) => isRevoked(callNamed.get(call), at))
      .map(({ call }) => call),
    "call past a budget": [...spent].flatMap(([run, all]) => all.slice(budgets[run]).map(({ call }) => call)),
    "call past a rate": rates.flatMap((rate) => pastRate(rate, dispatches, callNamed)),
    "bystander refused because of somebody else": bystanders.refused,
    "acknowledged outcome lost": calls
      .filter(
        (call) =>
          (call.invocationId || call.code === "ok") && !agrees(call, receiptWithId.get(call.invocationId)),
      )
      .map(({ name }) => name),
    "broken hash chain": brokenLinks(history),
    "call that ran, recorded as failed": named(
      arrivals.filter(
        ([call, all]) =>
          all.some(({ ran }) => ran) && intents.get(call)?.every(({ outcome }) => outcome === "failed"),
      ),
    ),
    ...sinks.violations,
    "secret in a log, a reply, a metric or a table": history.leaks,
    "crash, internal error, or wrong or missing reply": surprises,
  };
  const evidence = {
    "calls sent": calls.length,
    "calls that reached the upstream": dispatches.length,
    "results acknowledged": calls.filter(({ code }) => code === "ok").length,
    "calls sent under a revocation": calls.filter((call) => isRevoked(call, call.sentAt)).length,
    "runs that spent their whole budget": [...spent].filter(([run, all]) => all.length >= budgets[run])
      .length,
    "calls refused by a rate": calls.filter(({ code }) => code === "rate_limited").length,
    ...bystanders.evidence,
    ...sinks.evidence,
    "events in the chain": links.length,
    "heads seen on the way": heads.length,
  };
  const failures = [
    ...Object.entries(violations).flatMap(([name, found]) =>
      found.length > 0 ? [`${name}: ${found.slice(0, 5).join(", ")}`] : [],
    ),
    ...Object.entries(evidence).flatMap(([name, count]) => (count === 0 ? [`no ${name}`] : [])),
    ...bystanders.failures,
    ...Object.entries(faults).flatMap(([name, times]) => (times === 0 ? [`never struck: ${name}`] : [])),
  ];
  return { violations, evidence, failures };
}
