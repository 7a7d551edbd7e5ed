// Requests for the access of a Grant with `onRequest`.
import type { Queryable } from "../database.ts";
import type { ExpectedTime } from "./admission.ts";
import type { ApprovalFilter, StoredApproval } from "./approvals.ts";
import { CALL_PATH_TIMEOUT, onlyRow } from "./rows.ts";

export interface StoredAccessRequest extends StoredApproval {
  grant: string;
  /** An Issuer's qualified subject, or an API key. */
  owner: string;
  /** These two follow a Grant that narrows. */
  approvers: string[];
  duration: string;
  approvedBy: string | null;
  approvedAt: string | null;
}

/** When the request `a` ends, which is at the latest when its key does. */
const ENDS_AT =
  "least(a.expires_at, (select least(k.revoked_at, k.expires_at) from keys k where k.id = a.key_id))";

const STATE = `case
  when a.state in ('rejected', 'cancelled') or ${ENDS_AT} > now() then a.state
  when ${ENDS_AT} < a.expires_at then 'cancelled'
  else 'expired'
end`;

const IS_OPEN = `a.expires_at > now() and ${STATE} in ('pending', 'approved')`;

/** A request that ends with its key is not written to, so its row may still have the approver's reason. */
const REASON = `case
  when a.state <> 'cancelled' and ${STATE} = 'cancelled' then 'Its key was revoked, or has expired.' else reason
end`;

const COLUMNS = `id, seq, ${STATE} as state, subject, subject as dispatcher, null as run, key_id as "keyId", request,
  requested_at as "requestedAt", ${ENDS_AT} as "expiresAt", decided_by as "decidedBy", decided_at as "decidedAt",
  ${REASON} as reason, null as "invocationId", grant_name as "grant", owner, approvers, duration,
  approved_by as "approvedBy", approved_at as "approvedAt"`;

export type NewAccessRequest = Pick<
  StoredAccessRequest,
  "id" | "grant" | "owner" | "subject" | "keyId" | "request" | "approvers" | "duration"
> & {
  /** `duration` in milliseconds. */
  lifetime: number;
  /** How long it waits for a decision. */
  waits: number;
  /** When its Grant expires, in epoch milliseconds, or Infinity. Neither the wait nor the access goes on past that. */
  grantExpiresAt: number;
};

export async function insertAccessRequest(
  tx: Queryable,
  wanted: NewAccessRequest,
): Promise<StoredAccessRequest> {
  const { id, grant, owner, subject, keyId, request, approvers, duration, lifetime, waits } = wanted;
  const rows = await tx.query<StoredAccessRequest>(
    `insert into access_requests as a (
       id, grant_name, owner, subject, key_id, request, approvers, duration, lifetime, expires_at
     ) values (
       $1, $2, $3, $4, $5, $6, $7::text[], $8, $9::float8 * interval '1 ms',
       least(now() + $10::float8 * interval '1 ms', to_timestamp($11::float8 / 1000))
     ) returning ${COLUMNS}`,
    [id, grant, owner, subject, keyId, request, approvers, duration, lifetime, waits, wanted.grantExpiresAt],
  );
  return onlyRow(rows, "access_requests");
}

export async function countRequestsOfLastDay(db: Queryable, owner: string): Promise<number> {
  const rows = await db.query<{ count: number }>(
    "select count(*) from access_requests where owner = $1 and requested_at > now() - interval '1 day'",
    [owner],
  );
  return onlyRow(rows, "access_requests").count;
}

/** One owner's pending and approved requests. The one that ends last comes first. */
export function readOwnOpenRequests(db: Queryable, owner: string): Promise<StoredAccessRequest[]> {
  return db.query(
    `select ${COLUMNS} from access_requests a where owner = $1 and ${IS_OPEN} order by a.expires_at desc`,
    [owner],
  );
}

/** Everybody's requests that have not ended, or only with their key. */
export function readOpenRequests(
  db: Queryable,
): Promise<Pick<StoredAccessRequest, "id" | "grant" | "subject">[]> {
  return db.query(
    `select id, grant_name as "grant", subject from access_requests
     where expires_at > now() and state in ('pending', 'approved')`,
  );
}

/** Newest first. With `principals`, only the requests that one of them may approve, or that are `owner`'s. */
export function readAccessRequests(
  db: Queryable,
  { id, state, principals, owner, before, limit }: ApprovalFilter & { owner: string | undefined },
): Promise<StoredAccessRequest[]> {
  return db.query(
    `select ${COLUMNS} from access_requests a
     where ($1::text is null or id = $1) and ($2::text is null or ${STATE} = $2)
       and ($2 is null or $2 not in ('pending', 'approved') or a.expires_at > now())
       and ($3::text[] is null or approvers && $3 or owner = $4) and ($5::bigint is null or seq < $5)
     order by seq desc limit $6`,
    [id, state, principals, owner, before, limit].map((value) => value ?? null),
  );
}

