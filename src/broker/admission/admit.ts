import { v7 as uuid } from "uuid";
import type { State } from "../../control/state/states.ts";
import type { Refusal } from "../../core/policy/decision.ts";
import type { AdmissionVerdict, Application } from "../../io/postgres/tables/admission.ts";
import type { Call } from "../contract.ts";
import type { Services } from "../services.ts";
import { guardOf } from "./guard.ts";
import { refusalFor } from "./guard-refusals.ts";
import { callEvent } from "./record.ts";
import { decideCall, prepare, type Ready, type Refused } from "./resolve.ts";

export interface Intent {
  kind: "admitted";
  ready: Ready;
  invocationId: string;
}

export type Admission =
  | Intent
  | { kind: "refused"; refusal: Refusal; connector: string | null; invocationId: string | undefined }
  | { kind: "unauthorized" };

/** A change of state that overtakes a call costs it a round or two; this many in a row is a storm. */
const MOST_ROUNDS = 24;

const UNSETTLED: Refusal = {
  code: "overloaded",
  message: "The call was not made: access was being changed while it was checked. Try again shortly.",
};

async function apply(
  services: Services,
  application: Application,
  prepared: Ready | Refused,
): Promise<AdmissionVerdict> {
  let verdict: AdmissionVerdict | undefined;
  try {
    verdict = await services.journal.admit(application);
    return verdict;
  } finally {
    if (prepared.kind === "ready" && verdict !== "admitted") prepared.session.release();
    if (prepared.kind === "ready" && verdict === undefined && application.event) {
      // The intent may have been committed, though no answer came. Nothing was sent, and its receipt should say so.
      const body = JSON.stringify({
        durationMs: 0,
        code: "store_unavailable",
        cause: "The call was never sent.",
      });
      void services.journal.settle({ invocationId: application.event.invocationId, outcome: "failed", body });
    }
  }
}

function refusedAs(refusal: Refusal, state: State, call: Call): Refused {
  const { tool, permit } = decideCall(state, call);
  return { kind: "refused", refusal, tool, permit };
}

/**
 * Decides on cached state, then has the database confirm that state and write the intent or the refusal.
 * With `given`, that is the refusal, and only its receipt is left to write.
 */
export async function admit(
  services: Services,
  call: Call,
  calledAt: number,
  given?: Refusal,
): Promise<Admission> {
  const { control, refusalQuota } = services;
  const { identity } = call;
  const invocationId = uuid();
  let refusal = given;
  let getsReceipt: boolean | undefined;
  let confirmed: string | undefined;

  for (let round = 0; round < MOST_ROUNDS; round++) {
    const state = await services.viewOf(await control.states.cached(), identity);
    if (identity.holdsUnder?.(state.policy) === false) {
      // This reloads the state, which may only have been too old to know the Issuer.
      if (await services.authenticator.confirm(identity)) continue;
      return { kind: "unauthorized" };
    }
    const asking = { version: state.version, keyId: identity.keyId, runId: identity.run?.id };
    const prepared = refusal
      ? refusedAs(refusal, state, call)
      : await prepare(services, state, call, calledAt, confirmed === state.version);
    if (prepared.kind === "again") continue;
    if (prepared.kind === "unconfirmed") {
      const standing = await services.journal.admit(asking);
      if (standing === "unauthorized") return { kind: "unauthorized" };
      if (standing === "admitted") confirmed = state.version;
      else await control.states.current();
      continue;
    }
    if (prepared.kind === "refused") getsReceipt ??= refusalQuota.take(identity);
    if (refusal && !getsReceipt) break;

    const recorded = prepared.kind === "ready" || getsReceipt;
    const event = recorded ? callEvent(invocationId, state, call, prepared, control.settings) : undefined;
    const guard = event && prepared.kind === "ready" ? guardOf(prepared.terms, identity, event) : undefined;
    const verdict = await apply(services, { ...asking, event, guard }, prepared);
    if (verdict === "unauthorized") return { kind: "unauthorized" };
    if (verdict === "stale") await control.states.current();
    else if (prepared.kind === "refused") {
      const connector = prepared.tool?.connector.name ?? null;
      return { kind: "refused", refusal: prepared.refusal, connector, invocationId: event?.invocationId };
    } else if (verdict === "admitted") return { kind: "admitted", ready: prepared, invocationId };
    else refusal = await refusalFor(control.db, verdict, call, prepared, guard);
  }
  return { kind: "refused", refusal: refusal ?? UNSETTLED, connector: null, invocationId: undefined };
}
