// What operators do meanwhile. A revocation counts from its acknowledgement until its lifting is first asked for.
import { CONNECTORS, grantsFor, PREFIXES, TOOLS } from "./config.ts";
import { RELISTS } from "./listeners.ts";

/** How many calls are sent under each revocation. At least as many go before the next. */
const CALLS_UNDER = 150;
const reason = "A drill.";

export const CHANGES = [
  "commit narrows",
  "commit widens",
  "hold placed and lifted",
  "key revoked",
  "listeners' tools changed",
];

export function untilApplied(trial, clients, revision) {
  const isApplied = async () => (await clients.admin("GET /status")).appliedRevision === revision;
  return trial.until("a commit is applied", isApplied);
}

/** Makes each kind of change at least once, and goes on until `trial.isStriking` is unset. */
export function runChanges(trial, { repository }, clients, cast, size) {
  const { history, now, struck } = trial;
  const chance = trial.chanceOf("changes");

  function letCallsPass(calls) {
    const enough = history.calls.length + calls;
    return trial.until("calls are sent", () => history.calls.length >= enough);
  }

  async function keepRevoked(target, { forGood = false } = {}) {
    const revocation = { target, from: now(), until: Infinity };
    history.revocations.push(revocation);
    await letCallsPass(CALLS_UNDER);
    if (!forGood) revocation.until = now();
  }

  async function insist(route, input, excuse = undefined) {
    const reply = await clients.admin(route, input);
    if (!reply.ok && reply.code !== excuse) throw new Error(`${route} was refused: ${reply.detail}`);
  }

  async function commit() {
    await untilApplied(trial, clients, repository.commit(grantsFor(["PAY"])));
    struck("commit narrows");
    await keepRevoked("git/OPS");
    await untilApplied(trial, clients, repository.commit(grantsFor(PREFIXES)));
    struck("commit widens");
  }

  async function hold() {
    const connector = chance.pick(CONNECTORS);
    const target = chance.pick([
      `connector/${connector}`,
      `tool/${connector}/${chance.pick(TOOLS)}`,
      `grant/${connector}-${chance.pick(["keys", "runs"])}`,
      chance.pick(cast.keys).needs[0],
      `run/${cast.newestRun}`,
    ]);
    await insist("POST /holds", { target, reason });
    await keepRevoked(target);
    // An attempt whose answer was lost may have lifted it already.
    await insist("POST /holds/restore", { target, reason }, "not_found");
    struck("hold placed and lifted");
  }

  async function replaceKey() {
    const { id } = cast.keys[0];
    await insist(`POST /keys/${id}/revoke`, {});
    await keepRevoked(`key/${id}`, { forGood: true });
    cast.keys[0] = await clients.newKey("ana");
    struck("key revoked");
  }

  /** Other holds may be lifted before a broker compares listings, so this one stays until a listener has heard. */
  async function changeListings() {
    const target = "grant/listeners";
    const before = history.faults[RELISTS];
    await insist("POST /holds", { target, reason });
    await trial.until("a listener hears of a change", () => history.faults[RELISTS] > before);
    await insist("POST /holds/restore", { target, reason }, "not_found");
    struck("listeners' tools changed");
  }

  async function repeat(...changes) {
    await trial.until("a run starts", () => cast.newestRun);
    do {
      for (const change of changes) {
        await change();
        await letCallsPass(Math.max(CALLS_UNDER, size / 100));
      }
    } while (trial.isStriking);
  }
  return Promise.all([repeat(commit, changeListings), repeat(hold, replaceKey, hold)]);
}
