// Whose a request for access is, and which approved ones a caller has.
import type { Permit } from "../../core/policy/snapshot.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import {
  type ApprovedRequest,
  type RequestHolder,
  readApprovedRequests,
} from "../../io/postgres/tables/access-requests.ts";
import { connectionOwnerOf } from "../connections/ownership.ts";
import type { Actor } from "../identity/actor.ts";

/**
 * The same as for a connection, so that no other key, Issuer or repository inherits the access with a subject's name. But
 * every run of a tree has its dispatcher's.
 */
export function requestOwnerOf(actor: Actor): string | undefined {
  return connectionOwnerOf({ ...actor, run: undefined });
}

/** Undefined for an actor who can have no request. */
export function requestHolderOf(actor: Actor): RequestHolder | undefined {
  const owner = requestOwnerOf(actor);
  return owner === undefined ? undefined : { owner, root: actor.run?.lineage[0] };
}

export async function approvedRequestsOf(db: Queryable, actor: Actor): Promise<ApprovedRequest[]> {
  const holder = requestHolderOf(actor);
  return holder ? (await readApprovedRequests(db, [holder])).flat() : [];
}

/** As `decide` takes them. */
export function approvedGrants(requests: readonly { grant: string }[]): Set<string> {
  return new Set(requests.map(({ grant }) => grant));
}

/** Those of a caller's requests that a call under these permits rests on. Undefined if that is none. */
export function requestsBehind(
  permits: readonly Permit[],
  approved: ApprovedRequest[] | undefined,
): ApprovedRequest[] | undefined {
  const used = approved?.filter(({ grant }) =>
    permits.some((permit) => permit.onRequest && permit.grant.metadata.name === grant),
  );
  return used?.length ? used : undefined;
}
