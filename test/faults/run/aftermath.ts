// Once the faults have stopped: see that everything works again by itself, and read what the database kept.
import { runSql } from "../../support/postgres-server.ts";
import { digestLink } from "../check.ts";
import { untilApplied } from "./changes.ts";
import { CONNECTORS } from "./config.ts";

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
      const { invocationId, outcome, code } = receipt;
      return { invocationId, call: receipt.arguments.key, outcome, code };
    }),
    readAll(clients, "/audit/events?after=0", "events", digestLink),
  ]);
  return { receipts, links };
}
