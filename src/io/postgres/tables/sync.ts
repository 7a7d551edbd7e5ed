import type { Problem, Unapplied } from "../../../core/status/format.ts";
import type { Queryable } from "../database.ts";
import { IS_IN_FORCE } from "./leases.ts";
import { fromJsonColumn, onlyRow, toJsonColumn } from "./rows.ts";

/** What the controller reports about its sync passes. It is for display: no decision on access depends on it. */
interface SyncReport {
  /** How many syncs have been requested. Request number N is done once `served` has reached N. */
  requested: number;
  served: number;
  source: string | null;
  /** When the source was last read without a problem. */
  fetchedAt: string | null;
  problem: Problem | null;
  /** The commit that was not trusted, if that is the problem. */
  problemRevision: string | null;
  /** Warnings about the applied revision. */
  notices: string[];
  unapplied: Unapplied[];
  /** One sentence for each Review that has drifted from its server. */
  proposals: string[];
  controllerAlive: boolean;
}

type Serialised = "problem" | "notices" | "unapplied" | "proposals";
type SyncRow = Omit<SyncReport, Serialised> & Record<Serialised, string | null>;

export async function readSyncReport(db: Queryable): Promise<SyncReport> {
  const rows = await db.query<SyncRow>(
    `select requested, served, source, fetched_at as "fetchedAt", problem, notices, unapplied, proposals,
       problem_revision as "problemRevision",
       exists (select from leases l where name = 'sync' and ${IS_IN_FORCE}) as "controllerAlive"
     from sync`,
  );
  const row = onlyRow(rows, "sync");
  return {
    ...row,
    problem: fromJsonColumn(row.problem),
    notices: fromJsonColumn(row.notices) ?? [],
    unapplied: fromJsonColumn(row.unapplied) ?? [],
    proposals: fromJsonColumn(row.proposals) ?? [],
  };
}

export async function requestSync(db: Queryable): Promise<number> {
  const rows = await db.query<{ requested: number }>(
    "update sync set requested = requested + 1 returning requested",
  );
  return onlyRow(rows, "sync").requested;
}

export async function reportSource(db: Queryable, source: string): Promise<void> {
  await db.query(
    `update sync set source = $1, fetched_at = null, problem = null, problem_revision = null, proposals = null,
       unapplied = null
     where source is distinct from $1`,
    [source],
  );
}

export interface SyncPass {
  served: number;
  fetched: boolean;
  problem?: Problem;
  revision?: string;
  /** If these are left out, the stored ones are kept. */
  notices?: string[];
  unapplied?: Unapplied[];
}

export async function reportSyncPass(db: Queryable, pass: SyncPass): Promise<void> {
  const { served, fetched, problem, notices, unapplied, revision = null } = pass;
  await db.query(
    `update sync set served = greatest(served, $1), fetched_at = case when $2 then now() else fetched_at end,
       problem = $3, notices = coalesce($4, notices), problem_revision = $5, unapplied = coalesce($6, unapplied)`,
    [served, fetched, toJsonColumn(problem), toJsonColumn(notices), revision, toJsonColumn(unapplied)],
  );
}

export async function reportProposals(db: Queryable, notices: string[]): Promise<void> {
  await db.query("update sync set proposals = $1 where proposals is distinct from $1", [
    toJsonColumn(notices),
  ]);
}
