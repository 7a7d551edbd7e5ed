// What `decide` is asked, and what it answers.
import type { JsonObject } from "../json.ts";
import type { Caller, Permit, Policy, ToolPolicy } from "./snapshot.ts";

export type RefusalCode =
  | "not_granted"
  | "revoked"
  | "connector_disabled"
  | "tool_changed"
  | "not_verified"
  | "invalid_arguments"
  | "argument_not_allowed"
  | "overloaded"
  | "provider_denied"
  | "connection_required"
  | "request_required"
  | "approval_required"
  | "budget_exhausted"
  | "rate_limited"
  | "run_blocked"
  | "source_state_required"
  | "upstream_unreachable"
  | "upstream_refused"
  | "outcome_unknown"
  | "result_rejected"
  | "store_unavailable";

export interface Refusal {
  code: RefusalCode;
  /** Tells the model what to do next. It never contains text from an upstream server. */
  message: string;
  approvalId?: string;
  /** For `request_required`: the Grant to ask for. */
  grant?: string;
  /** A page on which a person can remove the cause. It holds no secret. */
  url?: string;
}

export interface Question {
  caller: Caller;
  connector: string;
  tool: string;
  /** If omitted, the question is only whether the tool is listed for the caller. */
  arguments?: JsonObject;
  /** The time of the call, in epoch milliseconds. If omitted, expiry is ignored. */
  at?: number;
  /** The Grants for which the caller has an approved request. No listing depends on them. */
  approved?: ReadonlySet<string> | undefined;
}

export type Decision =
  /**
   * For a run, `tool` comes from its frozen manifests, and `alsoBy` has the permits that allow the call under
   * those manifests and for the runs above it.
   */
  | { kind: "allowed"; tool: ToolPolicy; permit: Permit; alsoBy?: Permit[] }
  /**
   * `permit` is the one that came closest to allowing the call. It and `tool` go in the receipt, and are never
   * shown to the caller. `under` is set if a run's call was refused only for a run above it, or only by its frozen
   * manifests: it has that caller and those manifests.
   */
  | {
      kind: "refused";
      refusal: Refusal;
      tool?: ToolPolicy;
      permit?: Permit;
      under?: { policy: Policy; caller: Caller };
    };

/** The answer for a call whose arguments are only partly known: it is sure to be refused, or it is `possible`. */
export type PartialDecision =
  | Extract<Decision, { kind: "refused" }>
  | {
      kind: "possible";
      /** `allowed` assumes that the values fit the schema and the size limits, which cannot be checked in part. */
      verdict: "allowed" | "unknown";
      tool: ToolPolicy;
      /** The permits with no rule known to be broken. Empty if an unknown argument stopped an earlier step. */
      candidates: Permit[];
    };
