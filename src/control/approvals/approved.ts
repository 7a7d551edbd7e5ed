// Whose a request for access is, and which approved ones a caller has.
import type { ApprovedRequest, RequestHolder } from "../../io/postgres/tables/access-requests.ts";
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

/** As `decide` takes them. */
export function approvedGrants(requests: readonly Pick<ApprovedRequest, "grant">[]): Set<string> {
  return new Set(requests.map(({ grant }) => grant));
}
