import type { ToolName } from "../../../core/policy/tool-names.ts";
import type { Queryable, SqlParameter } from "../database.ts";
import { inClaimedRepository, runsUnder } from "./runs.ts";

export interface CallFilter {
  invocationId?: string;
  /** The calls of its child runs match too, although each has a subject of its own. */
  subject?: string;
  /** A run or a campaign. Calls of the runs below it match too. */
  run?: string;
  connector?: string;
  /** A tool of this name matches in any Connector, and so does `qualifiedTool`. */
  tool?: string;
  qualifiedTool?: ToolName | undefined;
  /** The id of an API key or a sign-in. The runs that it started count too. */
  key?: string;
  grant?: string;
  since?: string | undefined;
  until?: string;
}

export interface ReceiptFilter extends CallFilter {
  outcome?: string;
  /** Makes the outcome `unresolved` match the calls that need no decision too. */
  lostReads?: boolean;
  /** Only calls by a token with this repository claim, or by a run in that repository. */
  repository?: string | undefined;
  /** Leaves out the calls of runs that somebody else with the same subject started. */
  qualifiedSubject?: string | undefined;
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
  /** Whether an operator must decide the call if it is unresolved. */
  needsDecision: boolean;
  call: string;
  finishedAt: string | null;
  ending: string | null;
  decidedAt: string | null;
  decidedBy: string | null;
  decision: string | null;
}

/**
 * The open call `o` is a write, or blocks its run, so an operator must decide it once it is unresolved. Any other is a
 * read that can simply be made again.
 */
export const NEEDS_DECISION = "(o.blocks is not false or o.twin is not null)";

/** The two ways in which the call `c` can match a filter's subject. No call matches both. */
const BY_SUBJECT = "($2::text is null or c.subject = $2)";
const BY_CHILD_RUN = "c.run in (select id from runs where dispatcher = $2 and root <> id)";

/** The call `c` matches the rest of a `CallFilter`, whose `filterParameters` must be the query's first. */
const MATCHES = `c.kind = 'call'
  and ($1::uuid is null or c.invocation = $1)
  and ($3::text is null or c.run = any (array(${runsUnder("$3")})))
  and ($4::text is null or c.connector = $4)
  and ($5::text is null or c.tool = $5 or (c.connector = $6 and c.tool = $7))
  and ($8::text is null or key_of_call(c.key_id, c.body) = $8)
  and ($9::text is null or c.grant_name = $9)
  and ($10::timestamptz is null or c.at >= $10)
  and ($11::timestamptz is null or c.at < $11)`;

function filterParameters(filter: CallFilter): SqlParameter[] {
  const { invocationId, subject, run, connector, tool, qualifiedTool, key, grant, since, until } = filter;
  const { connector: ofConnector, tool: ownName } = qualifiedTool ?? {};
  return [invocationId, subject, run, connector, tool, ofConnector, ownName, key, grant, since, until].map(
    (value) => value ?? null,
  );
}

/**
 * The call `c` matches a filter's `repository` and `qualifiedSubject`. A body is matched as text, because PostgreSQL's JSON
 * functions reject some strings that arguments can have. `repositoryClaim` is its first key.
 */
const BY_TOKEN = `($17::text is null and $18::text is null or case
  when c.run is null then $17 is null
    or starts_with(lower(c.body), lower('{"repositoryClaim":' || to_json($17) || ','))
  else (select ${inClaimedRepository("$17")} and coalesce(r.qualified_subject = $18, true) from runs r where r.id = c.run)
end)`;

const CURSOR_TIME = "(select at from events where seq = $14)";

/**
 * The query is shaped for the planner. Each outcome has its own condition, so that the rare ones are
 * found by index. With a time range, rows are read in order of time, since a scan by `seq` would go through every
 * receipt outside the range. The subquery for resolutions has a `limit`, without which the planner reads a whole
 * index to find the few that exist.
 */
