import type { Queryable } from "../database.ts";
import { CALL_PATH_TIMEOUT, onlyRow } from "./rows.ts";

export interface CallEventRow {
  invocationId: string;
  subject: string;
  connector: string | null;
  tool: string;
  grant: string | null;
  /** It is in the body too. */
  argumentDigest: string | null;
  /** Milliseconds until a pending call counts as unresolved. Nothing for a refusal. */
  lifetime: number | null;
  /** JSON, on one line. */
  body: string;
}

/** What the SQL function `pass_guards` checks and spends for an intent. The names are its own. */
export interface CallGuard {
  locks: string[];
  /** The run and those above it, root first, and how many calls each may make. */
  lineage?: string[] | undefined;
  budgets?: (number | null)[] | undefined;
  /** Whether it blocks its run if it ends unresolved. */
  blocks?: boolean | undefined;
  twin?: string | undefined;
  rates?: string[] | undefined;
  rate_calls?: number[] | undefined;
  rate_windows?: number[] | undefined;
  approval?: string | undefined;
}

export interface AdmissionRequest {
  /** The state that the call was decided on. */
  version: string;
  keyId: string | undefined;
  runId: string | undefined;
  /** Left out, the version, the key and the run are checked and nothing is written. */
  event?: CallEventRow | undefined;
  guard?: CallGuard | undefined;
}

export type GuardVerdict =
  "twin_open" | "run_blocked" | "budget_exhausted" | "rate_limited" | "approval_required";

/** Only `admitted` writes anything. */
export type AdmissionVerdict = "admitted" | "stale" | "unauthorized" | GuardVerdict;

export interface OutcomeEvent {
  invocationId: string;
  outcome: "completed" | "failed" | "unresolved";
  body: string;
}

/**
 * One round trip and one commit for all of them. An outcome with no intent, or for a call that has one already,
 * is ignored. Bodies go as lines, since escaping JSON for an array costs more than the rest.
 */
export async function writeJournal(
  db: Queryable,
  requests: readonly AdmissionRequest[],
  outcomes: readonly OutcomeEvent[],
): Promise<AdmissionVerdict[]> {
  const guards = requests.flatMap(({ guard }, index) => (guard ? [{ item: index + 1, ...guard }] : []));
  const rows = await db.query<{ verdicts: AdmissionVerdict[] }>(
    "select settle($1, $2, $3), admit($4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) as verdicts",
    [
      outcomes.map(({ invocationId }) => invocationId),
      outcomes.map(({ outcome }) => outcome),
      outcomes.map(({ body }) => body).join("\n"),
      requests.map(({ version }) => version),
      requests.map(({ keyId }) => keyId ?? null),
      requests.map(({ runId }) => runId ?? null),
      requests.map(({ event }) => event?.invocationId ?? null),
      requests.map(({ event }) => event?.subject ?? null),
      requests.map(({ event }) => event?.connector ?? null),
      requests.map(({ event }) => event?.tool ?? null),
      requests.map(({ event }) => event?.grant ?? null),
      requests.map(({ event }) => event?.lifetime ?? null),
      requests.map(({ event }) => event?.body ?? "").join("\n"),
      guards.length === 0 ? null : JSON.stringify(guards),
    ],
    CALL_PATH_TIMEOUT,
  );
  return onlyRow(rows, "events").verdicts;
}

/**
 * For each caller, whether its API key and its run, where it has them, are still valid. It writes nothing. These are
 * the conditions under which the SQL function `admit` does not answer `unauthorized`, and must stay the same.
 */
export async function areKeysAndRunsLive(
  db: Queryable,
  callers: readonly Pick<AdmissionRequest, "keyId" | "runId">[],
): Promise<boolean[]> {
  const rows = await db.query<{ live: boolean }>(
    `select (c.key_id is null or (
         select k.revoked_at is null and k.expires_at > now() from keys k where k.id = c.key_id
       ) is true) and (c.run is null or (
         select r.finished_at is null and r.expires_at > now() from runs r where r.id = c.run
       ) is true) as live
     from unnest($1::text[], $2::text[]) with ordinality as c (key_id, run, item)
     order by c.item`,
    [callers.map(({ keyId }) => keyId ?? null), callers.map(({ runId }) => runId ?? null)],
    CALL_PATH_TIMEOUT,
  );
  return rows.map(({ live }) => live);
}

export async function forgetRateUses(db: Queryable): Promise<void> {
  // Rows that admission has locked wait for the next time, so the two cannot deadlock.
  await db.query(
    `delete from rate_uses where (rate, n) in (
       select rate, n from rate_uses where until < now() for update skip locked
     )`,
  );
}
