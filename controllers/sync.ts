import type { ConfigSource } from "../src/control/reconcile/source.ts";
import { createSync, type SyncResult } from "../src/control/reconcile/sync.ts";
import { codeOf } from "../src/core/fault.ts";
import type { OperatorProfile } from "../src/core/manifest/templates/template.ts";
import type { Log } from "../src/io/log.ts";
import type { Metrics } from "../src/io/metrics.ts";
import type { Database } from "../src/io/postgres/database.ts";
import type { Loop } from "./loop.ts";

interface SyncDeps {
  db: Database;
  source: ConfigSource;
  profile: OperatorProfile;
  log: Log;
  metrics: Metrics;
  /** Is given what the pass did, or the error that ended it. */
  afterPass(outcome: SyncResult | Error): void;
}

/** Fetches the source, and applies its revision if that is new and valid. */
export function syncLoop({ db, source, profile, log, metrics, afterPass }: SyncDeps): Loop<"sync"> {
  const sync = createSync(db, source, profile);
  let lastRefusal: string | undefined;
  return {
    name: "sync",
    async pass(signal) {
      const synced = await sync(signal).catch((error) => {
        metrics.syncFailures.inc({ reason: codeOf(error) ?? "unexpected" });
        afterPass(error);
        throw error;
      });
      afterPass(synced);
      if (synced.kind === "applied") {
        const { id: generation, created, updated, deleted } = synced.generation ?? {};
        log.info({ revision: synced.revision, generation, created, updated, deleted }, "Applied a revision.");
        for (const problem of synced.unapplied) log.warn({ problem }, "Left out part of a revision.");
      }
      const problem = "problem" in synced ? synced.problem : undefined;
      if (problem && problem.message !== lastRefusal) {
        metrics.syncFailures.inc({ reason: problem.code });
        log.error({ problem }, "Refused a revision.");
      }
      lastRefusal = problem?.message;
    },
  };
}
