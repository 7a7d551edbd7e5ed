import type { OutcomeRecord } from "../control/audit/receipt-format.ts";
import { isFault } from "../core/fault.ts";
import type { JsonObject } from "../core/json.ts";
import type { Refusal } from "../core/policy/decision.ts";
import type { Exchange } from "../io/mcp/exchange.ts";
import { admit, type Intent } from "./admission/admit.ts";
import { withRunAdvice } from "./admission/guard-refusals.ts";
import { recordedResult } from "./admission/record.ts";
import type { Call } from "./contract.ts";
import { checkResult, type Verdict } from "./result/check.ts";
import { NO_STORE, refusalReply, resultReply } from "./result/reply.ts";
import { scrubProgress } from "./result/scrub.ts";
import type { Services } from "./services.ts";

const UNRECORDED: Refusal = {
  code: "outcome_unknown",
  message:
    "The call was sent, but its outcome could not be recorded, so it is withheld. Check whether it took effect before you repeat it.",
};
const CANCELLED: Exchange = {
  kind: "unsent",
  problem: {
    code: "upstream_unreachable",
    message: "The caller cancelled before the call was sent.",
    hint: "",
  },
};

async function dispatchOnce({ ready }: Intent, call: Call): Promise<Exchange> {
  const { session, tool, endpoint } = ready;
  const { onProgress, traceparent } = call;
  try {
    if (call.isCancelled()) return CANCELLED;
    return await session.callOnce({
      name: tool.name,
      arguments: call.arguments,
      definition: tool.reviewed.definition,
      traceparent,
      onProgress: onProgress && ((progress) => onProgress(scrubProgress(progress, endpoint.secret))),
    });
  } finally {
    session.release();
  }
}

async function recordOutcome(
  services: Services,
  intent: Intent,
  verdict: Verdict,
  calledAt: number,
): Promise<JsonObject> {
  const { invocationId } = intent;
  const { outcome } = verdict;
  const durationMs = Math.round(performance.now() - calledAt);
  const record: OutcomeRecord =
    verdict.outcome === "completed"
      ? { durationMs, isError: verdict.result.isError === true, resultBytes: verdict.bytes }
      : { durationMs, code: verdict.refusal.code, cause: verdict.cause };
  if (verdict.outcome === "completed" && services.control.settings.record.includes("results")) {
    Object.assign(record, recordedResult(verdict.result, verdict.bytes));
  }
  const written = await services.journal.settle({ invocationId, outcome, body: JSON.stringify(record) });

  const connector = intent.ready.tool.connector.name;
  services.metrics.calls.inc({ connector, outcome, code: record.code ?? "" });
  services.metrics.callSeconds.observe({ connector }, (performance.now() - calledAt) / 1000);
  if (verdict.outcome === "completed") {
    return written ? resultReply(verdict.result, invocationId) : refusalReply(UNRECORDED, invocationId);
  }
  services.log.warn({ invocationId, connector, outcome, cause: verdict.cause }, "A call did not complete.");
  return refusalReply(verdict.refusal, invocationId);
}

async function invoke(
  services: Services,
  call: Call,
  overload: Refusal | undefined,
  mayRepeat: boolean,
): Promise<JsonObject | undefined> {
  const calledAt = performance.now();
  const admission = await admit(services, call, calledAt, overload ?? call.refusal);
  if (admission.kind === "unauthorized") return void services.authenticator.forget(call.identity);
  if (admission.kind === "refused") {
    const { connector, refusal, invocationId } = admission;
    services.metrics.calls.inc({ connector: connector ?? "", outcome: "denied", code: refusal.code });
    return refusalReply(refusal, invocationId);
  }

  // The intent is committed: nothing below may send it again.
  const { terms, listing, endpoint } = admission.ready;
  services.uses.note(endpoint.revision?.id);
  const exchange = await dispatchOnce(admission, call);
  const verdict = checkResult(exchange, {
    reviewed: terms.reviewed,
    limits: terms.limits,
    secret: endpoint.secret,
    listing,
  });
  const reply = await recordOutcome(services, admission, withRunAdvice(verdict, terms), calledAt);

  // A server that has forgotten the session ran nothing. The next try is a new call, with its own receipt.
  const sessionLost = exchange.kind === "http-error" && exchange.sessionLost && verdict.outcome === "failed";
  return sessionLost && mayRepeat ? invoke(services, call, undefined, false) : reply;
}

/** The life of one call. Nothing comes back if its key no longer holds. */
export async function callTool(services: Services, call: Call): Promise<JsonObject | undefined> {
  const overload = services.capacity.enter(call.identity);
  try {
    return await invoke(services, call, overload, true);
  } catch (error) {
    if (!isFault(error, "store_unavailable")) throw error;
    services.metrics.calls.inc({ connector: "", outcome: "denied", code: NO_STORE.code });
    return refusalReply(NO_STORE, undefined);
  } finally {
    if (overload === undefined) services.capacity.leave(call.identity);
  }
}
