import { Fault, isStoreFault } from "../../core/fault.ts";
import type { OperatorProfile } from "../../core/manifest/templates/template.ts";
import type { Problem, Unapplied } from "../../core/status/format.ts";
import { asProblem } from "../../core/status/problem.ts";
import type { Database } from "../../io/postgres/database.ts";
import type { Generation } from "../../io/postgres/tables/generations.ts";
import { readHead } from "../../io/postgres/tables/head.ts";
import { readSyncReport, reportSyncPass } from "../../io/postgres/tables/sync.ts";
import { monitorStall, monitorUnapplied } from "./monitor.ts";
import { mayWrite } from "./ownership.ts";
import { reconcileRevision } from "./revision.ts";
import type { ConfigSource } from "./source.ts";

export type SyncResult =
  | { kind: "unchanged" | "idle" }
  | {
      kind: "applied";
      revision: string;
      generation: Generation | undefined;
      warnings: string[];
      unapplied: Unapplied[];
    }
  | { kind: "refused"; problem: Problem }
  /** The revision failed the signature or rewind check, so its manifests were not read. */
  | { kind: "untrusted"; revision: string; problem: Problem };

/**
 * Returns the function that makes one sync pass. If the source cannot be read, that function records the Fault and
 * throws it.
 */
export function createSync(
  db: Database,
  source: ConfigSource,
  profile: OperatorProfile,
): (signal: AbortSignal) => Promise<SyncResult> {
  let settled: string | undefined;

  async function attempt(signal: AbortSignal): Promise<SyncResult> {
    // The head is read before the fetch. If this process stalls and another applies a newer revision meanwhile, the
    // compare-and-swap fails, so an old revision never replaces a newer one.
    const head = await readHead(db);
    if (head.suspension || !mayWrite(head.owner, source.owner)) return { kind: "idle" };
    const fetched = await source.fetch(head, signal);
    if (fetched.kind === "refused") return { ...fetched, kind: "untrusted" };
    const { id } = fetched.revision;
    if (settled === `${head.version} ${id}`) return { kind: "unchanged" };

    const result = await reconcileRevision(db, head, source, fetched.revision, profile);
    if (result.kind === "moved") return attempt(signal);
    settled = `${result.version} ${id}`;
    return result.kind === "applied" ? { ...result, revision: id } : result;
  }

  return async (signal) => {
    const served = (await readSyncReport(db)).requested;
    const synced = await attempt(signal).catch(async (error) => {
      if (error instanceof Fault && !isStoreFault(error) && !signal.aborted) {
        await reportSyncPass(db, { served, fetched: false, problem: asProblem(error) });
        await monitorStall(db);
      }
      throw error;
    });
    await reportSyncPass(db, {
      served,
      fetched: synced.kind !== "idle" && synced.kind !== "untrusted",
      ...(synced.kind === "untrusted" && { problem: synced.problem, revision: synced.revision }),
      ...(synced.kind === "applied" && { notices: synced.warnings, unapplied: synced.unapplied }),
    }).catch((error) => {
      // A pass that finds nothing changed reports nothing, so `status` would never hear what was left out.
      settled = undefined;
      throw error;
    });
    if (synced.kind !== "idle") await monitorStall(db);
    if (synced.kind === "applied" || synced.kind === "unchanged") await monitorUnapplied(db);
    return synced;
  };
}
