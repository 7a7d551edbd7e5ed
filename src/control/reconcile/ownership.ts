// A database is owned by at most one repository, and only that repository's controller may apply to it.

import { Fault } from "../../core/fault.ts";
import type { OperatorProfile } from "../../core/manifest/templates/template.ts";
import { asFault } from "../../core/status/problem.ts";
import type { Database } from "../../io/postgres/database.ts";
import { recordAdminEvent } from "../../io/postgres/tables/admin-events.ts";
import { type Head, readHead, swapHead } from "../../io/postgres/tables/head.ts";
import { readSyncReport } from "../../io/postgres/tables/sync.ts";
import { compileRevision } from "./compile-revision.ts";
import type { ConfigSource } from "./source.ts";

/**
 * Whether `source` may apply. It is null for `toolgrant apply` and for a plain directory, which never own a
 * database.
 */
export function mayWrite(owner: string | null, source: string | null): boolean {
  return owner === null || owner === source;
}

export function sourceOwnedFault(owner: string | null): Fault {
  return new Fault(
    "source_owned",
    `This database is reconciled from ${owner}.`,
    "Commit the change there. To replace that source, stop or suspend its controller and pass --take-over.",
  );
}

/**
 * Throws unless the source can be fetched and applied, so that a mistyped source cannot displace one that works.
 */
async function assertApplicable(
  db: Database,
  source: ConfigSource,
  head: Head,
  profile: OperatorProfile,
): Promise<void> {
  const fetched = await source.fetch(head, new AbortController().signal);
  if (fetched.kind === "refused") throw asFault(fetched.problem);
  const { part } = await compileRevision(db, head, await fetched.revision.read(), profile);
  if (part.kind === "applicable") return;
  throw new Fault(
    "invalid_revision",
    `${source.name} is not valid, so it has not taken over.`,
    "`toolgrant validate` shows the errors.",
  );
}

/**
 * Checks that this controller's source may apply, and takes the database over if asked to. It runs only when a
 * controller starts, so two controllers cannot keep taking the database from each other.
 */
export async function claimDatabase(
  db: Database,
  source: ConfigSource,
  profile: OperatorProfile,
  takeOver: boolean,
): Promise<void> {
  for (;;) {
    const head = await readHead(db);
    const leader = await readSyncReport(db);
    // A controller that watches a directory leaves the owner null, and gives up the lead only when another source
    // owns the database. So taking over from it must set the owner now, even though `mayWrite` passes.
    const displaces = takeOver && head.owner !== source.owner && leader.controllerAlive;
    if (mayWrite(head.owner, source.owner) && !displaces) return;
    if (!takeOver) throw sourceOwnedFault(head.owner);
    await assertApplicable(db, source, head, profile);
    await db.transaction(async (tx) => {
      if ((await swapHead(tx, head, { owner: source.owner })) === undefined) return;
      await recordAdminEvent(tx, "controller", "take_over", { from: head.owner, to: source.owner });
    });
  }
}

export function sourceContestedFault(other: string): Fault {
  return new Fault(
    "source_contested",
    `The controller that leads follows another source: ${other}.`,
    "Stop it, or start this one on a repository with --take-over.",
  );
}
