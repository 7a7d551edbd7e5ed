// `approvals_request`: a person asks for the tools of a Grant with `onRequest`, for a time.
import { Fault } from "../../core/fault.ts";
import { withCurrentClaims } from "../../core/policy/current-claims.ts";
import { isExpired } from "../../core/policy/decide.ts";
import { describeApprovalAndRate } from "../../core/policy/describe.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import { describeAllowed } from "../../core/policy/refusals.ts";
import { findGrant, reachesRequester } from "../../core/policy/requests.ts";
import { writtenRestrictions } from "../../core/policy/restrictions.ts";
import type { GrantPolicy, Policy } from "../../core/policy/snapshot.ts";
import { parseDuration } from "../../core/text/duration.ts";
import { quoted } from "../../core/text/escape.ts";
import { truncatedList } from "../../core/text/format.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import {
  countRequestsOfLastDay,
  insertAccessRequest,
  readOwnOpenRequests,
  type StoredAccessRequest,
} from "../../io/postgres/tables/access-requests.ts";
import { recordApprovalRequest } from "../../io/postgres/tables/approvals.ts";
import { lockHead, readHead } from "../../io/postgres/tables/head.ts";
import { lockHolds, readHolds } from "../../io/postgres/tables/holds.ts";
import { assertNotHeld } from "../holds/enforce.ts";
import type { Actor } from "../identity/actor.ts";
import type { OperationContext } from "../operations/define.ts";
import { loadApplied } from "../state/applied.ts";
import type { LiveState } from "../state/live.ts";
import { strictPolicy } from "../state/strict.ts";
import { requestOwnerOf } from "./approved.ts";
import type { AccessRequest, RequestedTool } from "./format.ts";
import { newApprovalId, type RequestedApproval } from "./request.ts";

/** How long a request waits for a decision: over a weekend. */
const WAITING_TIME = 3 * 86_400_000;
const DEFAULT_DURATION = "1h";
const MAX_REQUESTS_PER_DAY = 50;
const MAX_NAMED_TOOLS = 5;

interface AccessInput {
  grant: string;
  for?: string | undefined;
  reason: string;
}

type Manifests = Pick<LiveState, "policy" | "holds">;

/** What a valid request asks for. */
interface Terms {
  grant: GrantPolicy;
  approvers: string[];
  duration: string;
}

const milliseconds = (duration: string): number => parseDuration(duration) ?? 0;

/** The Grants with `onRequest` that reach a person, be they held or expired. */
export function grantsOnRequest(policy: Policy, actor: Actor): GrantPolicy[] {
  return policy.grants.filter(
    ({ grant: { spec } }) => spec.onRequest && reachesRequester(policy, spec.to, actor),
  );
}

/** What an approved request would give this person. */
export function requestedTools(
  policy: Policy,
  { grant, connector }: GrantPolicy,
  actor: Actor,
): RequestedTool[] {
  const { approval, rate, expires } = grant.spec;
  const caller = withCurrentClaims(policy, actor);
  const shared = [
    ...describeApprovalAndRate({ spec: { approval, rate } }),
    ...(expires ? [`until ${expires}`] : []),
  ];
  return grant.spec.tools.flatMap((entry) => {
    const { name } = entry;
    const tool = connector.tools.get(name);
    if (tool === undefined) return [];
    // A tool with a stale pin has no permit, but a new pin gives it under the same request.
    const permit = tool.permits.find((one) => one.grant === grant) ?? writtenRestrictions(grant.spec, entry);
    const rules = [...permit.rules.map((rule) => describeAllowed(rule, caller)), ...shared];
    return [{ name, effect: tool.reviewed.effect, rules }];
  });
}

/** A Grant that does not reach the actor gets the same answer as one that does not exist. */
function requireGrant(policy: Policy, actor: Actor, name: string): GrantPolicy {
  const found = findGrant(policy, name);
  const isValid = actor.isValidUnder?.(policy) ?? true;
  if (found && isValid && reachesRequester(policy, found.grant.spec.to, actor)) return found;
  const names = grantsOnRequest(policy, actor).map(({ grant }) => grant.metadata.name);
  throw new Fault(
    "not_found",
    `There is no Grant ${quoted(name)} that you may ask for.${didYouMean(name, names)}`,
    names.length === 0
      ? "No Grant with `onRequest` is for you. Ask an administrator."
      : `You may ask for ${truncatedList(names, 10)}.`,
  );
}

