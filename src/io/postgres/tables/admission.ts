import type { Queryable } from "../database.ts";
import { CALL_PATH_TIMEOUT, onlyRow } from "./rows.ts";

export interface CallEvent {
  invocationId: string;
  subject: string;
  connector: string | null;
  tool: string;
  grant: string | null;
  /** Milliseconds until a pending call counts as unresolved. Nothing for a refusal. */
  lifetime: number | null;
  body: string;
}

export interface Application {
  /** The state that the call was decided on. */
  version: string;
  keyId: string | undefined;
  /** Left out, the version and the key are checked and nothing is written. */
  event?: CallEvent;
}

export type AdmissionVerdict = "admitted" | "stale" | "unauthorized";

export interface OutcomeEvent {
  invocationId: string;
  outcome: "completed" | "failed" | "unresolved";
  body: string;
}

export async function admitCalls(db: Queryable, batch: readonly Application[]): Promise<AdmissionVerdict[]> {
  const rows = await db.query<{ verdicts: AdmissionVerdict[] }>(
    "select admit($1, $2, $3, $4, $5, $6, $7, $8, $9) as verdicts",
    [
      batch.map(({ version }) => version),
      batch.map(({ keyId }) => keyId ?? null),
      batch.map(({ event }) => event?.invocationId ?? null),
      batch.map(({ event }) => event?.subject ?? null),
      batch.map(({ event }) => event?.connector ?? null),
      batch.map(({ event }) => event?.tool ?? null),
      batch.map(({ event }) => event?.grant ?? null),
      batch.map(({ event }) => event?.lifetime ?? null),
      batch.map(({ event }) => event?.body ?? null),
    ],
    CALL_PATH_TIMEOUT,
  );
  return onlyRow(rows, "events").verdicts;
}

/** An outcome with no intent, or for a call that has one already, is ignored. */
export async function settleCalls(db: Queryable, batch: readonly OutcomeEvent[]): Promise<void> {
  await db.query(
    "select settle($1, $2, $3)",
    [
      batch.map(({ invocationId }) => invocationId),
      batch.map(({ outcome }) => outcome),
      batch.map(({ body }) => body),
    ],
    CALL_PATH_TIMEOUT,
  );
}
