// Hourly counts of calls by outcome, for charts. Counting during a call would make all brokers contend for one row,
// so the controller counts afterwards.
import type { Queryable } from "../database.ts";

const BATCH_SIZE = 100_000;

/** Each finished call has exactly one event that matches: its refusal, or its outcome. */
const COUNTS_BY_OUTCOME = `
  select date_bin('1 hour', at, 'epoch') as hour, outcome, count(*) as calls from events
  where kind in ('call', 'outcome') and outcome is not null`;

/**
 * Adds one batch of events to the counts, and returns whether there was one. It stops at the head of the audit
 * chain: an event is sealed only once no event with a lower `seq` can still commit, so none is skipped.
 */
export async function countMoreCalls(db: Queryable): Promise<boolean> {
  const moved = await db.query(
    `with span as (
       select c.seq as after, (
         select max(seq) from (
           select seq from events where seq > c.seq and seq <= (select head_seq from chain)
           order by seq limit ${BATCH_SIZE}
         ) batch
       ) as through
       from counted c
     ), moved as (
       update counted set seq = through from span where seq = after and through is not null
       returning after, through
     ), added as (
       insert into call_counts (hour, outcome, calls)
       ${COUNTS_BY_OUTCOME} and seq > (select after from moved) and seq <= (select through from moved) group by 1, 2
       on conflict (hour, outcome) do update set calls = call_counts.calls + excluded.calls
     )
     select through from moved`,
  );
  return moved.length > 0;
}

interface HourOfCalls {
  at: string;
  completed: number;
  denied: number;
  failed: number;
  unresolved: number;
}

/**
 * The counts of the last hours, oldest first and ending with the present hour. Events that the controller has not
 * counted yet are included.
 */
export async function readCallCounts(db: Queryable, hours: number): Promise<HourOfCalls[]> {
  const sums = ["completed", "denied", "failed", "unresolved"].map(
    (outcome) => `coalesce(sum(calls) filter (where outcome = '${outcome}'), 0) as ${outcome}`,
  );
  return db.query(
    `select hour as at, ${sums.join(", ")}
     from (
       select date_bin('1 hour', now(), 'epoch') - ago * interval '1 hour' as hour
       from generate_series(0, $1::integer - 1) ago
     ) hours
     left join (
       select hour, outcome, calls from call_counts
       union all ${COUNTS_BY_OUTCOME} and seq > (select seq from counted) group by 1, 2
     ) counts using (hour)
     group by hour order by hour`,
    [hours],
  );
}