/** Reads a request and locks it until the commit, so that it cannot be decided or cancelled meanwhile. */
export async function lockAccessRequest(tx: Queryable, id: string): Promise<StoredAccessRequest | undefined> {
  const sql = `select ${COLUMNS} from access_requests a where id = $1 for update`;
  return (await tx.query<StoredAccessRequest>(sql, [id]))[0];
}

/**
 * Starts the request's time, which a clock that has stepped ahead does not lengthen. It starts at a whole millisecond, so
 * that a question about the time that is shown finds it.
 */
export async function approveAccessRequest(
  tx: Queryable,
  id: string,
  { by, reason }: { by: string; reason: string | null },
  grantExpiresAt: number,
  expected: ExpectedTime | undefined,
): Promise<StoredAccessRequest> {
  const rows = await tx.query<StoredAccessRequest>(
    `update access_requests a set state = 'approved', approved_by = $2, decided_by = $2, reason = $3,
       approved_at = start, decided_at = start,
       expires_at = least(least(start, steady_time($4)) + lifetime, to_timestamp($5::float8 / 1000))
     from date_trunc('milliseconds', clock_timestamp()) as start
     where id = $1 returning ${COLUMNS}`,
    [id, by, reason, expected?.time ?? null, grantExpiresAt],
  );
  return onlyRow(rows, "access_requests");
}

export async function rejectAccessRequest(
  tx: Queryable,
  id: string,
  { by, reason }: { by: string; reason: string | null },
): Promise<StoredAccessRequest> {
  const rows = await tx.query<StoredAccessRequest>(
    `update access_requests a set state = 'rejected', decided_by = $2, reason = $3, decided_at = clock_timestamp(),
       expires_at = least(expires_at, clock_timestamp())
     where id = $1 returning ${COLUMNS}`,
    [id, by, reason],
  );
  return onlyRow(rows, "access_requests");
}

/** Ends requests for good, each with an admin event. A hold on their Grant does that by a trigger. */
export async function cancelAccessRequests(tx: Queryable, ids: string[], why: string): Promise<void> {
  await tx.query("select cancel_access_requests($1::text[], $2)", [ids, why]);
}

/** Gives open requests their Grant's approvers, and shortens those that are longer than it now allows. */
export async function narrowAccessRequests(
  tx: Queryable,
  ids: string[],
  terms: Pick<NewAccessRequest, "approvers" | "duration" | "lifetime" | "grantExpiresAt">,
): Promise<void> {
  await tx.query(
    `update access_requests set approvers = $2::text[], lifetime = least(lifetime, longest),
       duration = case when lifetime > longest then $3 else duration end,
       expires_at = least(expires_at, greatest(least(approved_at + longest, grant_end), clock_timestamp()))
     from (select $4::float8 * interval '1 ms' as longest, to_timestamp($5::float8 / 1000) as grant_end) l
     where id = any ($1::text[]) and state in ('pending', 'approved')`,
    [ids, terms.approvers, terms.duration, terms.lifetime, terms.grantExpiresAt],
  );
}

export interface ApprovedRequest {
  id: string;
  grant: string;
  approvedBy: string;
  expiresAt: string;
}

export interface RequestHolder {
  owner: string;
  /** For a run, the id of its root. Only what was approved before that started counts. */
  root: string | undefined;
}

/** For each holder, in order, its approved requests: of several for one Grant, the one that ends last. */
export async function readApprovedRequests(
  db: Queryable,
  holders: readonly RequestHolder[],
): Promise<ApprovedRequest[][]> {
  const rows = await db.query<ApprovedRequest & { item: number }>(
    {
      name: "approved_requests",
      sql: `select distinct on (h.item, a.grant_name)
          h.item, a.id, a.grant_name as "grant", a.approved_by as "approvedBy", a.expires_at as "expiresAt"
        from unnest($1::text[], $2::text[]) with ordinality as h (owner, root, item)
        join access_requests a on a.owner = h.owner and a.expires_at > now() and a.state = 'approved'
        where h.root is null or a.approved_at <= (select r.started_at from runs r where r.id = h.root)
        order by h.item, a.grant_name, a.expires_at desc`,
    },
    [holders.map(({ owner }) => owner), holders.map(({ root }) => root ?? null)],
    CALL_PATH_TIMEOUT,
  );
  const found = holders.map((): ApprovedRequest[] => []);
  for (const { item, ...request } of rows) found[item - 1]?.push(request);
  return found;
}

/** The requests that gave access at some time from `since` to `until`, oldest first. A null time is now. */
export function readApprovedDuring(
  db: Queryable,
  { since, until, subject }: { since: string | null; until: string | null; subject: string | undefined },
): Promise<(StoredAccessRequest & { approvedBy: string; approvedAt: string })[]> {
  return db.query(
    `select ${COLUMNS} from access_requests a
     where a.expires_at > coalesce($1::timestamptz, now())
       and date_trunc('milliseconds', ${ENDS_AT}) > coalesce($1, now())
       and approved_at <= coalesce($2::timestamptz, 'infinity') and ($3::text is null or subject = $3)
       and ($1 is not null or a.state = 'approved')
     order by seq`,
    [since, until, subject ?? null],
  );
}
