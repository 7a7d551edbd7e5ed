// Faults of the database, which every call depends on.
import { setTimeout as pause } from "node:timers/promises";
import { runSql } from "../../support/postgres-server.ts";

/** Longer than the broker waits for a query on the way of a call. */
const STALL = 5_500;
const READ_ONLY = 2_000;

const stopDatabase = (signal) => async (stage) => {
  const hit = stage.relay.connections();
  await stage.postgres.halt(signal);
  await stage.postgres.restart();
  return hit;
};

/** Hits the calls that it refuses. */
async function refuseWrites({ postgres, trial: { history } }) {
  async function setReadOnly(value) {
    await runSql(postgres.url, `alter system set default_transaction_read_only = ${value}`);
    await runSql(postgres.url, "select pg_reload_conf()");
  }
  await setReadOnly("on");
  const earlier = history.calls.length;
  await pause(READ_ONLY);
  await setReadOnly("off");
  return history.calls.slice(earlier).filter(({ code }) => code === "store_unavailable").length;
}

export const OUTAGES = {
  "PostgreSQL restarts": stopDatabase("SIGINT"),
  "PostgreSQL stops immediately": stopDatabase("SIGQUIT"),
  "PostgreSQL is read-only": refuseWrites,
  "database connections cut": ({ relay }) => relay.cut(),
  "database connections stall": ({ relay }) => relay.stall(STALL),
};
