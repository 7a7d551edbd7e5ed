// Admission is "resolve, then commit". A call is resolved on cached state (resolve.ts). The database then writes
// its intent or its refusal, but only if that state and the caller's key are still good (commit.ts). If the state
// has changed, both steps run again on the new one (staleness.ts).
import { v7 as uuid } from "uuid";
import type { Refusal } from "../../core/policy/decision.ts";
import type { BrokerCall, BrokerServices } from "../types.ts";
import { type Admission, commitIntent, commitRefusal, deny, denyWithoutReceipt } from "./commit.ts";
import { resolveCall } from "./resolve.ts";
import type { SessionLease } from "./session-lease.ts";
import { type AdmissionContext, retryIfStale } from "./staleness.ts";

const STATE_KEPT_CHANGING: Refusal = {
  code: "overloaded",
  message: "The call was not made: access was being changed while it was checked. Try again shortly.",
};

/** Opens the upstream session through `lease`, which the calling function must release. Sends no tool call. */
export async function admitCall(
  services: BrokerServices,
  call: BrokerCall,
  calledAt: number,
  lease: SessionLease,
): Promise<Admission> {
  const context: AdmissionContext = { services, call, calledAt, lease, invocationId: uuid() };
  if (call.refusal) return deny(context, call.refusal);

  const admission = await retryIfStale(context, async (state) => {
    const resolved = await resolveCall(context, state);
    if (resolved.kind === "ready") return commitIntent(context, state, resolved);
    if (resolved.kind === "refused") return commitRefusal(context, state, resolved);
    return resolved;
  });
  return admission.kind === "stale" ? denyWithoutReceipt(STATE_KEPT_CHANGING) : admission;
}