function checkTerms(state: Manifests, actor: Actor, input: AccessInput): Terms {
  const grant = requireGrant(state.policy, actor, input.grant);
  const { onRequest } = grant.grant.spec;
  const name = `The Grant ${quoted(input.grant)}`;
  if (onRequest === undefined)
    throw new Fault("invalid_input", `${name} is not given on request.`, "Call its tools without one.");
  assertNotHeld(state, [holdTarget.grant(input.grant)]);
  if (isExpired(grant, Date.now()))
    throw new Fault("forbidden", `${name} has expired.`, "Ask its owners to renew it.");
  const longest = milliseconds(onRequest.for);
  const duration = input.for ?? (milliseconds(DEFAULT_DURATION) < longest ? DEFAULT_DURATION : onRequest.for);
  if (milliseconds(duration) === 0 || milliseconds(duration) > longest) {
    const hint = `Ask for a time above zero, up to ${onRequest.for}.`;
    throw new Fault("invalid_input", `${name} cannot be had for ${duration}.`, hint);
  }
  return { grant, approvers: onRequest.by, duration };
}

function requireOwner(actor: Actor): string {
  if (actor.run)
    throw new Fault(
      "forbidden",
      "A run cannot ask for access.",
      "Its dispatcher must, before the run starts.",
    );
  const owner = requestOwnerOf(actor);
  if (owner !== undefined) return owner;
  throw new Fault(
    "forbidden",
    "Access is asked for with the key or the sign-in that will use it.",
    "Use `toolgrant signin`, or put the key in TOOLGRANT_TOKEN.",
  );
}

/** Returns the owner's pending request for the Grant. If there is none, it throws unless the owner may make one. */
async function findPending(
  db: Queryable,
  owner: string,
  grant: string,
): Promise<StoredAccessRequest | undefined> {
  const open = await readOwnOpenRequests(db, owner);
  const pending = open.find((one) => one.grant === grant && one.state === "pending");
  if (pending || (await countRequestsOfLastDay(db, owner)) < MAX_REQUESTS_PER_DAY) return pending;
  const message = `You are at the limit of ${MAX_REQUESTS_PER_DAY} requests for access a day.`;
  throw new Fault("rate_limited", message, "Ask again tomorrow, or for a Grant that needs no request.");
}

/**
 * The manifests and holds, which then stay as they are until the commit. So a new request either sees the change that would
 * end it, or is seen by that change. The locks are not shared ones, of which a stream could keep a hold waiting.
 */
async function lockState(tx: Queryable, known: LiveState): Promise<Manifests> {
  await lockHead(tx);
  const applied = await loadApplied(tx, (await readHead(tx)).seq, known);
  const policy = known.strict ? strictPolicy(applied.objects) : applied.policy;
  // This lock comes last, so that no hold waits while a new generation is loaded.
  await lockHolds(tx);
  return { policy, holds: new Set((await readHolds(tx)).map(({ target }) => target)) };
}

async function saveRequest(
  tx: Queryable,
  state: Manifests,
  actor: Actor,
  owner: string,
  input: AccessInput,
): Promise<StoredAccessRequest> {
  const { grant, approvers, duration } = checkTerms(state, actor, input);
  const { subject } = actor;
  const { reason } = input;
  const tools = requestedTools(state.policy, grant, actor);
  const names = tools.map(({ name }) => name);
  const about = {
    connector: grant.connector.name,
    tool: truncatedList(names, MAX_NAMED_TOOLS),
    effect: tools.some(({ effect }) => effect === "write") ? ("write" as const) : ("read" as const),
    grant: input.grant,
    by: [approvers],
    project: grant.grant.spec.to.project ?? null,
    repository: actor.repository ?? null,
    task: null,
  };
  const request: AccessRequest = { ...about, toolDigest: "", arguments: {}, reason, tools };
  const stored = await insertAccessRequest(tx, {
    id: newApprovalId(),
    grant: input.grant,
    owner,
    subject,
    // A sign-in has a `keyId` too, and a person's access outlasts it.
    keyId: owner === actor.keyId ? owner : null,
    request: JSON.stringify(request),
    approvers,
    duration,
    lifetime: milliseconds(duration),
    waits: WAITING_TIME,
    grantExpiresAt: grant.expiresAt,
  });
  const { id, expiresAt } = stored;
  const access = { for: duration, reason, tools: names };
  const requested: RequestedApproval = {
    id,
    kind: "access",
    subject,
    dispatcher: subject,
    run: null,
    ...about,
    expiresAt,
    access,
  };
  await recordApprovalRequest(tx, requested);
  return stored;
}

/** Returns the actor's pending request for the Grant, and makes one if there is none. */
export async function requestAccess(
  { control, actor, audited }: OperationContext,
  input: AccessInput,
): Promise<StoredAccessRequest> {
  const owner = requireOwner(actor);
  const state = await control.states.current();
  // These checks are made twice, so that neither a refused request nor a repeated one takes a lock or leaves an event.
  checkTerms(state, actor, input);
  return (
    (await findPending(control.db, owner, input.grant)) ??
    audited(
      async (tx) => {
        const locked = await lockState(tx, state);
        return (await findPending(tx, owner, input.grant)) ?? saveRequest(tx, locked, actor, owner, input);
      },
      ({ id }) => ({ id }),
    )
  );
}
