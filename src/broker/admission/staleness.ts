// A broker decides on cached state, which may be out of date. This file has the two ways to deal with that:
// running a step again on newer state, and asking the database before a step that cannot be undone.
import { tokenBasisOf } from "../../control/identity/actor.ts";
import type { LiveState } from "../../control/state/live.ts";
import type { ApprovedRequest } from "../../io/postgres/tables/access-requests.ts";
import type { AdmissionRequest } from "../../io/postgres/tables/admission.ts";
import type { BrokerCall, BrokerServices } from "../types.ts";
import type { SessionLease } from "./session-lease.ts";

/** What stays the same for one call, however many times its admission is tried. */
export interface AdmissionContext {
  services: BrokerServices;
  call: BrokerCall;
  /** When the call arrived, by `performance.now()`. */
  calledAt: number;
  invocationId: string;
  lease: SessionLease;
  /** The caller's approved requests for access. They are read only if they could change the decision, and only once. */
  approved?: ApprovedRequest[];
}

/** The state that a step used is no longer the current one. The step has written nothing for the call. */
export const STALE = { kind: "stale" } as const;
export type Stale = typeof STALE;

/** The caller's key, run or Issuer is no longer valid. */
export const UNAUTHORIZED = { kind: "unauthorized" } as const;
export type Unauthorized = typeof UNAUTHORIZED;

/** One change of state costs a call one or two attempts. */
const MAX_ATTEMPTS = 24;
/**
 * How long a call may go on beyond those attempts while the state really is changing. A burst of changes, such as the
 * first discoveries of many Connectors or a script that places holds, can outlast any small number of attempts.
 */
const MAX_BURST_TIME = 10_000;

/**
 * Runs `attempt` on cached state as the caller sees it, and again on reloaded state for as long as it answers
 * `STALE`. Returns `STALE` itself if the attempts and the time run out.
 */
export async function retryIfStale<Result extends { kind: string }>(
  { services, call: { identity }, calledAt }: AdmissionContext,
  attempt: (state: LiveState) => Promise<Result | Stale>,
): Promise<Result | Stale | Unauthorized> {
  const { states } = services.control;
  let isInBurst = false;
  for (let attempts = 0; attempts < MAX_ATTEMPTS || isInBurst; attempts++) {
    isInBurst = false;
    const state = await services.viewOf(await states.cached(), identity);
    if (identity.isValidUnder?.(state.policy) === false) {
      // The cached state may only be too old to know the caller's Issuer. `confirm` reloads it and checks again.
      if (await services.authenticator.confirm(identity)) continue;
      return UNAUTHORIZED;
    }
    const result = await attempt(state);
    if (result.kind !== "stale") return result;
    const { version } = await states.current();
    isInBurst = version !== state.version && performance.now() - calledAt < MAX_BURST_TIME;
  }
  return STALE;
}

/** What the database must find unchanged for a decision on `state` to count, and what it then writes and spends. */
export function admissionRequest(
  { call: { identity } }: AdmissionContext,
  state: LiveState,
  {
    connectionId,
    accessIds,
    event,
    guard,
  }: Pick<AdmissionRequest, "connectionId" | "accessIds" | "event" | "guard">,
): AdmissionRequest {
  return { version: state.version, ...tokenBasisOf(identity), connectionId, accessIds, event, guard };
}

/** Drops this broker's copy of a connection that is gone, and its channels. The next attempt reads what is there now. */
export function dropConnection({ services }: AdmissionContext, id: string | undefined): Stale {
  if (id === undefined) return STALE;
  services.connections.forget(id);
  services.upstreams.dropSilently(({ connection }) => connection?.id === id);
  return STALE;
}

/** The next attempt does without these requests, of which the database has found one to have ended. */
export function dropRequests(context: AdmissionContext, ids: string[] = []): Stale {
  context.approved = context.approved?.filter(({ id }) => !ids.includes(id));
  return STALE;
}

/**
 * Contacting an upstream sends it the credential, which cached state, a cached key and a cached connection are not enough
 * for: each may have been revoked. Asks the database, and returns undefined if all are still good. Writes nothing.
 */
export async function checkBeforeContact(
  context: AdmissionContext,
  state: LiveState,
  connectionId?: string,
): Promise<Stale | Unauthorized | undefined> {
  const { journal, control } = context.services;
  const verdict = await journal.admit(admissionRequest(context, state, { connectionId }));
  if (verdict === "unauthorized") return UNAUTHORIZED;
  if (verdict === "disconnected") return dropConnection(context, connectionId);
  // Another call may have loaded a newer state while the database's answer was on its way.
  const isCurrent = verdict === "admitted" && (await control.states.cached()).version === state.version;
  return isCurrent ? undefined : STALE;
}
