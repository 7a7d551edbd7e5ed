import type { Queryable } from "../database.ts";

export interface ReceiptFilter {
  invocationId?: string;
  outcome?: string;
  subject?: string;
  connector?: string;
  since?: string;
  /** Only calls older than the one with this `seq`. */
  before?: number;
  limit: number;
}

export interface StoredReceipt {
  seq: number;
  invocationId: string;
  at: string;
  subject: string;
  connector: string | null;
  tool: string;
  grant: string | null;
  outcome: "denied" | "pending" | "completed" | "failed" | "unresolved";
  call: string;
  finishedAt: string | null;
  ending: string | null;
}

/** Newest first. Each outcome has its own condition, so that the rare ones are found by index. */
export async function readReceipts(db: Queryable, filter: ReceiptFilter): Promise<StoredReceipt[]> {
  return db.query(
    `select c.seq, c.invocation as "invocationId", c.at, c.subject, c.connector, c.tool, c.grant_name as grant,
       coalesce(c.outcome, e.outcome, case when o.deadline > now() then 'pending' else 'unresolved' end) as outcome,
       c.body as call, e.at as "finishedAt", e.body as ending
     from events c
     left join events e on e.invocation = c.invocation and e.kind = 'outcome'
     left join open_calls o on o.invocation = c.invocation
     where c.kind = 'call'
       and ($1::uuid is null or c.invocation = $1)
       and case $2::text
         when 'denied' then c.outcome = 'denied'
         when 'pending' then o.deadline > now() and e.outcome is null
         when 'unresolved' then o.invocation is not null and (o.deadline <= now() or e.outcome = 'unresolved')
         else $2 is null or e.outcome = $2
       end
       and ($3::text is null or c.subject = $3)
       and ($4::text is null or c.connector = $4)
       and ($5::timestamptz is null or c.at >= $5)
       and ($6::bigint is null or c.seq < $6)
     order by c.seq desc limit $7`,
    [
      filter.invocationId ?? null,
      filter.outcome ?? null,
      filter.subject ?? null,
      filter.connector ?? null,
      filter.since ?? null,
      filter.before ?? null,
      filter.limit,
    ],
  );
}

/** The tools that each Grant has let through since then. */
export async function usedSince(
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
  const [row] = await db.query<{ count: number }>(
    `select count(*) from open_calls o where deadline <= now()
       or exists (select from events e where e.invocation = o.invocation and e.kind = 'outcome')`,
  );
  return row?.count ?? 0;
}
