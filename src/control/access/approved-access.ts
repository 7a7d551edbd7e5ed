// The approved requests that `access` shows.
import type { ApprovedAccess } from "../../core/plan/access.ts";
import { readApprovedDuring } from "../../io/postgres/tables/access-requests.ts";
import { readPrunedUntil } from "../../io/postgres/tables/retention.ts";
import { toApprovalRecord } from "../approvals/format.ts";
import type { Control } from "../control.ts";
import type { AccessEntry, Caveat } from "./format.ts";

/** Those that gave access at some time from `since` to `until`. A null time is now. */
export async function readApprovedAccess(
  { db }: Control,
  filter: Parameters<typeof readApprovedDuring>[1],
): Promise<ApprovedAccess[]> {
  return (await readApprovedDuring(db, filter)).map((stored) => {
    const { id, grant, subject, approvedBy, approvedAt, expiresAt: until, keyId } = stored;
    const { repository } = toApprovalRecord(stored);
    return {
      id,
      grant,
      subject,
      approvedBy,
      approvedAt,
      until,
      ...(keyId && { keyId }),
      ...(repository && { repository }),
    };
  });
}

/** What rows that are about requests, from the time `since` on, do not show. */
export async function requestCaveats(
  { db }: Control,
  rows: readonly AccessEntry[],
  since: string | null,
): Promise<Caveat[]> {
  const caveats: Caveat[] = [];
  if (rows.some(({ approval, who }) => approval && who.project !== undefined))
    caveats.push({
      about: "run",
      message: "A request reaches only the runs that start after it is approved.",
    });
  if (since === null || !rows.some(({ onRequest }) => onRequest)) return caveats;
  const until = await readPrunedUntil(db);
  if (until !== undefined && Date.parse(since) < Date.parse(until))
    caveats.push({
      about: "trail",
      message: `The trail is pruned, so no request that ended before ${until} is known.`,
    });
  return caveats;
}
