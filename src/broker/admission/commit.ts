// The second half of admission: the database writes the call's intent, or the receipt of its refusal.

import { callGuardOf } from "../../control/access/guard.ts";
import { OBSTACLES } from "../../control/access/obstacles.ts";
import type { LiveState } from "../../control/state/live.ts";
import { memoize } from "../../core/collections.ts";
import type { Refusal } from "../../core/policy/decision.ts";
import { guardRefusal } from "./guard-refusals.ts";
import { buildCallEvent, isRecorded } from "./receipt.ts";
import { decideCall, type ReadyCall, type RefusedCall } from "./resolve.ts";
import {
  type AdmissionContext,
  admissionRequest,
  dropConnection,
  dropRequests,
  retryIfStale,
  STALE,
  type Stale,
  UNAUTHORIZED,
  type Unauthorized,
} from "./staleness.ts";

/** A call whose intent is committed. It may be sent, once. */
export interface Intent {
  kind: "admitted";
  ready: ReadyCall;
  invocationId: string;
  recordsResult: boolean;
}

/** A call whose refusal is final. */
export interface Denial {
  kind: "denied";
  refusal: Refusal;
  connector: string | null;
  /** Undefined if no receipt was written. */
  invocationId: string | undefined;
}

export type Admission = Intent | Denial | Unauthorized;

const NEVER_SENT = JSON.stringify({
  durationMs: 0,
  code: "store_unavailable",
  cause: "The call was never sent.",
});

/** A refused call counts once against the caller's quota of receipts, however many times its commit is tried. */
const getsReceipt = memoize(({ services, call }: AdmissionContext) =>
  services.refusalQuota.take(call.identity),
);

/** In the same statement the database checks and spends the call's guard: its budgets, rates and approval. */
export async function commitIntent(
  context: AdmissionContext,
  state: LiveState,
  ready: ReadyCall,
): Promise<Admission | Stale> {
  const { services, call, invocationId } = context;
  const { journal, control } = services;
  const event = buildCallEvent(invocationId, state, call, ready, control.settings);
  const guard = callGuardOf(ready.obligations, call.identity, event);
  const connectionId = ready.endpoint.connection?.id;
  const accessIds = ready.requests?.map(({ id }) => id);
  const request = admissionRequest(context, state, { connectionId, accessIds, event, guard });
  const verdict = await journal.admit(request).catch((error) => {
    // The intent may have been committed although no answer came. If so, its receipt should say that nothing was sent.
    void journal.settle({ invocationId, outcome: "failed", body: NEVER_SENT });
    throw error;
  });
  if (verdict === "admitted") {
    const recordsResult = isRecorded("results", control.settings, state, event.connector);
    return { kind: "admitted", ready, invocationId, recordsResult };
  }
  if (verdict === "stale") return STALE;
  if (verdict === "unauthorized") return UNAUTHORIZED;
  if (verdict === "disconnected") return dropConnection(context, connectionId);
  if (verdict === "access_ended") return dropRequests(context, accessIds);
  const refusal = await guardRefusal(control, verdict, call, ready, guard);
  const { code, message } = OBSTACLES[verdict];
  // A request for approval may itself have been refused.
  return deny(context, refusal, refusal.code === code ? () => message : undefined);
}

/** Even when the caller gets no receipt, the database is asked: on newer state the call might be allowed. */
export async function commitRefusal(
  context: AdmissionContext,
  state: LiveState,
  refused: RefusedCall,
): Promise<Admission | Stale> {
  const { services, call, invocationId } = context;
  const event = getsReceipt(context)
    ? buildCallEvent(invocationId, state, call, refused, services.control.settings)
    : undefined;
  const verdict = await services.journal.admit(admissionRequest(context, state, { event }));
  if (verdict === "stale") return STALE;
  if (verdict === "unauthorized") return UNAUTHORIZED;
  const connector = refused.tool?.connector.name ?? null;
  return { kind: "denied", refusal: refused.refusal, connector, invocationId: event?.invocationId };
}

/**
 * Refuses a call for a reason that newer state would not change, such as overload or a guard's verdict. Only the
 * receipt is left to write, and the call is decided only to name its tool and Grant there.
 */
export async function deny(
  context: AdmissionContext,
  refusal: Refusal,
  cause?: RefusedCall["cause"],
): Promise<Admission> {
  const admission = await retryIfStale(context, async (state) => {
    if (!getsReceipt(context)) return denyWithoutReceipt(refusal);
    const decision = decideCall(context, state);
    const { tool, permit } = decision;
    const isUngranted = decision.kind === "refused" && decision.refusal.code === "not_granted";
    return commitRefusal(context, state, { kind: "refused", refusal, tool, permit, isUngranted, cause });
  });
  return admission.kind === "stale" ? denyWithoutReceipt(refusal) : admission;
}

export function denyWithoutReceipt(refusal: Refusal): Denial {
  return { kind: "denied", refusal, connector: null, invocationId: undefined };
}
