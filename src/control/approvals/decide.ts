import { Fault } from "../../core/fault.ts";
import { quoted } from "../../core/text/escape.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { lockApproval, markDecided } from "../../io/postgres/tables/approvals.ts";
import type { Actor } from "../identity/actor.ts";
import { APPROVAL_LIFETIME, type Approval, toApproval } from "./format.ts";

/**
 * The names under which an actor can be an approver. A run has its dispatcher's groups, but is not a person, so it
 * is refused.
 */
export function approverPrincipals(actor: Actor): string[] {
  if (actor.run)
    throw new Fault(
      "forbidden",
      "A run has no say in approvals.",
      "A person must, with a token of their own.",
    );
  return [actor.subject, ...actor.groups];
}

/**
 * Whether the approval was requested from another repository than the one in the actor's token. CI jobs of many
 * repositories can share one subject.
 */
function isFromOtherRepository({ repository: claim }: Actor, { repository }: Approval): boolean {
  if (claim === undefined || repository === null) return false;
  return new URL(repository).pathname.toLowerCase() !== `/${claim.toLowerCase()}`;
}

function assertMayDecide(actor: Actor, principals: string[], approval: Approval, approves: boolean): void {
  const { id, by, subject, dispatcher } = approval;
  const isOnEveryList = by.every((list) => list.some((one) => principals.includes(one)));
  const isOwn = actor.subject === subject || actor.subject === dispatcher;
  const isOnAnyList = by.flat().some((one) => principals.includes(one));
  const isRequester = isOwn && !isFromOtherRepository(actor, approval);
  if (!(actor.admin || isOnAnyList || isRequester)) throw notFound(id);
  // Approving takes a named approver who is not the requester. Rejecting gives nobody access, so the requester and
  // administrators may do that too.
  if (approves ? isOnEveryList && !isOwn : isOnEveryList || isRequester || actor.admin) return;
  if (isOwn)
    throw new Fault(
      "forbidden",
      `The call of ${id} is your own, or your run's.`,
      "Someone else must approve it.",
    );
  const who = by.map((list) => list.map((one) => quoted(one)).join(" or ")).join(", and also ");
  throw new Fault(
    "forbidden",
    `${quoted(actor.subject)} may not approve ${id}: its Grant names ${who}.`,
    "One of them must, with their own token in TOOLGRANT_TOKEN. Being an administrator is not enough.",
  );
}

function notFound(id: string): Fault {
  return new Fault(
    "not_found",
    `You have no approval ${quoted(id)}.`,
    "`toolgrant approvals list` shows the ids.",
  );
}

/** Approves or rejects a pending request. An approved one can still be rejected, until a call has spent it. */
export async function decideApproval(
  tx: Queryable,
  actor: Actor,
  { id, approves, reason = null }: { id: string; approves: boolean; reason?: string | null },
): Promise<Approval> {
  const principals = approverPrincipals(actor);
  const stored = await lockApproval(tx, id);
  if (stored === undefined) throw notFound(id);
  assertMayDecide(actor, principals, toApproval(stored), approves);
  if (stored.state !== "pending" && (approves || stored.state !== "approved")) {
    const hint = "A call that needs a new approval asks for one.";
    throw new Fault("approval_closed", `The approval ${id} is already ${stored.state}.`, hint);
  }
  return toApproval(
    await markDecided(tx, id, { approved: approves, by: actor.subject, reason, lifetime: APPROVAL_LIFETIME }),
  );
}
