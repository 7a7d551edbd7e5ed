// The table `head` has one row, which says what is applied. Whoever applies compares and swaps its version.

import type { Problem, Suspension } from "../../../core/status/format.ts";
import type { Queryable } from "../database.ts";
import { CALL_PATH_TIMEOUT, fromJsonColumn, onlyRow, toJsonColumn } from "./rows.ts";

/** The fields of the head that a sync or an apply may set. */
export interface HeadFields {
  /** The repository that owns the database, if one does. */
  owner: string | null;
  appliedRevision: string | null;
  attemptedRevision: string | null;
  /** Why the attempted revision is not the applied one. */
  refusal: Problem | null;
  trustedSource: string | null;
  /** The newest commit that passed the signature and rewind checks, valid or not. */
  trustedRevision: string | null;
  acceptedRewind: string | null;
}

export interface Head extends HeadFields {
  version: string;
  /** The `seq` of the live generation; 0 before the first apply. */
  seq: number;
  suspension: Suspension | null;
}

type HeadRow = Omit<Head, "refusal" | "suspension"> & { refusal: string | null; suspension: string | null };

export async function readHead(db: Queryable): Promise<Head> {
  const row = await db.query<HeadRow>(
    `select version, (select coalesce(max(seq), 0) from generations) as seq, owner,
       applied_revision as "appliedRevision",
       attempted_revision as "attemptedRevision", refusal, trusted_source as "trustedSource",
       trusted_revision as "trustedRevision", accepted_rewind as "acceptedRewind", suspension
     from head`,
  );
  const head = onlyRow(row, "head");
  return { ...head, refusal: fromJsonColumn(head.refusal), suspension: fromJsonColumn(head.suspension) };
}

/** Keeps out applies until the commit. */
export async function lockHead(tx: Queryable): Promise<void> {
  await tx.query("select from head for update");
}

/**
 * Compare and swap. Returns the new version, or undefined if the head is no longer `expected`. The row stays locked
 * until the commit.
 */
export async function swapHead(
  tx: Queryable,
  expected: Head,
  fields: Partial<HeadFields>,
): Promise<string | undefined> {
  const next = { ...expected, ...fields };
  const [row] = await tx.query<{ version: string }>(
    `update head set version = gen_random_uuid(), owner = $2, applied_revision = $3, attempted_revision = $4,
       refusal = $5, trusted_source = $6, trusted_revision = $7, accepted_rewind = $8
     where version = $1 returning version`,
    [
      expected.version,
      next.owner,
      next.appliedRevision,
      next.attemptedRevision,
      toJsonColumn(next.refusal),
      next.trustedSource,
      next.trustedRevision,
      next.acceptedRewind,
    ],
  );
  return row?.version;
}

/** Also changes the head's version, so that a sync which began before a suspension cannot commit after it. */
export async function setSuspension(tx: Queryable, suspension: Suspension | null): Promise<void> {
  await tx.query("update head set version = gen_random_uuid(), suspension = $1", [toJsonColumn(suspension)]);
}

export async function setAcceptedRewind(tx: Queryable, revision: string): Promise<void> {
  await tx.query("update head set version = gen_random_uuid(), accepted_rewind = $1", [revision]);
}

export async function readStateVersion(db: Queryable): Promise<string> {
  return (await readStateVersionAndTime(db)).version;
}

/** With the time on the database's clock, in epoch milliseconds. */
export async function readStateVersionAndTime(db: Queryable): Promise<{ version: string; time: number }> {
  const sql = "select version, date_part('epoch', clock_timestamp()) * 1000 as time from state_version";
  return onlyRow(await db.query({ name: "state_version", sql }, [], CALL_PATH_TIMEOUT), "head");
}
