// Which access the recorded calls have used. A refused call is no use.
import type { Queryable } from "../database.ts";
import { IS_UNENDED } from "./runs.ts";

interface ToolUse {
  connector: string;
  tool: string;
}

const IS_INTENT = "c.kind = 'call' and c.outcome is null";

export interface CallerToolUse extends ToolUse {
  grant: string;
  subject: string;
  run: string | null;
}

/**
 * The tools for which each Grant is named in the receipt of a call since a time, and who called. Of the runs that no
 * Grant can tell apart, one stands for all.
 */
export async function readToolsUsedSince(db: Queryable, since: string): Promise<CallerToolUse[]> {
  return db.query(
    `select used.grant_name as grant, used.connector, used.tool, min(used.subject) as subject, min(used.run) as run
     from (
       select distinct grant_name, connector, tool, subject, run from events c where ${IS_INTENT} and at >= $1
     ) used
     left join runs r on r.id = used.run
     group by used.grant_name, used.connector, used.tool, coalesce(r.dispatcher, used.subject),
       r.project, r.repository, r.role, r.stage, r.groups, r.root = r.id`,
    [since],
  );
}

interface RunToolUse extends ToolUse {
  run: string;
  /** It was a run below this one that made the call. */
  isParent: boolean;
  /** The run goes on, and froze an older generation than the newest. */
  isBehind: boolean;
}

/**
 * The tools that runs have needed since a time, beyond what receipts name: for a run below them, or under an older
 * generation than `seq`. Of the runs that no Grant can tell apart, one stands for all.
 */
export async function readToolsOfRunsSince(db: Queryable, since: string, seq: number): Promise<RunToolUse[]> {
  return db.query(
    `select min(r.id) as run, used.connector, used.tool, r.id <> caller.id as "isParent", own.generation is not null as "isBehind"
     from (
       select distinct run, connector, tool from events c where ${IS_INTENT} and run is not null and at >= $1
     ) used
     join runs caller on caller.id = used.run
     join runs r on r.id = any (caller.lineage)
     cross join lateral (
       select case when ${IS_UNENDED} and r.generation < $2 then r.generation end as generation
     ) own
     where r.id <> caller.id or own.generation is not null
     group by r.project, r.repository, r.role, r.stage, r.dispatcher, r.groups, r.root = r.id, used.connector, used.tool,
       "isParent", own.generation`,
    [since, seq],
  );
}

/** When each of these subjects, or a run that it started, last called each tool. */
export async function readLastUses(
  db: Queryable,
  subjects: string[],
  until: string | null,
): Promise<(ToolUse & { subject: string; at: string })[]> {
  return db.query(
    `select subject, connector, tool, max(at) as at from (
       select subject, connector, tool, at from events c where ${IS_INTENT} and subject = any ($1::text[])
       union all
       select r.dispatcher, connector, tool, at from runs r join events c on c.run = r.id
       where ${IS_INTENT} and r.dispatcher = any ($1) and r.root <> r.id
     ) calls
     where $2::timestamptz is null or at <= $2 group by subject, connector, tool`,
    [subjects, until],
  );
}
