// Judges what the Sinks were sent. It reads these parts of a history, besides those that check.ts lists:
//
//   records   by Sink, as they were read: { id, seq, type, invocationId, outcome, digest, at, taken };
//             `taken` is false where the Sink did not answer 200, and so may not have kept the record
//   hangs     { from, until }: the requests to the Sink that never answers
//   memory    { at, bytes }: the resident memory of the controller that is not also a broker

/** How long the Sink `steady` may get nothing, after a call, while a request to another hangs. */
const PATIENCE = 20_000;
/** A long run's backlog for the hanging Sink is several times this. */
export const MAX_MEMORY = 512 * 2 ** 20;

function judgeSink(sink, records, { receipts, links }) {
  const callAt = new Map(links.map(({ seq, invocationId }) => [seq, invocationId]));
  const [digests, finishedAs, outcomes] = [new Map(), new Map(), new Map()];
  const [taken, finished] = [new Set(), new Set()];
  const found = { disordered: [], twice: [], wrong: [] };
  let reached = 0;

  for (const { id, seq, type, invocationId, outcome, digest, taken: isTaken } of records) {
    const isFinish = type === "call.finished";
    if (!digests.has(id)) digests.set(id, digest);
    if (digests.get(id) !== digest || (invocationId && callAt.get(seq) !== invocationId))
      found.wrong.push(id);
    if (isFinish && (finishedAs.get(invocationId) ?? id) !== id) found.twice.push(invocationId);
    if (isFinish) finishedAs.set(invocationId, id);

    if (!isTaken || taken.has(id)) continue;
    taken.add(id);
    if (seq < reached || (type === "call.decided" && !finished.has(invocationId))) found.disordered.push(id);
    reached = Math.max(reached, seq);
    if (isFinish) finished.add(invocationId);
    outcomes.set(invocationId, outcome);
  }
  // A call that was decided later has a second record, with the outcome that its receipt has now.
  const missing = receipts
    .filter(
      ({ invocationId, outcome }) => !finished.has(invocationId) || outcomes.get(invocationId) !== outcome,
    )
    .map(({ invocationId }) => invocationId);
  const named = Object.entries({ ...found, missing }).map(([kind, ids]) => [
    kind,
    ids.map((id) => `${id} at ${sink}`),
  ]);
  return { ...Object.fromEntries(named), taken: taken.size, repeats: records.length - digests.size };
}

/** For each hang: the calls that were made and answered within it, and those whose record `steady` got within it. */
function judgeHangs({ hangs, calls, records }) {
  const served = calls.filter(({ code }) => code === "ok");
  return hangs.map(({ from, until }) => {
    const within = served.filter(({ sentAt, answeredAt }) => from < sentAt && answeredAt < until);
    const ids = new Set(within.map(({ invocationId }) => invocationId));
    const sent = records.steady.filter(({ at }) => from < at && at < until);
    return {
      from,
      calls: within.length,
      delivered: sent.filter(({ invocationId }) => ids.has(invocationId)).length,
      heldUp: sent.length === 0 && within.some(({ answeredAt }) => answeredAt + PATIENCE < until),
    };
  });
}

export function checkSinks(history) {
  const { calls, receipts, records, memory } = history;
  const sinks = Object.entries(records).map(([name, log]) => judgeSink(name, log, history));
  const hangs = judgeHangs(history);
  const all = (kind) => sinks.flatMap((sink) => sink[kind]);
  const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);
  const cut = new Set(calls.filter(({ code }) => code === "HTTP cut").map(({ name }) => name));
  return {
    violations: {
      "missing records": all("missing"),
      "record out of order": all("disordered"),
      "call finished under two ids": all("twice"),
      "record unlike its first copy or its event": all("wrong"),
      "Sink held up by one that hangs": hangs
        .filter(({ heldUp }) => heldUp)
        .map(({ from }) => Math.round(from)),
      "controller over its memory ceiling": memory
        .filter(({ bytes }) => bytes > MAX_MEMORY)
        .map(({ bytes }) => bytes),
    },
    evidence: {
      "records taken by Sinks": sum(sinks, "taken"),
      "records sent again": sum(sinks, "repeats"),
      // Only a controller can finish these, since their broker wrote no outcome.
      "calls that died with their broker": receipts.filter(
        ({ call, timed, outcome }) => cut.has(call) && outcome !== "denied" && !timed,
      ).length,
      "calls answered while a Sink hung": sum(hangs, "calls"),
      "records of those that reached another Sink meanwhile": sum(hangs, "delivered"),
      "readings of the controller's memory": memory.length,
    },
  };
}
