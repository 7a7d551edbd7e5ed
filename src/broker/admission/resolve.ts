// The first half of admission: everything that can be done for a call before its intent is written.

import {
  type AllowedDecision,
  needsSourceState,
  type Obligations,
  obligationsOf,
} from "../../control/access/obligations.ts";
import { OBSTACLES } from "../../control/access/obstacles.ts";
import { approvedGrants, requestsBehind } from "../../control/approvals/approved.ts";
import { identifiedEndpoint } from "../../control/credentials/caller-token.ts";
import type { LiveState } from "../../control/state/live.ts";
import { Fault, isStoreFault } from "../../core/fault.ts";
import { isPerCaller } from "../../core/manifest/secret.ts";
import { decide } from "../../core/policy/decide.ts";
import type { Decision, Question, Refusal } from "../../core/policy/decision.ts";
import { decisionReason } from "../../core/policy/reason.ts";
import type { Permit, ToolPolicy } from "../../core/policy/snapshot.ts";
import type { Problem } from "../../core/status/format.ts";
import type { UpstreamEndpoint } from "../../io/mcp/endpoint.ts";
import type { ApprovedRequest } from "../../io/postgres/tables/access-requests.ts";
import { classifyFailure } from "../result/failure.ts";
import { type ProviderListing, providerListingOf } from "../result/provider-listing.ts";
import { connectionRequired, withRelinkAdvice } from "./connection-refusals.ts";
import { pickCredential } from "./credential.ts";
import { dependsOnRequests, readApproved, withRequestLink } from "./requests.ts";
import type { BorrowedSession } from "./session-lease.ts";
import {
  type AdmissionContext,
  checkBeforeContact,
  STALE,
  type Stale,
  type Unauthorized,
} from "./staleness.ts";

/** An allowed call with an open upstream session. Once its intent is committed, it can be sent. */
export interface ReadyCall {
  kind: "ready";
  tool: ToolPolicy;
  permit: Permit;
  obligations: Obligations;
  /** The approved requests for access that allow it, if it needs any. */
  requests: ApprovedRequest[] | undefined;
  /** Set if the tool lists providers: how to filter its result. */
  listing: ProviderListing | undefined;
  endpoint: UpstreamEndpoint;
  session: BorrowedSession;
}

export interface RefusedCall {
  kind: "refused";
  refusal: Refusal;
  tool?: ToolPolicy | undefined;
  permit?: Permit | undefined;
  /** Set if the call would have been `not_granted`, had it not been refused before it was decided. */
  isUngranted?: boolean;
  /**
   * Gives the reason for the receipt, if the operator should see more than the caller is told. Most of a flood of refusals
   * gets no receipt, so it is worded only on demand.
   */
  cause?: (() => string) | undefined;
}

const NO_SOURCE_STATE: Refusal = {
  code: "source_state_required",
  message:
    "Calls of this run must say which code they come from. Do not retry; tell the user to start the agent with `toolgrant exec` in a git checkout.",
};

type Resolved = ReadyCall | RefusedCall | Stale | Unauthorized;

/** Decides the call, checks the server's catalog if that is due, and opens a session for an allowed call. */
export function resolveCall(context: AdmissionContext, state: LiveState): Resolved | Promise<Resolved> {
  const { call, calledAt, services } = context;
  const decision = decideCall(context, state);
  if (context.approved === undefined && dependsOnRequests(state, decision))
    return resolveWithRequests(context, state);
  const connector = dependsOnCatalog(decision) ? decision.tool?.connector : undefined;
  if (connector && services.freshness.isStale(state, state.connection(connector), calledAt)) {
    return recheckCatalog(context, state, decision, connector);
  }
  if (decision.kind === "refused") return withCause(context, state, decision);

  const obligations = obligationsOf(state, call.identity, decision);
  if (call.sourceState === undefined && needsSourceState(obligations)) {
    const { tool, permit } = decision;
    return {
      kind: "refused",
      refusal: NO_SOURCE_STATE,
      tool,
      permit,
      cause: () => OBSTACLES.source_state_required.message,
    };
  }
  return openSession(context, state, decision, obligations);
}

async function resolveWithRequests(context: AdmissionContext, state: LiveState): Promise<Resolved> {
  context.approved = await readApproved(context);
  return resolveCall(context, state);
}

function questionOf({ call, approved }: AdmissionContext, state: LiveState): Question {
  const named = call.connector === undefined ? state.policy.byExposedName.get(call.name) : undefined;
  return {
    caller: call.identity,
    connector: call.connector ?? named?.connector.name ?? "",
    tool: named?.name ?? call.name,
    arguments: call.arguments,
    at: Date.now(),
    approved: approved && approvedGrants(approved),
  };
}

