import type { Hold } from "../../../core/policy/format.ts";
import type { Queryable } from "../database.ts";

/** The holds in force now, or at the past time `at`. */
export async function readHolds(db: Queryable, at: string | null = null): Promise<Hold[]> {
  return db.query(
    `select target, reason, by, at, until from (
       select target, reason, placed_by as by, at, ended_at,
         case when until_applied then 'applied' else 'restore' end as until from holds
       union all
       select target, reason, 'controller', at, ended_at, 'valid-commit' from commit_holds
     ) h
     where (ended_at is null or ended_at > $1::timestamptz) and coalesce(at <= $1, true)
     order by target, until`,
    [at],
  );
}

/**
 * Places holds that last until they are restored. A target that is already held keeps its first reason, but its
 * hold no longer ends when a proposal is applied.
 */
export async function insertHolds(
  tx: Queryable,
  targets: string[],
  reason: string,
  by: string,
): Promise<void> {
  await tx.query(
    `insert into holds (target, reason, placed_by) select unnest($1::text[]), $2, $3
     on conflict (target) where ended_at is null do update set until_applied = false`,
    [targets, reason, by],
  );
}

export async function endHold(tx: Queryable, target: string): Promise<void> {
  await tx.query("update holds set ended_at = now() where target = $1 and ended_at is null", [target]);
}

/** Holds what a commit that could not be applied takes away. The next successful apply ends these holds. */
export async function insertCommitHolds(tx: Queryable, targets: string[], reason: string): Promise<void> {
  await tx.query(
    "insert into commit_holds (target, reason) select unnest($1::text[]), $2 on conflict do nothing",
    [targets, reason],
  );
}

export async function endCommitHolds(tx: Queryable): Promise<void> {
  await tx.query("update commit_holds set ended_at = clock_timestamp() where ended_at is null");
}

/** Places a hold that ends when the proposed change is applied. An existing hold on the target stays as it is. */
export async function insertProposalHold(
  tx: Queryable,
  target: string,
  reason: string,
  by: string,
): Promise<void> {
  await tx.query(
    "insert into holds (target, reason, placed_by, until_applied) values ($1, $2, $3, true) on conflict do nothing",
    [target, reason, by],
  );
}

/**
 * Ends the proposals' holds on these targets. Any update of `holds`, even of no rows, makes new holds wait until
 * this transaction commits. So it checks first whether there is any to end, and should be the transaction's last
 * step.
 */
export async function endProposalHolds(tx: Queryable, targets: string[]): Promise<void> {
  const due = "until_applied and ended_at is null and target = any ($1::text[])";
  const found = await tx.query(`select target from holds where ${due}`, [targets]);
  if (found.length > 0)
    await tx.query(`update holds set ended_at = clock_timestamp() where ${due}`, [targets]);
}
