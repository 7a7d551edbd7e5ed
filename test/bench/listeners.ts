import { ok } from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as pause } from "node:timers/promises";
import { companyFiles, createChanges, createPeople, TEAMS, TOOLS } from "./company.ts";
import { atMost, inMegabytes, interleave, median, megabytes, ms, ratioOf, whole } from "./figures.ts";
import { startIssuer } from "./issuer.ts";
import { cpuOf, memoryOf } from "./usage.ts";

const SECONDS_A_ROUND = 4;
const TELLING_LIMIT = 30_000;

/** An installation, its broker and one caller. */
async function startSite(rig, files) {
  const site = await rig.install();
  await site.apply(files);
  const broker = await site.start("broker");
  const load = await rig.load(broker, "/mcp/tracker", await site.key("ana"));
  return { site, broker, load, changes: createChanges(site), nextTeam: 0 };
}

/** Makes a change each second, and returns the groups whose lists they change. Each Grant is named after its group. */
async function keepChanging(place) {
  const team = () => `team-${place.nextTeam++ % TEAMS}`;
  const start = performance.now();
  const groups = [];
  for (let second = 0; second < SECONDS_A_ROUND; second++) {
    await pause(start + second * 1_000 - performance.now());
    const group = second === 0 ? "engineers" : team();
    // Odd teams change by a commit and even ones by a hold, so that a Grant comes back the way it went.
    await place.changes[/[13579]$/.test(group) ? "commit" : "hold"](group);
    groups.push(group);
  }
  return groups;
}

async function connectListeners(rig, broker, people) {
  const { child } = await rig.serve("listening-clients.ts");
  const ask = async (message = {}) => {
    child.send(message);
    return (await once(child, "message"))[0];
  };
  let before = await ask({ url: broker.url, tokens: people.map(({ token }) => token) });
  const listeners = {
    notifications: 0,
    /** Everyone in these groups must be told, at most once for each of their changes, and nobody else. */
    async expectTold(groups) {
      const changes = people.map((person) => groups.filter((group) => person.groups.includes(group)).length);
      const deadline = performance.now() + TELLING_LIMIT;
      let told = await ask();
      while (changes.some((amount, n) => amount > 0 && told[n] === before[n])) {
        ok(performance.now() < deadline, "A listener was not told of a change.");
        await pause(100);
        told = await ask();
      }
      // Somebody who had two changes may have been told of only the first so far.
      await pause(1_200);
      told = await ask();
      ok(!told.includes(-1), "A listener's stream ended.");
      ok(
        changes.every((amount, n) => told[n] - before[n] <= amount),
        "A listener was told without a change.",
      );
      listeners.notifications = told.reduce((sum, times) => sum + times);
      before = told;
    },
  };
  return listeners;
}

async function round({ place, isChanging, listeners }) {
  const { pid } = place.broker.child;
  const cpuBefore = cpuOf(pid);
  const [result, groups] = await Promise.all([
    place.load.run(1, SECONDS_A_ROUND * 1_000),
    isChanging ? keepChanging(place) : [],
  ]);
  const cpu = (cpuOf(pid) - cpuBefore) / result.calls;
  await listeners?.expectTold(groups);
  return { ...result, cpu };
}

/** The listeners have an installation of their own, so that the changes of the baseline do not reach them. */
export async function measureListeners(rig, { amount = 4_000, rounds = 7 } = {}) {
  const corp = rig.kept(await startIssuer(), ({ close }) => close());
  const files = await companyFiles(rig, await rig.serve("upstream.ts"), corp);
  const [quiet, crowded] = [await startSite(rig, files), await startSite(rig, files)];
  const people = await createPeople(crowded.site, crowded.broker, corp, amount);
  const listeners = await connectListeners(rig, crowded.broker, people);
  const crowd = `${whole(amount)} listeners, a change each second`;
  const contenders = {
    "no listeners, no changes": { place: quiet },
    "no listeners, a change each second": { place: quiet, isChanging: true },
    [crowd]: { place: crowded, isChanging: true, listeners },
  };
  for (const name of Object.keys(contenders).slice(1)) await round(contenders[name]);
  const results = await interleave(rounds, contenders, round);

  const of = (name, field) => results[name].map((one) => one[field]);
  const [neither, changesOnly] = Object.keys(contenders).map((name) =>
    ratioOf(of(crowd, "p99"), of(name, "p99")),
  );
  const peakOf = ({ broker }) => memoryOf(broker.child.pid).peak;
  return {
    table: [
      ["", "1 caller: calls/s", "p50", "p99", "broker's CPU a call", "peak memory"],
      ...Object.entries(contenders).map(([name, { place }]) => [
        name,
        whole(median(of(name, "rate"))),
        ...["p50", "p99"].map((field) => ms(median(of(name, field)))),
        `${whole(median(of(name, "cpu")))} µs`,
        megabytes(peakOf(place)),
      ]),
    ],
    notes: [
      `With ${TOOLS} real tools. The listeners got ${whole(listeners.notifications)} notifications: all whose list changed, and no others.`,
    ],
    targets: [
      atMost(`${crowd}: p99 ÷ that with no listeners`, changesOnly, 2),
      atMost(`${crowd}: p99 ÷ that with neither`, neither, 2),
      atMost(`${crowd}: the broker's peak MB`, inMegabytes(peakOf(crowded)), 500),
    ],
  };
}
