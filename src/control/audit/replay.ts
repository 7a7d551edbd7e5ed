import type { Replay } from "../../core/plan/plan-format.ts";
import { createReplay } from "../../core/plan/replay.ts";
import { assumedSnapshot } from "../../core/policy/assumed.ts";
import { issuerOfName } from "../../core/policy/claims.ts";
import type { RefusalCode } from "../../core/policy/decision.ts";
import { lineageOf } from "../../core/policy/projects.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { readReceipts } from "../../io/postgres/tables/receipts.ts";
import { approvedGrants } from "../approvals/approved.ts";
import { runActors } from "../identity/run-actor.ts";
import { toReceipt } from "./receipts.ts";

const PAGE_SIZE = 5_000;

/** Decides the recorded calls again, under `before` and `after`. */
export async function replayCalls(
  db: Queryable,
  before: Policy,
  after: Policy,
  since: string,
): Promise<Replay> {
  const replay = createReplay(assumedSnapshot(before), assumedSnapshot(after), Date.now());
  let cursor: number | undefined;
  do {
    const page = await readReceipts(db, { since, before: cursor, limit: PAGE_SIZE });
    const receipts = page.map((stored) => toReceipt(stored));
    // A child run's access depends on the runs above it. Its receipt does not describe those, so they are read from
    // the table of runs.
    const runs = await runActors(db, [...new Set(receipts.flatMap(({ run }) => run ?? []))]);
    for (const { subject, groups, connector, tool, outcome, code, argumentNames, ...receipt } of receipts) {
      const caller =
        receipt.run === null
          ? { subject, groups, admin: receipt.admin, issuer: issuerOfName(subject) }
          : runs.get(receipt.run);
      if (caller === undefined) continue;
      replay.add({
        caller,
        // The table of runs has all of a run's groups.
        recordedGroups:
          receipt.run === null
            ? { groups, groupsOmitted: receipt.groupsOmitted, toolGroupsDigest: receipt.toolGroupsDigest }
            : undefined,
        recordedClaims: { ...receipt.claims, ...lineageOf(caller).at(-1)?.claims },
        approved: receipt.accessApprovals && approvedGrants(receipt.accessApprovals),
        connector: connector ?? "",
        tool,
        arguments: receipt.arguments,
        whole: argumentNames?.every((name) => Object.hasOwn(receipt.arguments, name)) ?? false,
        argumentNames: argumentNames ?? undefined,
        refusal: outcome === "denied" ? (code as RefusalCode) : undefined,
        times: 1,
      });
    }
    cursor = page[PAGE_SIZE - 1]?.seq;
  } while (cursor !== undefined);
  return replay.result();
}
