// The queries for pruning the audit trail, and the runs, approvals and groups that go with it.

import type { Queryable } from "../database.ts";
import { NEEDS_DECISION } from "./receipts.ts";
import { onlyRow } from "./rows.ts";

/**
 * Events are not quite in order of time, so a search by time reads every event before the one that it finds. That
 * can take long.
 */
const SEARCH_TIMEOUT = 10 * 60_000;
const EVENT_BATCH_SIZE = 10_000;
const RUN_BATCH_SIZE = 1_000;

export async function firstEventSince(db: Queryable, time: string): Promise<number | undefined> {
  const [row] = await db.query<{ seq: number }>(
    "select seq from events where at >= $1 order by seq limit 1",
    [time],
    SEARCH_TIMEOUT,
  );
  return row?.seq;
}

/** The oldest call that is pending, or waits for a decision. */
export async function oldestOpenCall(
  db: Queryable,
): Promise<{ seq: number; invocationId: string } | undefined> {
  const [row] = await db.query<{ seq: number; invocationId: string }>(
    `with open as materialized (
       select e.seq, e.invocation as "invocationId"
       from open_calls o join events e on e.invocation = o.invocation and e.kind = 'call'
       where o.deadline > now() or ${NEEDS_DECISION}
     )
     select * from open order by seq limit 1`,
  );
  return row;
}

/**
 * The oldest event with `from <= seq < end` that a Sink still needs, and that Sink. A record of a call's end is made from
 * its intent too, which may lie behind the cursor. The search reads only this range, however far a Sink lags.
 */
export async function oldestUndelivered(
  db: Queryable,
  { from, end }: { from: number; end: number },
): Promise<{ seq: number; sink: string } | undefined> {
  const [row] = await db.query<{ seq: number; sink: string }>(
    `select name as sink, coalesce((
       select c.seq from events c
       where c.seq >= $1 and c.seq < least($2, cursor + 1) and c.kind = 'call'
         and (select true from events e where e.invocation = c.invocation and e.seq > cursor limit 1)
       order by c.seq limit 1
     ), greatest($1, cursor + 1)) as seq
     from (select name, cursor from sinks order by cursor limit 1) slowest`,
    [from, end],
    SEARCH_TIMEOUT,
  );
  return row && row.seq < end ? row : undefined;
}

/** The admin events of all prunes. The body of each names the link up to which it was to prune. */
export async function readPruneTargets(db: Queryable): Promise<{ seq: number; body: string }[]> {
  return db.query(
    `select seq, body from events where kind = 'act' and starts_with(body, '{"action":"audit_prune"')`,
  );
}

/**
 * Moves the checkpoint one batch towards `through`, and deletes the events and seals up to it. Returns undefined if
 * it is already there. Each batch leaves a valid chain, so a prune may be interrupted. `after` is where the last
 * batch ended: without it, the planner would count the rows that are already gone, and scan both tables each time.
 */
export async function pruneBatch(
  tx: Queryable,
  after: number,
  through: number,
): Promise<{ seq: number; count: number } | undefined> {
  await tx.query("select from chain for update");
  const [moved] = await tx.query<{ seq: number }>(
    `update chain set checkpoint_seq = last.seq, checkpoint_hash = encode(last.hash, 'hex')
     from (
       select * from (
         select seq, hash from seals where seq > (select checkpoint_seq from chain) and seq <= $1
         order by seq limit $2
       ) batch order by seq desc limit 1
     ) last
     returning checkpoint_seq as seq`,
    [through, EVENT_BATCH_SIZE],
  );
  if (moved === undefined) return undefined;
  const [removed] = await tx.query<{ count: number }>(
    `with unsealed as (delete from seals where seq > $1 and seq <= $2),
       removed as (delete from events where seq > $1 and seq <= $2 returning kind, invocation),
       lost_reads as (delete from open_calls where invocation in (select invocation from removed where kind = 'call'))
     select count(*) from removed`,
    [after, moved.seq],
  );
  return { seq: moved.seq, count: removed?.count ?? 0 };
}

const TRAIL_START = "(select at from events order by seq limit 1)";

/**
 * Deletes one batch of the runs that ended before the oldest remaining event, and returns how many. A root run is
 * deleted with its children, and a campaign after its runs. A run stays while a receipt names it, since replay and
 * `calls list --run` need it.
 */
export async function deleteOldRuns(db: Queryable): Promise<number> {
  const rows = await db.query<{ count: number }>(
    `with removed as (
       delete from runs where root = any (array(
         select t.id from runs t
         where t.id = t.root and least(t.finished_at, t.expires_at) < ${TRAIL_START}
           and not exists (select from runs r join events e on e.run = r.id where r.root = t.id)
           and not exists (select from runs r where r.campaign = t.id)
         limit $1
       )) returning 1
     )
     select count(*) from removed`,
    [RUN_BATCH_SIZE],
    SEARCH_TIMEOUT,
  );
  return onlyRow(rows, "runs").count;
}

/** Approvals hold a call's full arguments, or a person's reason, so they must not outlast the pruned receipts. */
export async function deletePrunedApprovals(db: Queryable): Promise<void> {
  for (const table of ["approvals", "access_requests"])
    await db.query(`delete from ${table} where expires_at < ${TRAIL_START}`, [], SEARCH_TIMEOUT);
}

/** Forgets the groups that were last seen before the oldest remaining event. */
export async function deletePrunedSeenGroups(db: Queryable): Promise<void> {
  await db.query(`delete from seen_groups where last_seen < ${TRAIL_START}`, [], SEARCH_TIMEOUT);
}

/** The time of the oldest remaining event, if the trail has ever been pruned. */
export async function readPrunedUntil(db: Queryable): Promise<string | undefined> {
  const [row] = await db.query<{ at: string }>(
    `select ${TRAIL_START} as at from chain where checkpoint_seq > 0`,
  );
  return row?.at;
}
