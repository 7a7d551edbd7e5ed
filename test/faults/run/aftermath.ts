// Once the faults have stopped: see that everything works again by itself, and read what the database kept.
import { runSql } from "../../support/postgres-server.ts";
import { digestLink } from "../check.ts";
import { untilApplied } from "./changes.ts";
import { CONNECTORS } from "./config.ts";

/** Longer than a Sink backs off, and than a controller takes to notice an overdue call. */
const SINK_SILENCE = 75_000;

async function eachBrokerServes(trial, { brokers }, clients) {
  const key = await clients.newKey("newcomer");
  for (const broker of brokers) {
    for (const connector of CONNECTORS) {
      const call = { broker, connector, tool: "create_issue", prefix: "OPS" };
      await trial.until(
        "each broker serves",
        async () => broker.url && (await clients.call(key, call)) === "ok",
      );
    }
  }
}

/** The chain's head as anyone would see it now. Nothing while the database is down. */
export function readHead({ postgres }) {
  const sql =
    "select head_seq::int as seq, head_hash as hash, (select max(seq)::int from events) as last from chain";
  return runSql(postgres.url, sql).then(
    ([head]) => head,
    () => undefined,
  );
}

export async function awaitRecovery(trial, cluster, clients) {
  const { brokers, controllers, repository } = cluster;
  const isReady = async ({ url }) => url && (await fetch(`${url}/readyz`).catch(() => undefined))?.ok;
  for (const server of [...brokers, ...controllers])
    await trial.until("each server is ready", () => isReady(server));
  await untilApplied(trial, clients, repository.commit());
  await eachBrokerServes(trial, cluster, clients);
  // Before any audit operation, since those seal too.
  await trial.until("the controllers seal the trail", async () => {
    const head = await readHead(cluster);
    return head && head.seq === head.last;
  });
}

/** Returns once the Sinks that answer have every call, or have long had nothing. The checker then counts what is missing. */
export async function awaitRecords(trial, { postgres, receivers }, clients) {
  const [{ calls, seconds }] = await runSql(
    postgres.url,
    `select (select count(*)::int from events where kind = 'call') as calls,
       (select ceil(extract(epoch from max(deadline) - now()))::int from open_calls o
        where not exists (select from events e where e.invocation = o.invocation and e.kind = 'outcome')) as seconds`,
  );
  // A dead broker's call ends at its deadline, which is not worth waiting for. That holds for one that was reported overdue
  // while the clock was ahead, too: its receipt is pending again until then.
  if (seconds > 0) postgres.setClock(seconds);
  const from = trial.now();
  for (const name of Object.keys(trial.history.records)) {
    const { finished } = receivers[name];
    await trial.until(`the Sink ${name} catches up`, async () => {
      if (trial.now() > Math.max(from, receivers[name].takenAt) + SINK_SILENCE) return true;
      if (finished.size < calls) return false;
      const { sinks } = await clients.admin("GET /status");
      return sinks.find((sink) => sink.name === name).lagEvents === 0;
    });
  }
}

/** The events are searched as they are exported. */
export async function searchTables(trial, { postgres }) {
  const sql = "select tablename from pg_tables where schemaname = current_schema() and tablename <> 'events'";
  for (const { tablename } of await runSql(postgres.url, sql)) {
    const found = await runSql(
      postgres.url,
      `select from ${tablename} t where t::text ~ '${trial.secrets.join("|")}'`,
    );
    if (found.length > 0) trial.history.leaks.push(`the table ${tablename}`);
  }
}

async function readAll(clients, path, field, keep) {
  const all = [];
  for (let cursor = ""; cursor !== undefined; ) {
    const page = await clients.admin(`GET ${path}${cursor}`);
    all.push(...page[field].map(keep));
    cursor = page.next ? `&cursor=${page.next}` : undefined;
  }
  return all;
}

export async function readTrail(clients) {
  const [receipts, links] = await Promise.all([
    readAll(clients, "/calls?limit=5000", "calls", (receipt) => {
      const { invocationId, outcome, code, durationMs } = receipt;
      return { invocationId, call: receipt.arguments.key, outcome, code, timed: durationMs !== null };
    }),
    readAll(clients, "/audit/events?after=0", "events", digestLink),
  ]);
  return { receipts, links };
}
