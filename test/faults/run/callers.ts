// The load: callers with keys, teams of runs that spend their budgets to the end, and a key that exceeds its rate.
import { setTimeout as pause } from "node:timers/promises";
import { CONNECTORS, PREFIXES, RATE, STEADY, TOOLS } from "./config.ts";

/** Enough that many calls share each commit, without which a long run takes far more CPU. */
const CALLERS_A_KEY = 40;
const TEAMS = 6;
export const BACKOFF = 100;
const ENDS_A_RUN = ["budget_exhausted", "run_blocked", "HTTP 401"];

async function callOnce(clients, chance, holder) {
  const [connector, tool, prefix] = [CONNECTORS, TOOLS, PREFIXES].map(chance.pick);
  const code = await clients.call(holder, { connector, tool, prefix });
  if (code !== "ok") await pause(BACKOFF);
  return code;
}

/** A root, a child and a grandchild call at once, so that they race for the last of their budgets. */
async function team(trial, clients, cast, chance) {
  const { history, now } = trial;
  async function work(run) {
    while (trial.isLoading && !ENDS_A_RUN.includes(await callOnce(clients, chance, run)));
  }

  const dispatcher = chance.pick(cast.keys);
  const root = await clients.newRun(dispatcher, "implementer");
  if (root === undefined) return pause(BACKOFF);
  const child = await clients.newRun(root, "helper");
  const runs = [root, child, await clients.newRun(child, "helper")].filter(Boolean);
  cast.newestRun = root.id;
  await Promise.all([...runs, ...runs].map(work));

  await clients.admin("POST /calls/abandon", { run: root.id, reason: "The run is over." });
  if (!(await clients.as(dispatcher, `POST /runs/${root.id}/finish`, {})).ok) return;
  history.revocations.push({ target: `finished/${root.id}`, from: now(), until: Infinity });
  await callOnce(clients, chance, chance.pick(runs));
}

async function exceedRate(trial, clients) {
  const key = await clients.newKey("eve", ["metered"]);
  key.needs.push(RATE.target);
  while (trial.isLoading) {
    const code = await clients.call(key, { connector: STEADY, tool: "get_issue", prefix: "PAY" });
    if (code !== "ok") await pause(BACKOFF);
  }
}

/** Until `trial.isLoading` is unset. `cast.keys` may be replaced meanwhile. */
export function runCallers(trial, clients, cast) {
  const loop = async (name, step) => {
    const chance = trial.chanceOf(name);
    while (trial.isLoading) await step(chance);
  };
  return Promise.all([
    exceedRate(trial, clients),
    ...Array.from({ length: CALLERS_A_KEY * cast.keys.length }, (_, n) =>
      loop(`caller ${n}`, (chance) => callOnce(clients, chance, cast.keys[n % cast.keys.length])),
    ),
    ...Array.from({ length: TEAMS }, (_, n) =>
      loop(`team ${n}`, (chance) => team(trial, clients, cast, chance)),
    ),
  ]);
}
