import type { Queryable } from "../database.ts";
import { runsUnder } from "./runs.ts";

export interface ReceiptFilter {
  invocationId?: string;
  outcome?: string;
  subject?: string;
  /** A run or a campaign. Calls of the runs below it match too. */
  run?: string;
  connector?: string;
  /** `TOOL` or `CONNECTOR.TOOL`. */
  tool?: string;
  /** The id of an API key. The runs that it started count too. */
  key?: string;
  grant?: string;
  since?: string;
  until?: string;
  /** Only calls older than the one with this `seq`. */
  before?: number;
  limit: number;
}

export interface StoredReceipt {
  seq: number;
  invocationId: string;
  at: string;
  subject: string;
  run: string | null;
  connector: string | null;
  tool: string;
  grant: string | null;
  outcome: "denied" | "pending" | "completed" | "failed" | "unresolved" | "resolved" | "abandoned";
  call: string;
  finishedAt: string | null;
  ending: string | null;
  decidedAt: string | null;
  decidedBy: string | null;
  decision: string | null;
}

const CURSOR_TIME = "(select at from events where seq = $6)";

/**
 * Newest first. The query is shaped for the planner. Each outcome has its own condition, so that the rare ones are
 * found by index. With a time range, rows are read in order of time, since a scan by `seq` would go through every
 * receipt outside the range. The subquery for resolutions has a `limit`, without which the planner reads a whole
 * index to find the few that exist.
 */
export async function readReceipts(db: Queryable, filter: ReceiptFilter): Promise<StoredReceipt[]> {
  const { invocationId, outcome, subject, connector, since, before, limit, run, tool, grant, until } = filter;
  const isTimed = (since ?? until) !== undefined;
  // A tool's own name may contain a dot, so `a.b` matches both the tool `a.b` and the tool `b` of the Connector
  // `a`.
  const [, ofConnector, ownName] = /^([^.]+)\.(.+)$/.exec(tool ?? "") ?? [];
  return db.query(
    `select c.seq, c.invocation as "invocationId", c.at, c.subject, c.run, c.connector, c.tool, c.grant_name as grant,
       coalesce(
         c.outcome, nullif(e.outcome, 'unresolved'), d.outcome,
         case when o.deadline > now() and e.outcome is null then 'pending' else 'unresolved' end
       ) as outcome,
       c.body as call, e.at as "finishedAt", e.body as ending,
       d.at as "decidedAt", d.subject as "decidedBy", d.body as decision
     from events c
     left join events e on e.invocation = c.invocation and e.kind = 'outcome'
     left join lateral (
       select * from events d where d.invocation = c.invocation and d.kind = 'resolution' limit 1
     ) d on true
     left join open_calls o on o.invocation = c.invocation
     where c.kind = 'call'
       and ($1::uuid is null or c.invocation = $1)
       and case
         when $2::text = 'denied' then c.outcome = 'denied'
         when $2 = 'pending' then o.deadline > now()
         when $2 = 'unresolved' then o.deadline <= now()
         when $2 in ('resolved', 'abandoned') then coalesce(e.outcome, 'unresolved') = 'unresolved'
           and c.invocation = any (array(select invocation from events where outcome = $2))
         else $2 is null or e.outcome = $2
       end
       and ($3::text is null or c.subject = $3)
       and ($4::text is null or c.connector = $4)
       and ($5::timestamptz is null or c.at >= $5)
       and case
         when $6::bigint is null then true
         when $12::boolean then c.at <= ${CURSOR_TIME} and (c.at < ${CURSOR_TIME} or c.seq < $6)
         else c.seq < $6
       end
       and ($8::text is null or c.run = any (array(${runsUnder("$8")})))
       and ($9::text is null or c.tool = $9 or (c.connector = $13 and c.tool = $14))
       and ($10::text is null or c.grant_name = $10)
       and ($11::timestamptz is null or c.at < $11)
       -- The first match is the receipt's own: arguments come later in the body.
       and ($15::text is null or substring(c.body from '"keyId":"?([^",]*)') = $15)
     order by case when $12 then c.at end desc, c.seq desc limit $7`,
    [
      invocationId,
      outcome,
      subject,
      connector,
      since,
      before,
      limit,
      run,
      tool,
      grant,
      until,
      isTimed,
      ofConnector,
      ownName,
      filter.key,
    ].map((value) => value ?? null),
  );
}

/**
 * Closes the unresolved call with this id, or all those of this run and of the runs below it. Returns their ids.
 */
export async function recordResolutions(
  tx: Queryable,
  which: { invocationId?: string | undefined; run?: string | undefined },
  { outcome, by, body }: { outcome: "resolved" | "abandoned"; by: string; body: string },
): Promise<string[]> {
  const rows = await tx.query<{ invocation: string }>(
    `with closed as (
       delete from open_calls
       where deadline <= now() and (invocation = $1 or run = any (array(${runsUnder("$2")})))
       returning invocation
     )
     insert into events (kind, invocation, outcome, subject, body)
     select 'resolution', invocation, $3, $4, $5 from closed returning invocation`,
    [which.invocationId ?? null, which.run ?? null, outcome, by, body],
  );
  return rows.map(({ invocation }) => invocation).sort();
}

/** The tools for which each Grant has allowed a call since a time. */
export async function readToolsUsedSince(
  db: Queryable,
  since: string,
): Promise<{ grant: string; connector: string; tool: string }[]> {
  return db.query(
    `select distinct grant_name as grant, connector, tool from events
     where kind = 'call' and outcome is null and at >= $1`,
    [since],
  );
}

export async function countUnresolved(db: Queryable): Promise<number> {
  const [row] = await db.query<{ count: number }>("select count(*) from open_calls where deadline <= now()");
  return row?.count ?? 0;
}
