import type { Observation } from "../../../core/catalog/observation.ts";
import type { Problem } from "../../../core/status/format.ts";
import type { Queryable } from "../database.ts";
import { fromJsonColumn, onlyRow, toJsonColumn } from "./rows.ts";

/** The discovery record of one endpoint: its last catalog, and how the last attempt went. */
export interface DiscoveryRecord {
  connector: string;
  endpointDigest: string;
  /** Changes whenever `observation` does. */
  version: string;
  observation: Observation | null;
  /**
   * The discovery request (a digest) of the last successful discovery. `checkedAt` is when that discovery began.
   */
  answered: string | null;
  checkedAt: string | null;
  /** The number of that discovery. See `beginDiscovery`. */
  recorded: number;
  /** The request and the time of the last attempt, successful or not. */
  attempted: string | null;
  attemptedAt: string;
  /** Failed attempts since the last successful discovery. */
  failures: number;
  problem: Problem | null;
}

type DiscoveryRow = Omit<DiscoveryRecord, "observation" | "problem"> & {
  body: string | null;
  problem: string | null;
};

/**
 * Reads all discovery records, or only that of `endpointDigest`. Catalogs are large, so one whose version is in `known`
 * is reused and not read again.
 */
export async function readDiscoveryRecords(
  db: Queryable,
  known: Iterable<DiscoveryRecord>,
  endpointDigest: string | null = null,
): Promise<DiscoveryRecord[]> {
  const cached = new Map([...known].map(({ version, observation }) => [version, observation]));
  const rows = await db.query<DiscoveryRow>(
    `select connector, endpoint as "endpointDigest", version,
       case when version <> all ($1::uuid[]) then body end as body, answered,
       checked_at as "checkedAt", recorded, attempted, attempted_at as "attemptedAt", failures, problem
     from observations where $2::text is null or endpoint = $2`,
    [[...cached.keys()], endpointDigest],
  );
  return rows.map(({ body, problem, ...row }) => ({
    ...row,
    observation: cached.get(row.version) ?? fromJsonColumn(body),
    problem: fromJsonColumn(problem),
  }));
}

export interface DiscoveryAttempt {
  connector: string;
  endpointDigest: string;
  request: string;
  number: number;
  startedAt: string;
}

/**
 * Numbers a discovery that is about to begin, and creates the endpoint's record if there is none. Results are ordered
 * by these numbers and not by time, because the clock can step.
 */
export async function beginDiscovery(
  db: Queryable,
  about: Omit<DiscoveryAttempt, "number" | "startedAt">,
): Promise<DiscoveryAttempt> {
  const rows = await db.query<Pick<DiscoveryAttempt, "number" | "startedAt">>(
    `insert into observations as o (connector, endpoint, attempted_at, begun) values ($1, $2, now(), 1)
     on conflict (connector, endpoint) do update set begun = greatest(o.begun, o.recorded) + 1
     returning begun as number, clock_timestamp() as "startedAt"`,
    [about.connector, about.endpointDigest],
  );
  return { ...about, ...onlyRow(rows, "observations") };
}

/** Records a successful discovery. If `changed` is undefined, the stored observation is kept. */
export async function saveDiscovery(
  tx: Queryable,
  attempt: DiscoveryAttempt,
  changed: Observation | undefined,
): Promise<void> {
  const { connector, endpointDigest, request, startedAt, number } = attempt;
  await tx.query(
    `insert into observations as o (connector, endpoint, answered, attempted, checked_at, attempted_at, body, recorded)
     values ($1, $2, $3, $3, $4, $4, $5, $6)
     on conflict (connector, endpoint) do update set
       answered = $3, attempted = $3, checked_at = $4, attempted_at = $4, recorded = $6, failures = 0, problem = null,
       body = coalesce($5, o.body), version = case when $5 is null then o.version else excluded.version end`,
    [connector, endpointDigest, request, startedAt, toJsonColumn(changed), number],
  );
}

/** Records a failed discovery, unless one that began later has succeeded. */
export async function saveDiscoveryFailure(
  db: Queryable,
  attempt: DiscoveryAttempt,
  problem: Problem,
): Promise<void> {
  await db.query(
    `insert into observations as o (connector, endpoint, attempted, attempted_at, failures, problem)
     values ($1, $2, $3, now(), 1, $5)
     on conflict (connector, endpoint) do update set
       attempted = $3, attempted_at = now(), failures = o.failures + 1, problem = $5
     where o.recorded <= $4`,
    [attempt.connector, attempt.endpointDigest, attempt.request, attempt.number, JSON.stringify(problem)],
  );
}

/** Makes a discovery of the Connector due at once, and makes calls wait for it. */
export async function requestDiscovery(tx: Queryable, connector: string): Promise<void> {
  await tx.query("update observations set answered = null, attempted = null where connector = $1", [
    connector,
  ]);
}

/**
 * Deletes the records of endpoints that are not in use, a day after their last attempt. Without that delay, this
 * could delete the record of an endpoint that an apply has just added. A time over a day ahead counts as old too.
 */
export async function deleteUnusedDiscoveryRecords(db: Queryable, inUse: string[]): Promise<void> {
  await db.query(
    `delete from observations where endpoint <> all ($1::text[])
       and attempted_at not between now() - interval '1 day' and now() + interval '1 day'`,
    [inUse],
  );
}
