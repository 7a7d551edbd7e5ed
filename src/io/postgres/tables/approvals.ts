import type { Queryable } from "../database.ts";
import { CALL_PATH_TIMEOUT, lockName, onlyRow } from "./rows.ts";
import { inClaimedRepository } from "./runs.ts";

type ApprovalState = "pending" | "approved" | "rejected" | "spent" | "expired" | "cancelled";

export interface StoredApproval {
  id: string;
  seq: number;
  state: ApprovalState;
  subject: string;
  dispatcher: string;
  run: string | null;
  keyId: string | null;
  /** JSON: the call, and who may approve it. */
  request: string;
  requestedAt: string;
  expiresAt: string;
  decidedBy: string | null;
  decidedAt: string | null;
  reason: string | null;
  invocationId: string | null;
}

/**
 * When the key or the run that asked ends. A run ends no later than its parent, and has its dispatcher's key. That key
 * is looked up through the run, because earlier releases did not store it with the request.
 */
const CALLER_ENDS_AT = `coalesce(
  (select least(r.finished_at, r.expires_at, k.revoked_at) from runs r left join key_lifetimes k on k.id = r.key_id
   where r.id = approvals.run),
  (select least(k.revoked_at, k.expires_at) from key_lifetimes k where k.id = approvals.key_id),
  'infinity'
)`;

const STATE = `case
  when spent_by is not null then 'spent'
  when not approved then 'rejected'
  when expires_at <= now() and expires_at <= ${CALLER_ENDS_AT} then 'expired'
  when ${CALLER_ENDS_AT} <= now() then 'cancelled'
  when approved then 'approved'
  else 'pending'
end`;

const COLUMNS = `id, seq, ${STATE} as state, subject, dispatcher, run, key_id as "keyId", request,
  requested_at as "requestedAt", expires_at as "expiresAt", decided_by as "decidedBy", decided_at as "decidedAt",
  reason, spent_by as "invocationId"`;

export type NewApproval = Pick<
  StoredApproval,
  "id" | "subject" | "dispatcher" | "run" | "keyId" | "request"
> & {
  /**
   * A digest of the caller, the tool, the arguments and who may approve. An approval is valid only for a call with
   * the same one.
   */
  binding: string;
  approvers: string[];
  lifetime: number;
  /**
   * How many of the dispatcher's requests may be pending at once. Those that the dispatcher rejected itself count
   * too, until they expire. Cancelled ones count only against a limit ten times as high, which bounds what is stored.
   */
  maxWaiting: number;
};

/**
 * Returns the unspent request with this binding, and creates one if there is none. Returns undefined if the
 * dispatcher has too many waiting.
 */
export async function findOrRequestApproval(
  tx: Queryable,
  { id, binding, subject, dispatcher, run, keyId, request, approvers, lifetime, maxWaiting }: NewApproval,
): Promise<Pick<StoredApproval, "id" | "state"> | undefined> {
  await lockName(tx, `approvals ${dispatcher}`);
  const [found] = await tx.query<Pick<StoredApproval, "id" | "state">>(
    `with standing as (
       select id, ${STATE} as state from approvals where binding = $2 and spent_by is null and expires_at > now()
     ), made as (
       insert into approvals (id, binding, subject, dispatcher, run, request, approvers, key_id, expires_at)
       select $1, $2, $3, $4, $5, $6, $9::text[], $10, now() + $7::float8 * interval '1 millisecond'
       where not exists (select from standing) and (
         select count(*) filter (where ${CALLER_ENDS_AT} > now()) < $8 and count(*) < 10 * $8 from approvals
         where dispatcher = $4 and approved is not true and expires_at > now() and coalesce(decided_by, $4) = $4
       )
       returning id, 'pending' as state
     )
     select * from standing union all select * from made`,
    [id, binding, subject, dispatcher, run, request, lifetime, maxWaiting, approvers, keyId],
    CALL_PATH_TIMEOUT,
  );
  return found;
}

/** Puts a new request on the audit trail. `approval_of` in migration 3 finds it by its `id`. */
export async function recordApprovalRequest(
  tx: Queryable,
  requested: { id: string; subject: string; connector: string; tool: string; grant: string },
): Promise<void> {
  const { subject, connector, tool, grant } = requested;
  await tx.query(
    "insert into events (kind, subject, connector, tool, grant_name, body) values ('approval', $1, $2, $3, $4, $5)",
    [subject, connector, tool, grant, JSON.stringify(requested)],
    CALL_PATH_TIMEOUT,
  );
}

/** Reads an approval and locks it until the commit, so that it cannot be spent or decided meanwhile. */
export async function lockApproval(tx: Queryable, id: string): Promise<StoredApproval | undefined> {
  return (
    await tx.query<StoredApproval>(`select ${COLUMNS} from approvals where id = $1 for update`, [id])
  )[0];
}

export interface ApprovalFilter {
  id?: string;
  state?: ApprovalState;
  principals?: string[];
  before?: number;
  limit: number;
}

/**
 * Newest first. With `principals`, only the requests that one of them may approve, or that `subject` or its runs
 * made.
 */
export async function readApprovals(
  db: Queryable,
  filter: ApprovalFilter & { subject: string; repository?: string },
): Promise<StoredApproval[]> {
  return db.query(
    `select ${COLUMNS} from approvals
     where ($1::text is null or ${STATE} = $1) and ($2::bigint is null or seq < $2)
       and ($7::text is null or id = $7) and ($1 is null or $1 not in ('pending', 'approved') or expires_at > now())
       and ($3::text[] is null or approvers && $3 or (dispatcher = $4 and (
         run is null or exists (select from runs r where r.id = approvals.run and ${inClaimedRepository("$6")})
       )))
     order by seq desc limit $5`,
    [
      filter.state ?? null,
      filter.before ?? null,
      filter.principals ?? null,
      filter.subject,
      filter.limit,
      filter.repository ?? null,
      filter.id ?? null,
    ],
  );
}

export async function markDecided(
  tx: Queryable,
  id: string,
  decision: { approved: boolean; by: string; reason: string | null; lifetime: number },
): Promise<StoredApproval> {
  const rows = await tx.query<StoredApproval>(
    `update approvals set approved = $2, decided_by = $3, reason = $4, decided_at = now(),
       expires_at = now() + $5::float8 * interval '1 millisecond'
     where id = $1 returning ${COLUMNS}`,
    [id, decision.approved, decision.by, decision.reason, decision.lifetime],
  );
  return onlyRow(rows, "approvals");
}

/**
 * Requests hold a call's full arguments, so they are deleted a week after they expire. The audit trail keeps each
 * decision and each use. A request for access that was approved stays, for questions about the past.
 */
export async function deleteExpiredApprovals(db: Queryable): Promise<void> {
  await db.query("delete from approvals where expires_at < now() - interval '7 days'");
  await db.query(
    "delete from access_requests where expires_at < now() - interval '7 days' and approved_at is null",
  );
}
