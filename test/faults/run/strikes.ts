// The faults. Each says whether it hit a process, a connection or a call; one that hit nothing is tried again.
import { RECOVERY } from "../check.ts";
import { OUTAGES } from "./outages.ts";
import { SINK_FAULTS } from "./sink-faults.ts";
import { TROUBLES } from "./troubles.ts";

const CALLS_A_ROUND = 10_000;
/** A round takes about 40 s, however many calls there are. */
const MOST_ROUNDS = 15;

async function asOutage(name, stage) {
  const { history, now } = stage.trial;
  const from = now();
  const hit = await OUTAGES[name](stage);
  history.outages.push({ from, until: now() });
  return hit;
}

/** It keeps clear of the database's outages before and after, so that none excuses what it does to bystanders. */
async function asTrouble(name, stage) {
  const { history, now, until } = stage.trial;
  const isBystander = ({ bystander }) => bystander;
  await until("a bystander calls after the database's recovery", () => {
    const latest = history.calls.findLast(isBystander);
    return (
      latest && history.outages.every((outage) => outage.broker || outage.until + RECOVERY < latest.sentAt)
    );
  });
  const from = now();
  const hit = await TROUBLES[name](stage);
  if (hit) history.troubles.push({ name, from, until: now() });
  const waiting = history.calls.filter((call) => isBystander(call) && !call.answeredAt);
  await until("the bystanders are answered", () => waiting.every(({ answeredAt }) => answeredAt));
  return hit;
}

/** One that waits for the upstream, so that it leaves a call with no outcome. */
function killBroker({ trial, brokers, upstream }) {
  if (upstream.unanswered.size === 0) return false;
  const call = trial.history.calls.findLast(({ name }) => upstream.unanswered.has(name));
  return call && brokers.find(({ url }) => url === call.broker)?.kill();
}

const each = (faults, strike) =>
  Object.fromEntries(Object.keys(faults).map((name) => [name, (stage) => strike(name, stage)]));

/** The groups strike independently, so their faults overlap. */
export const STRIKES = [
  { ...each(OUTAGES, asOutage), ...each(TROUBLES, asTrouble) },
  {
    "kill -9 of a broker": killBroker,
    "kill -9 of the leading controller": ({ controllers }) =>
      controllers.find(({ url, leads }) => url && leads)?.kill(),
    "upstream connections cut": ({ upstream }) => upstream.cut(),
    "upstream forgets its sessions": ({ upstream }) => upstream.forgetSessions(),
  },
  SINK_FAULTS,
];

/** Spreads rounds of every fault over the first `size` dispatches, and waits for the last of those. */
export async function runStrikes(trial, cluster, clients, cast, size) {
  const { history, until } = trial;
  const dispatched = (count) => until("calls reach the upstream", () => history.dispatches.length >= count);

  async function strikeWith(group, index) {
    const chance = trial.chanceOf(`strikes ${index}`);
    const stage = { ...cluster, trial, clients, cast, chance };
    const length = Math.min(MOST_ROUNDS, Math.ceil(size / CALLS_A_ROUND));
    const schedule = Array.from({ length }, () => Object.keys(group)).flatMap(chance.shuffled);
    for (const [turn, name] of schedule.entries()) {
      await dispatched((size * (turn + chance.fraction())) / schedule.length);
      await until(`the fault "${name}" strikes`, () => clients.inFlight > 0 && group[name](stage));
      trial.struck(name);
    }
  }
  await Promise.all([...STRIKES.map(strikeWith), dispatched(size)]);
}
