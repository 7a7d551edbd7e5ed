import { Fault } from "../../core/fault.ts";
import type { Placed } from "../../core/manifest/manifest.ts";
import { count } from "../../core/text/count.ts";
import { recordAct } from "../../io/postgres/tables/acts.ts";
import { type Generation, generationsBySeq } from "../../io/postgres/tables/generations.ts";
import { readHead } from "../../io/postgres/tables/head.ts";
import { deleteStrayObjects } from "../../io/postgres/tables/objects.ts";
import type { Control } from "../control.ts";
import { mayWrite, ownedBy } from "./ownership.ts";
import { writeObjects } from "./write.ts";

export interface ApplyRequest {
  objects: readonly Placed[];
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

export function pruneGuarded(removed: number, of: number): Fault {
  return new Fault(
    "prune_guard",
    `This would remove ${removed.toLocaleString("en-US")} of ${count(of, "object")}.`,
    "If that is intended, pass --allow-prune.",
  );
}

export function planStale(): Fault {
  return new Fault("plan_stale", "Live state has changed since this plan was made.", "Make a new plan.");
}

/** Applies objects for `toolgrant apply`. Returns the new generation, or undefined if no object changed. */
export async function applyByHand({ db }: Control, request: ApplyRequest): Promise<Generation | undefined> {
  const { objects, by, revision, plannedOn } = request;
  for (;;) {
    const head = await readHead(db);
    if (!mayWrite(head.owner, null) && !request.takeOver) throw ownedBy(head.owner);
    const [live] = await generationsBySeq(db, [head.seq]);
    if (plannedOn !== undefined && plannedOn !== (live?.id ?? null)) throw planStale();

    const allowsPrune = (): boolean => request.allowPrune;
    const written = await writeObjects(db, head, {
      objects,
      by,
      revision,
      summary: null,
      allowsPrune,
      fields: { owner: null },
    });
    if (written.kind === "guarded") throw pruneGuarded(written.removed, written.of);
    if (written.kind === "moved") continue;
    if (head.owner !== null) await recordAct(db, by, "take_over", { from: head.owner, to: null });
    await deleteStrayObjects(db);
    return written.generation;
  }
}
