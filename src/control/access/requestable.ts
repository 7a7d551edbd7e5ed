// The Grants that a person may ask for, with the requests that they have made.
import { runInSlices } from "../../concurrency/time-slices.ts";
import { isExpired } from "../../core/policy/decide.ts";
import { isGrantHeld } from "../../core/policy/holds.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { readOwnOpenRequests, type StoredAccessRequest } from "../../io/postgres/tables/access-requests.ts";
import { requestOwnerOf } from "../approvals/approved.ts";
import { grantsOnRequest, requestedTools } from "../approvals/request-access.ts";
import { type Actor, quotaAccountOf } from "../identity/actor.ts";
import type { LiveState } from "../state/live.ts";
import type { Requestable } from "./format.ts";

function* describeAll(
  { policy, holds }: LiveState,
  actor: Actor,
  open: readonly StoredAccessRequest[],
): Generator<void, Requestable[]> {
  const found: Requestable[] = [];
  for (const one of grantsOnRequest(policy, actor)) {
    const { metadata, spec } = one.grant;
    if (spec.onRequest === undefined || isExpired(one, Date.now()) || isGrantHeld(holds, one)) continue;
    const [pending, approved] = ["pending", "approved"].map((wanted) =>
      open.find(({ grant, state }) => grant === metadata.name && state === wanted),
    );
    found.push({
      grant: metadata.name,
      connector: one.connector.name,
      tools: requestedTools(policy, one, actor),
      ...spec.onRequest,
      project: spec.to.project ?? null,
      pending: pending?.id ?? null,
      approved: approved ? { id: approved.id, until: approved.expiresAt } : null,
    });
    yield;
  }
  return found;
}

export async function listRequestable(db: Queryable, state: LiveState, actor: Actor): Promise<Requestable[]> {
  const owner = actor.run ? undefined : requestOwnerOf(actor);
  if (owner === undefined) return [];
  return runInSlices(quotaAccountOf(actor), describeAll(state, actor, await readOwnOpenRequests(db, owner)));
}