export function decideCall(context: AdmissionContext, state: LiveState): Decision {
  return decide(state, questionOf(context, state));
}

/** The caller is not told which hold, Grant or frozen manifests refused it, but the receipt says. */
function withCause(
  context: AdmissionContext,
  state: LiveState,
  decision: Extract<Decision, { kind: "refused" }>,
): RefusedCall {
  // Looking for similar names takes long, and a caller can ask for any number of tools that do not exist.
  const isUnknown = (decision.tool ?? decision.under) === undefined;
  const cause = (): string =>
    isUnknown
      ? "No reviewed tool has this name."
      : decisionReason(state, questionOf(context, state), decision);
  return {
    ...decision,
    refusal: withRequestLink(context.services.control.settings, decision.refusal),
    cause,
  };
}

/** Whether a new discovery of the server's tools could change this decision. */
function dependsOnCatalog(decision: Decision): boolean {
  return decision.kind === "allowed" || ["tool_changed", "not_verified"].includes(decision.refusal.code);
}

/** A discovery that succeeds makes the decision stale. If it fails, the call is refused either way. */
async function recheckCatalog(
  context: AdmissionContext,
  state: LiveState,
  decision: Decision,
  connector: ToolPolicy["connector"],
): Promise<Resolved> {
  const { call, calledAt, services } = context;
  const obstacle = await checkBeforeContact(context, state);
  if (obstacle) return obstacle;
  const problem = await services.freshness.recheck(state.connection(connector), call.identity, calledAt);
  if (problem === undefined) return STALE;
  return decision.kind === "allowed"
    ? refuseAsUnreachable(decision, problem)
    : withCause(context, state, decision);
}

async function openSession(
  context: AdmissionContext,
  state: LiveState,
  decision: AllowedDecision,
  obligations: Obligations,
): Promise<Resolved> {
  const { services, call, lease } = context;
  const { tool, permit } = decision;
  const { control, upstreams } = services;
  const caller = call.identity;
  const credential = pickCredential(services, state, caller, tool.connector);
  if (credential === undefined) return STALE;
  const { manifest } = state.connection(tool.connector).connector;

  function refuse(problem: Problem): RefusedCall {
    const refused = refuseAsUnreachable(decision, problem);
    if (!isPerCaller(manifest.spec.auth) || !["upstream_refused", "oauth_failed"].includes(problem.code))
      return refused;
    const refusal = withRelinkAdvice(control.settings, tool.connector.name, refused.refusal);
    return {
      ...refused,
      refusal,
      cause: () => `With the caller's own connection: ${problem.message} ${problem.hint}`,
    };
  }

  try {
    // Usually the token is cached and the session is open, so nothing is sent before the commit.
    let found = credential.cachedEndpoint();
    if (!found || !upstreams.isReady(found, credential.sessionOwner)) {
      const obstacle = await checkBeforeContact(context, state, found?.connection?.id);
      if (obstacle) return obstacle;
      found = await credential.loadEndpoint();
    }
    if (found === undefined) {
      const refusal = connectionRequired(control.settings, tool.connector.name, caller);
      return { kind: "refused", refusal, tool, permit, cause: () => OBSTACLES.connection_required.message };
    }
    const endpoint = identifiedEndpoint(control, manifest, found, { policy: state.policy, caller });
    const opened = await lease.open(endpoint, credential.sessionOwner);
    if (opened.kind === "problem") return refuse(opened.problem);
    const listing = providerListingOf(state, tool, caller);
    const requests = requestsBehind(obligations.permits, context.approved);
    return { kind: "ready", tool, permit, obligations, requests, listing, endpoint, session: opened.session };
  } catch (error) {
    // A fault of the database must not be recorded against the upstream.
    if (!(error instanceof Fault) || isStoreFault(error)) throw error;
    return refuse(error);
  }
}

/** The caller hears only that the server refused or was unreachable. The details go in the receipt. */
function refuseAsUnreachable(
  { tool, permit }: AllowedDecision,
  { code, message, hint }: Problem,
): RefusedCall {
  const wasRefused = code === "upstream_refused" || code === "login_required";
  const { refusal, cause } = classifyFailure(
    {
      kind: "unsent",
      problem: { code: wasRefused ? "upstream_refused" : "upstream_unreachable", message, hint },
    },
    tool.reviewed.effect,
    tool.connector.limits,
  );
  return { kind: "refused", refusal, tool, permit, cause: () => cause };
}
