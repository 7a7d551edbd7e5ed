import type { Hold } from "../../../core/policy/format.ts";
import type { Queryable } from "../database.ts";
import { recordSystemEvents } from "./system-events.ts";

/** Of the holds on one target, one has no end and the others end at infinity. Migration 3 says why. */
const IN_FORCE = "(ended_at is null or ended_at = 'infinity')";

/** The holds in force now, or at the past time `at`. */
export async function readHolds(db: Queryable, at: string | null = null): Promise<Hold[]> {
  const rows = await db.query<Omit<Hold, "id"> & { id: string | null }>(
    `select id::text, target, reason, by, at, until from (
       select id, target, reason, placed_by as by, at, ended_at,
         case when until_applied then 'applied' else 'restore' end as until from holds
       union all
       select null, target, reason, 'controller', at, ended_at, 'valid-commit' from commit_holds
     ) h
     where (${IN_FORCE} or ended_at > $1::timestamptz) and coalesce(at <= $1, true)
     order by target, h.id`,
    [at],
  );
  return rows.map(({ id, ...hold }) => (id === null ? hold : { id, ...hold }));
}

/** Keeps others from placing or ending a hold until the commit. Each write to `holds` takes the same lock. */
export async function lockHolds(tx: Queryable): Promise<void> {
  await tx.query("select from versions where name = 'holds' for update");
}

/**
 * Places holds that last until they are restored, or else until their proposal is applied. Repeating a hold that is
 * in force, by the same person and with the same reason, adds nothing. Returns the details for the admin event, which
 * name such targets if there are any.
 */
export async function insertHolds(
  tx: Queryable,
  targets: string[],
  reason: string,
  by: string,
  untilApplied = false,
): Promise<{ alreadyHeld?: string[] }> {
  await lockHolds(tx);
  const rows = await tx.query<{ target: string }>(
    `with held as (select * from holds where ${IN_FORCE} and target = any ($1::text[]))
     insert into holds (target, reason, placed_by, until_applied, ended_at)
     select target, $2, $3, $4, case when target in (select target from held) then 'infinity'::timestamptz end
     from unnest($1::text[]) as target
     where target not in (select target from held where reason = $2 and placed_by = $3 and until_applied = $4)
     returning target`,
    [targets, reason, by, untilApplied],
  );
  const placed = new Set(rows.map(({ target }) => target));
  return placed.size < targets.length ? { alreadyHeld: targets.filter((target) => !placed.has(target)) } : {};
}

/** Returns the target of each hold that was still in force. */
export async function endHolds(tx: Queryable, ids: string[]): Promise<{ target: string }[]> {
  return tx.query(
    `update holds set ended_at = clock_timestamp() where id = any ($1::bigint[]) and ${IN_FORCE} returning target`,
    [ids],
  );
}

/** A hold that a revision places or ends has a system event. One that a person places or ends has their admin event. */
function recordHoldEvents(
  tx: Queryable,
  type: "hold.placed" | "hold.ended",
  holds: { target: string }[],
  about: { reason: string; by: string | null },
): Promise<void> {
  return recordSystemEvents(
    tx,
    holds.map(({ target }) => ({ type, hold: { target, ...about } })),
  );
}

/** Holds what a commit that could not be applied takes away. The next successful apply ends these holds. */
export async function insertCommitHolds(tx: Queryable, targets: string[], reason: string): Promise<void> {
  const placed = await tx.query<{ target: string }>(
    "insert into commit_holds (target, reason) select unnest($1::text[]), $2 on conflict do nothing returning target",
    [targets, reason],
  );
  await recordHoldEvents(tx, "hold.placed", placed, { reason, by: "controller" });
}

export async function endCommitHolds(tx: Queryable): Promise<void> {
  const ended = await tx.query<{ target: string }>(
    "update commit_holds set ended_at = clock_timestamp() where ended_at is null returning target",
  );
  await recordHoldEvents(tx, "hold.ended", ended, { reason: "A valid revision was applied.", by: null });
}

/** Places a hold that ends when the proposed change is applied. Other holds on the target stay as they are. */
export function insertProposalHold(
  tx: Queryable,
  target: string,
  reason: string,
  by: string,
): ReturnType<typeof insertHolds> {
  return insertHolds(tx, [target], reason, by, true);
}

/**
 * Ends the proposals' holds on these targets. Any update of `holds`, even of no rows, makes new holds wait until
 * this transaction commits. So it checks first whether there is any to end, and should be the transaction's last
 * step.
 */
export async function endProposalHolds(tx: Queryable, targets: string[]): Promise<void> {
  const due = await tx.query<{ id: string }>(
    `select id::text from holds where until_applied and ${IN_FORCE} and target = any ($1::text[])`,
    [targets],
  );
  const ids = due.map(({ id }) => id);
  if (ids.length === 0) return;
  await lockHolds(tx);
  const ended = await endHolds(tx, ids);
  await recordHoldEvents(tx, "hold.ended", ended, { reason: "The proposed change was applied.", by: null });
}
