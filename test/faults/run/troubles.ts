// What somebody else does, and steps of the database's clock. None of it may cost a bystander a call.
import { setTimeout as pause } from "node:timers/promises";
import pg from "pg";
import { runSql } from "../../support/postgres-server.ts";
import { STEADY } from "./config.ts";

const SPELL = 3_000;
/** Longer than a call waits for its run's lock. */
const LOCK_TIME = 6_000;
/** Time enough for a call that lists the tools after each announcement to run out of attempts. */
const LONG_CALL = 6_000;
const HOUR = 3_600;

/** A large page, and filters that match nothing, so that no page ends the search. */
const HEAVY_QUERIES = ["limit=5000", "key=000000000000", `subject=ben&connector=${STEADY}`];

/** So many clients each repeat a request for a spell. It counts only if the server answered, and was not killed. */
async function flood(clients, request) {
  const end = performance.now() + SPELL;
  const statuses = new Set();
  async function repeat(_, client) {
    while (!statuses.has(undefined) && performance.now() < end) statuses.add((await request(client))?.status);
  }
  await Promise.all(Array.from({ length: clients }, repeat));
  return statuses.has(200) && !statuses.has(undefined);
}

const stepClock =
  (seconds) =>
  async ({ postgres }) => {
    postgres.setClock(seconds);
    const [{ now }] = await runSql(postgres.url, "select now()");
    const step = (now - Date.now()) / 1000;
    await pause(SPELL);
    postgres.setClock(0);
    return Math.abs(step - seconds) < 60;
  };

/** As a broker would that lost its link in mid-transaction, while the run goes on calling every broker. */
async function holdRunLock({ postgres, brokers, clients, cast }) {
  const run = await clients.newRun(cast.troublemaker, "resident");
  if (run === undefined) return false;
  const session = new pg.Client(postgres.url);
  await session.connect();
  await session.query("begin");
  await session.query("select lock_names(array[$1])", [run.id]);
  const codes = [];
  const call = async (broker) =>
    codes.push(await clients.call(run, { broker, connector: STEADY, tool: "get_issue", prefix: "PAY" }));
  const calls = brokers.filter(({ url }) => url).map(call);
  await pause(LOCK_TIME);
  const heldThemUp = calls.length > 0 && !codes.includes("ok");
  await session.end();
  await Promise.all(calls);
  return heldThemUp;
}

/** The process that answers these also brokers calls. */
function listCalls({ serve: { url }, admin, clients }) {
  const path = (client) => `/api/v1/calls?${HEAVY_QUERIES[client % HEAVY_QUERIES.length]}`;
  return url && flood(12, (client) => clients.send(url, admin, "GET", path(client)));
}

async function listTools({ clients, cast }) {
  const { url } = await clients.anyBroker();
  return flood(300, () => clients.list(url, cast.troublemaker));
}

/** On the bystanders' own Connector, since an announcement concerns no other. */
async function repeatListChanged({ clients, cast }) {
  const call = {
    connector: STEADY,
    tool: "create_issue",
    prefix: "PAY",
    title: `Announce for ${LONG_CALL} ms`,
  };
  return (await clients.call(cast.troublemaker, call)) === "ok";
}

export const TROUBLES = {
  "the database's clock is an hour ahead": stepClock(HOUR),
  "the database's clock is an hour behind": stepClock(-HOUR),
  "a session holds a run's lock": holdRunLock,
  "an administrator runs heavy queries": listCalls,
  "a key floods tools/list": listTools,
  "a server repeats list_changed": repeatListChanged,
};
