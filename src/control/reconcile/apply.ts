import { Fault } from "../../core/fault.ts";
import type { ManifestRecord } from "../../core/manifest/manifest.ts";
import { formatCount, formatNumber } from "../../core/text/format.ts";
import { recordAdminEvent } from "../../io/postgres/tables/admin-events.ts";
import { type Generation, generationsBySeq } from "../../io/postgres/tables/generations.ts";
import { readHead } from "../../io/postgres/tables/head.ts";
import { deleteStrayObjects } from "../../io/postgres/tables/objects.ts";
import type { Control } from "../control.ts";
import { mayWrite, sourceOwnedFault } from "./ownership.ts";
import { writeObjects } from "./write.ts";

export interface ApplyRequest {
  objects: readonly ManifestRecord[];
  by: string;
  revision: string | null;
  /**
   * The generation that the plan was made against; the apply fails if another is live by now. If left out, there is
   * no such check.
   */
  plannedOn?: string | null;
  allowPrune: boolean;
  takeOver: boolean;
}

export function pruneGuardFault(removed: number, of: number): Fault {
  return new Fault(
    "prune_guard",
    `This would remove ${formatNumber(removed)} of ${formatCount(of, "object")}.`,
    "If that is intended, pass --allow-prune.",
  );
}

export function stalePlanFault(): Fault {
  return new Fault("plan_stale", "Live state has changed since this plan was made.", "Make a new plan.");
}

/** Applies objects for `toolgrant apply`. Returns the new generation, or undefined if no object changed. */
export async function applyManually({ db }: Control, request: ApplyRequest): Promise<Generation | undefined> {
  const { objects, by, revision, plannedOn } = request;
  for (;;) {
    const head = await readHead(db);
    if (!mayWrite(head.owner, null) && !request.takeOver) throw sourceOwnedFault(head.owner);
    const [live] = await generationsBySeq(db, [head.seq]);
    if (plannedOn !== undefined && plannedOn !== (live?.id ?? null)) throw stalePlanFault();

    const allowsPrune = (): boolean => request.allowPrune;
    const written = await writeObjects(db, head, {
      objects,
      by,
      revision,
      summary: null,
      allowsPrune,
      fields: { owner: null },
    });
    if (written.kind === "guarded") throw pruneGuardFault(written.removed, written.of);
    if (written.kind === "moved") continue;
    if (head.owner !== null) await recordAdminEvent(db, by, "take_over", { from: head.owner, to: null });
    await deleteStrayObjects(db);
    return written.generation;
  }
}
