// Each Sink's place in the audit trail, and how its deliveries have gone.
import type { Problem } from "../../../core/status/format.ts";
import type { Queryable } from "../database.ts";
import { fromJsonColumn, toJsonColumn } from "./rows.ts";

export interface SinkPosition {
  /** The Sink is done with the events up to this `seq`. */
  cursor: number;
  /** The id of the last record that it is done with, since the next event may have several. */
  lastRecord: string | null;
}

export interface SinkProgress extends SinkPosition {
  name: string;
  delivered: number;
  deliveredAt: string | null;
  skipped: number;
  /** Attempts that have failed, or records that were skipped, since the last delivery. */
  failures: number;
  problem: Problem | null;
  retryAt: string | null;
  /** Sealed events wait for it, and it is not backing off. */
  isDue: boolean;
  lagEvents: number;
  lagSeconds: number;
}

/** A failure that lies in the future was saved before the clock stepped back, so its retry is due. */
export async function readSinkProgress(db: Queryable, name?: string): Promise<SinkProgress[]> {
  const rows = await db.query<Omit<SinkProgress, "problem"> & { problem: string | null }>(
    `select name, cursor, last_record as "lastRecord", delivered, delivered_at as "deliveredAt", skipped, failures,
       problem, retry_at as "retryAt",
       cursor < (select head_seq from chain)
         and (now() between failed_at and retry_at) is not true as "isDue",
       greatest((select max(seq) from events) - cursor, 0) as "lagEvents",
       greatest(round(extract(epoch from now() - (select at from events where seq > cursor order by seq limit 1))), 0)
         as "lagSeconds"
     from sinks where $1::text is null or name = $1 order by name`,
    [name ?? null],
  );
  return rows.map((row) => ({ ...row, problem: fromJsonColumn(row.problem) }));
}

/** Leaves a row for exactly these Sinks. A new one starts after the newest event. */
export async function keepSinks(tx: Queryable, names: string[]): Promise<void> {
  await tx.query(
    `with deleted as (delete from sinks where name <> all ($1::text[]))
     insert into sinks (name, cursor) select unnest($1::text[]), coalesce((select max(seq) from events), 0)
     on conflict do nothing`,
    [names],
  );
}

/** Ends the backoff of these Sinks, since what made them fail may have been mended. */
export async function retrySinksNow(db: Queryable, names: string[]): Promise<void> {
  await db.query(
    "update sinks set retry_at = null, failures = 0, problem = null where name = any ($1::text[])",
    [names],
  );
}

export interface RecordCounts {
  delivered?: number;
  skipped?: number;
}

/** Returns false, and changes nothing, if the Sink is no longer at `from`: another controller has taken over. */
export async function advanceSink(
  db: Queryable,
  name: string,
  from: SinkPosition,
  to: SinkPosition,
  { delivered = 0, skipped = 0 }: RecordCounts,
): Promise<boolean> {
  const rows = await db.query(
    `update sinks set cursor = $4, last_record = $5, delivered = delivered + $6, skipped = skipped + $7,
       delivered_at = case when $6 > 0 then now() else delivered_at end,
       failures = case when $6 > 0 then 0 else failures + $7 end,
       problem = case when $6 > 0 then null else problem end,
       retry_at = null
     where name = $1 and cursor = $2 and last_record is not distinct from $3 returning name`,
    [name, from.cursor, from.lastRecord, to.cursor, to.lastRecord, delivered, skipped],
  );
  return rows.length > 0;
}

export async function saveSinkFailure(
  db: Queryable,
  name: string,
  problem: Problem,
  retryIn: number,
): Promise<void> {
  await db.query(
    `update sinks set failures = failures + 1, problem = $2, failed_at = now(),
       retry_at = now() + $3 * interval '1 millisecond'
     where name = $1`,
    [name, toJsonColumn(problem), retryIn],
  );
}
