import { Fault } from "../../core/fault.ts";
import type { Database } from "../../io/postgres/database.ts";
import { recordAct } from "../../io/postgres/tables/acts.ts";
import { readHead, swapHead } from "../../io/postgres/tables/head.ts";

/** `source` is nothing for `apply` and for a plain directory, which own nothing. */
export function mayWrite(owner: string | null, source: string | null): boolean {
  return owner === null || owner === source;
}

export function ownedBy(owner: string | null): Fault {
  return new Fault(
    "source_owned",
    `This database is reconciled from ${owner}.`,
    "Commit the change there. To replace that source, stop or suspend its controller and pass --take-over.",
  );
}

/** A controller's first step. Taking over happens only here, so two controllers never take turns. */
export async function claimDatabase(db: Database, source: string | null, takeOver: boolean): Promise<void> {
  for (let head = await readHead(db); !mayWrite(head.owner, source); head = await readHead(db)) {
    if (!takeOver) throw ownedBy(head.owner);
    await db.transaction(async (tx) => {
      if ((await swapHead(tx, head, { owner: source })) === undefined) return;
      await recordAct(tx, "controller", "take_over", { from: head.owner, to: source });
    });
  }
}
