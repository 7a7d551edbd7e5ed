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
  /** JSON, on one line. */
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

/**
 * One round trip and one commit for all of them. An outcome with no intent, or for a call that has one already,
 * is ignored. Bodies go as lines, since escaping JSON for an array costs more than the rest.
 */
export async function writeJournal(
  db: Queryable,
  applications: readonly Application[],
  outcomes: readonly OutcomeEvent[],
): Promise<AdmissionVerdict[]> {
  const rows = await db.query<{ verdicts: AdmissionVerdict[] }>(
    "select settle($1, $2, $3), admit($4, $5, $6, $7, $8, $9, $10, $11, $12) as verdicts",
    [
      outcomes.map(({ invocationId }) => invocationId),
      outcomes.map(({ outcome }) => outcome),
      outcomes.map(({ body }) => body).join("\n"),
      applications.map(({ version }) => version),
      applications.map(({ keyId }) => keyId ?? null),
      applications.map(({ event }) => event?.invocationId ?? null),
      applications.map(({ event }) => event?.subject ?? null),
      applications.map(({ event }) => event?.connector ?? null),
      applications.map(({ event }) => event?.tool ?? null),
      applications.map(({ event }) => event?.grant ?? null),
      applications.map(({ event }) => event?.lifetime ?? null),
      applications.map(({ event }) => event?.body ?? "").join("\n"),
    ],
    CALL_PATH_TIMEOUT,
  );
  return onlyRow(rows, "events").verdicts;
}
