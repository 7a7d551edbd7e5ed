// What a new generation does to the open requests for access. It is done as the generation is written, so that a revert
// brings none back.
import { groupedBy } from "../../core/collections.ts";
import type { Grant, Issuer, Manifest } from "../../core/manifest/manifest.ts";
import { classifyChange, classifyContext } from "../../core/plan/classify.ts";
import { issuerOfName, qualifySubject } from "../../core/policy/claims.ts";
import { expiryOf } from "../../core/policy/restrictions.ts";
import { parseDuration } from "../../core/text/duration.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import {
  cancelAccessRequests,
  narrowAccessRequests,
  readOpenRequests,
} from "../../io/postgres/tables/access-requests.ts";
import { lockConnections } from "../../io/postgres/tables/credentials.ts";
import { changesToRevert, type ObjectChange } from "../../io/postgres/tables/generations.ts";
import { lockHolds } from "../../io/postgres/tables/holds.ts";
import { withChanges } from "../state/applied.ts";

async function followGrant(tx: Queryable, ids: string[], before?: Grant, after?: Grant): Promise<void> {
  if (after === undefined) return cancelAccessRequests(tx, ids, "Its Grant was deleted.");
  const { onRequest } = after.spec;
  // A Grant that was not on request before has been changed by the previous release, which ends no request.
  const direction = before?.spec.onRequest && classifyChange(before, after, classifyContext([]));
  if (onRequest === undefined || (direction !== "narrows" && direction !== "neutral"))
    return cancelAccessRequests(tx, ids, "Its Grant was widened.");
  return narrowAccessRequests(tx, ids, {
    approvers: onRequest.by,
    duration: onRequest.for,
    lifetime: parseDuration(onRequest.for) ?? 0,
    grantExpiresAt: expiryOf(after.spec),
  });
}

async function followIssuer(tx: Queryable, ids: string[], before?: Issuer, after?: Issuer): Promise<void> {
  const [was, now] = [before, after].map((one) => one && qualifySubject(one, "", one.spec.repositoryClaim));
  if (was !== now) await cancelAccessRequests(tx, ids, "Its Issuer was deleted, or names other people.");
}

/** Call it in the transaction that has written generation `seq`, with its changes. */
export async function followChanges(
  tx: Queryable,
  seq: number,
  changes: readonly ObjectChange[],
): Promise<void> {
  const bearing = changes.filter(({ kind }) => kind === "Grant" || kind === "Issuer");
  const open = bearing.length === 0 ? [] : await readOpenRequests(tx);
  const requestsOf = new Map([
    ...groupedBy(open, ({ grant }) => `Grant/${grant}`),
    ...groupedBy(open, ({ subject }) => `Issuer/${issuerOfName(subject) ?? ""}`),
  ]);
  const affecting = bearing.filter(({ kind, name }) => requestsOf.has(`${kind}/${name}`));
  if (affecting.length === 0) return;

  const earlier = withChanges(undefined, await changesToRevert(tx, seq, seq - 1));
  // Whoever places a hold takes these two locks before those of the requests, and an apply may need them later.
  await lockConnections(tx);
  await lockHolds(tx);
  for (const { kind, name, object } of affecting) {
    const ids = requestsOf.get(`${kind}/${name}`)?.map(({ id }) => id) ?? [];
    const versions: (Manifest | undefined)[] = [earlier.get(`${kind}/${name}`)?.manifest, object?.manifest];
    if (kind === "Grant") await followGrant(tx, ids, ...(versions as [Grant?, Grant?]));
    else await followIssuer(tx, ids, ...(versions as [Issuer?, Issuer?]));
  }
}
