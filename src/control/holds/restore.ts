import { Fault } from "../../core/fault.ts";
import type { Hold } from "../../core/policy/format.ts";
import { quoted } from "../../core/text/escape.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { endHolds, lockHolds, readHolds } from "../../io/postgres/tables/holds.ts";

interface RestoreRequest {
  target: string;
  by: string;
  /** The id of the hold to end. */
  hold?: string | undefined;
  all?: boolean | undefined;
}

interface Restored {
  restored: Hold;
  ended: Hold[];
  /** Those that remain, on any target. */
  holds: Hold[];
}

const NOT_HELD_HINT = "It may have been restored already. Look at the holds in force.";

/** Each hold has its own reason, so only a request for all of them ends more than one. */
function chooseHolds(placed: Hold[], { target, by, hold, all }: RestoreRequest): Hold[] {
  if (hold !== undefined) return placed.filter(({ id }) => id === hold);
  if (all || placed.length <= 1) return placed;
  const own = placed.filter((one) => one.by === by);
  if (own.length === 1) return own;
  const listed = placed.map((one) => `${one.id} by ${quoted(one.by)} for ${quoted(one.reason)}`);
  throw new Fault(
    "several_holds",
    `${quoted(target)} has ${placed.length} holds, and none was ended: ${listed.join("; ")}.`,
    "Name the one to end with --hold ID, or end them all with --all.",
  );
}

function nothingToEnd(holds: Hold[], { target, hold }: RestoreRequest): Fault {
  if (hold !== undefined)
    return new Fault("not_found", `${quoted(target)} has no hold ${quoted(hold)} in force.`, NOT_HELD_HINT);
  const targets = holds.map((one) => one.target);
  if (!targets.includes(target))
    return new Fault(
      "not_found",
      `${quoted(target)} is not held.${didYouMean(target, targets)}`,
      NOT_HELD_HINT,
    );
  return new Fault(
    "held_by_commit",
    `${quoted(target)} is held because a commit that could not be applied takes it away.`,
    "Fix or revert that commit: the next valid one ends the hold.",
  );
}

/** Ends the hold that is named, or else the target's only one, or else the only one that this person placed on it. */
export async function restoreTarget(tx: Queryable, request: RestoreRequest): Promise<Restored> {
  await lockHolds(tx);
  const holds = await readHolds(tx);
  const placed = holds.filter(({ target, until }) => target === request.target && until !== "valid-commit");
  const ended = chooseHolds(placed, request);
  const [restored] = ended;
  if (restored === undefined) throw nothingToEnd(holds, request);
  await endHolds(
    tx,
    ended.flatMap(({ id }) => id ?? []),
  );
  return { restored, ended, holds: holds.filter((hold) => !ended.includes(hold)) };
}
