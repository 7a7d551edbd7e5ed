// One fault run, from an empty folder to its history. Callers, operators and the upstream share this process,
// so one clock orders all that they see.
import { randomBytes } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { awaitRecords, awaitRecovery, readHead, readTrail, searchTables } from "./aftermath.ts";
import { runBystanders } from "./bystanders.ts";
import { runCallers } from "./callers.ts";
import { chanceOf } from "./chance.ts";
import { CHANGES, runChanges, untilApplied } from "./changes.ts";
import { createClients } from "./clients.ts";
import { startCluster } from "./cluster.ts";
import { RATE } from "./config.ts";
import { RECONNECTS, RELISTS, startListeners } from "./listeners.ts";
import { runStrikes, STRIKES } from "./strikes.ts";
import { MISBEHAVIOURS } from "./upstream.ts";

const POLL = 100;
const FAULTS = [
  ...STRIKES.flatMap(Object.keys),
  ...Object.keys(MISBEHAVIOURS),
  ...CHANGES,
  RELISTS,
  RECONNECTS,
];

function createTrial(seed, signal) {
  let time = 0;
  const history = {
    faults: Object.fromEntries(FAULTS.map((name) => [name, 0])),
    ...{ calls: [], dispatches: [], revocations: [], budgets: {}, heads: [], surprises: [] },
    ...{ rates: [RATE], outages: [], troubles: [], errors: [] },
    ...{ records: {}, hangs: [], memory: [], leaks: [] },
  };
  const secrets = [];
  return {
    history,
    isLoading: true,
    isStriking: true,
    /** Milliseconds that only go up, and never the same twice. */
    now: () => (time = Math.max(performance.now(), time + 1e-6)),
    chanceOf: (name) => chanceOf(seed, name),
    struck: (name) => history.faults[name]++,
    secrets,
    newSecret: () => secrets[secrets.push(randomBytes(24).toString("hex")) - 1],
    searchForSecrets(place, text) {
      if (secrets.some((secret) => text.includes(secret))) history.leaks.push(place);
    },
    /** Every wait goes through here, so the run ends in time and says what never happened. */
    async until(what, read) {
      while (!signal.aborted) {
        const found = await read();
        if (found) return found;
        await pause(POLL);
      }
      throw new Error(`The run was ended, or ran out of time, while waiting until ${what}.`);
    },
  };
}

async function watchHeads(trial, cluster) {
  while (trial.isLoading) {
    const head = await readHead(cluster);
    if (head?.seq > 0) trial.history.heads.push(head);
    await pause(1_000);
  }
}

async function watchMetrics(trial, { controller }) {
  while (trial.isLoading) {
    const metrics = await fetch(`${controller.url}/metrics`)
      .then((reply) => reply.text())
      .catch(() => "");
    trial.searchForSecrets("the metrics", metrics);
    const [, bytes] = /^process_resident_memory_bytes (\d+)/m.exec(metrics) ?? [];
    if (bytes) trial.history.memory.push({ at: trial.now(), bytes: Number(bytes) });
    await pause(2_000);
  }
}

async function play(trial, cluster, clients, size) {
  await untilApplied(trial, clients, cluster.revision);
  const cast = {
    keys: await Promise.all(["ana", "ben", "cy", "dee"].map((subject) => clients.newKey(subject))),
    troublemaker: await clients.newKey("mallory"),
  };
  await startListeners(trial, clients);
  cluster.upstream.misbehaves = true;
  const load = Promise.all([
    runCallers(trial, clients, cast),
    runBystanders(trial, cluster, clients),
    watchHeads(trial, cluster),
    watchMetrics(trial, cluster),
  ]);
  const strikes = runStrikes(trial, cluster, clients, cast, size).then(() => {
    trial.isStriking = false;
  });
  const trouble = Promise.all([strikes, runChanges(trial, cluster, clients, cast, size)]).then(() => {
    cluster.upstream.misbehaves = false;
    trial.isLoading = false;
  });
  await Promise.all([load, trouble]);
}

/** Goes on until `size` calls have reached the upstream. It throws if that, or recovery, takes over `seconds`. */
export async function runTrial({
  seed,
  size,
  seconds,
  ended = new AbortController(),
  onProgress = () => {},
}) {
  const timer = setTimeout(() => ended.abort(), seconds * 1000);
  const trial = createTrial(seed, ended.signal);
  const ticker = setInterval(
    () => trial.isLoading && onProgress(`${trial.history.dispatches.length} so far.`),
    30_000,
  );
  const cleanUps = [];
  try {
    const cluster = await startCluster(trial, (cleanUp) => cleanUps.push(cleanUp));
    const clients = createClients(trial, cluster);
    cleanUps.push(clients.close);
    await play(trial, cluster, clients, size);
    await awaitRecovery(trial, cluster, clients);
    onProgress("Waiting for the Sinks.");
    await awaitRecords(trial, cluster, clients);
    onProgress("Reading the trail.");
    await searchTables(trial, cluster);
    return { ...trial.history, ...(await readTrail(clients)) };
  } finally {
    clearTimeout(timer);
    clearInterval(ticker);
    ended.abort();
    trial.isLoading = false;
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