const selectReceipts = (
  byCaller: string,
): string => `select c.seq, c.invocation as "invocationId", c.at, c.subject, c.run, c.connector, c.tool, c.grant_name as grant,
    coalesce(
      c.outcome, nullif(e.outcome, 'unresolved'), d.outcome,
      case when o.deadline > now() and e.outcome is null then 'pending' else 'unresolved' end
    ) as outcome,
    ${NEEDS_DECISION} as "needsDecision",
    c.body as call, e.at as "finishedAt", e.body as ending,
    d.at as "decidedAt", d.subject as "decidedBy", d.body as decision
  from events c
  left join events e on e.invocation = c.invocation and e.kind = 'outcome'
  left join lateral (
    select * from events d where d.invocation = c.invocation and d.kind = 'resolution' limit 1
  ) d on true
  left join open_calls o on o.invocation = c.invocation
  where ${MATCHES} and ${byCaller} and ${BY_TOKEN}
    and case
      when $12::text = 'denied' then c.outcome = 'denied'
      when $12 = 'pending' then o.deadline > now()
      when $12 = 'unresolved' then o.deadline <= now() and ($13::boolean or ${NEEDS_DECISION})
      when $12 in ('resolved', 'abandoned') then coalesce(e.outcome, 'unresolved') = 'unresolved'
        and c.invocation = any (array(select invocation from events where outcome = $12))
      else $12 is null or e.outcome = $12
    end
    and case
      when $14::bigint is null then true
      when $15::boolean then c.at <= ${CURSOR_TIME} and (c.at < ${CURSOR_TIME} or c.seq < $14)
      else c.seq < $14
    end
  order by case when $15 then c.at end desc, c.seq desc limit $16`;

/** A subject's own calls and its children's are found apart, because no one plan is fast for both. */
const READ_RECEIPTS = `select * from ((${selectReceipts(BY_SUBJECT)}) union all (${selectReceipts(BY_CHILD_RUN)})) calls
  order by case when $15 then at end desc, seq desc limit $16`;

/** Newest first. */
export async function readReceipts(db: Queryable, filter: ReceiptFilter): Promise<StoredReceipt[]> {
  const {
    outcome = null,
    lostReads = false,
    before = null,
    limit,
    repository = null,
    qualifiedSubject = null,
  } = filter;
  const isTimed = (filter.since ?? filter.until) !== undefined;
  return db.query(READ_RECEIPTS, [
    ...filterParameters(filter),
    outcome,
    lostReads,
    before,
    isTimed,
    limit,
    repository,
    qualifiedSubject,
  ]);
}

/** When the Issuer got its URL and `subjectClaim`, if it had others before. The subjects of earlier calls were other people. */
export async function readSubjectsSince(db: Queryable, name: string): Promise<string | undefined> {
  const [row] = await db.query<{ at: string }>(
    `select g.at from (
       select seq, naming, lag(naming) over (order by seq) as before from objects,
         lateral (select array[rtrim(body::json #>> '{spec,url}', '/'), body::json #>> '{spec,subjectClaim}']) n (naming)
       where kind = 'Issuer' and name = $1
     ) o join generations g using (seq)
     where o.naming <> o.before order by seq desc limit 1`,
    [name],
  );
  return row?.at;
}

/**
 * Closes the unresolved calls that match and need a decision, and returns their ids. A call that is named by its id or
 * its run is closed even if it needs none.
 */
export async function recordResolutions(
  tx: Queryable,
  filter: CallFilter,
  { outcome, by, body }: { outcome: "resolved" | "abandoned"; by: string; body: string },
): Promise<string[]> {
  const rows = await tx.query<{ invocation: string }>(
    `with closed as (
       delete from open_calls o using events c
       where c.invocation = o.invocation and ${MATCHES} and (${BY_SUBJECT} or ${BY_CHILD_RUN}) and o.deadline <= now()
         and ($1 is not null or $3 is not null or ${NEEDS_DECISION})
       returning o.invocation
     )
     insert into events (kind, invocation, outcome, subject, body)
     select 'resolution', invocation, $12, $13, $14 from closed returning invocation`,
    [...filterParameters(filter), outcome, by, body],
  );
  return rows.map(({ invocation }) => invocation).sort();
}

/**
 * Adds an `overdue` event for each open call that is past its deadline and has no other event than its intent. With
 * `within`, only for deadlines in the last so many milliseconds. It locks no open call, since a broker that found its
 * call locked would leave it open.
 */
export async function recordOverdueCalls(db: Queryable, within: number | null): Promise<void> {
  await db.query(
    `insert into events (kind, invocation, outcome, body)
     select 'overdue', o.invocation, 'unresolved', case when ${NEEDS_DECISION} then '{}' else '{"lostRead":true}' end
     from open_calls o
     where o.deadline <= now() and ($1::float8 is null or o.deadline > now() - $1 * interval '1 millisecond')
       and (select true from events e where e.invocation = o.invocation and e.kind <> 'call' limit 1) is null
     order by o.deadline, o.invocation
     on conflict do nothing`,
    [within],
  );
}

/** The calls that wait for an operator's decision. */
export async function countUnresolved(db: Queryable): Promise<number> {
  const [row] = await db.query<{ count: number }>(
    `select count(*) from open_calls o where deadline <= now() and ${NEEDS_DECISION}`,
  );
  return row?.count ?? 0;
}
