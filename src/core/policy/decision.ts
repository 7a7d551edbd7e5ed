import type { JsonObject } from "../json.ts";
import type { Caller, Permit, ToolPolicy } from "./snapshot.ts";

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
  /** Tells the model what to do. It never holds an upstream's text. */
  message: string;
  approvalId?: string;
}

export interface Question {
  caller: Caller;
  connector: string;
  tool: string;
  /** Left out, the question is whether the tool is listed. */
  arguments?: JsonObject;
  /** Epoch milliseconds. Left out, expiry is ignored. */
  at?: number;
}

export type Decision =
  /** For a run, `tool` is the frozen one, and `alsoBy` has what allows the call there and for its parents. */
  | { kind: "allowed"; tool: ToolPolicy; permit: Permit; alsoBy?: Permit[] }
  /** `permit` is the one that came closest. It and `tool` are for the receipt, not for the caller. */
  | { kind: "refused"; refusal: Refusal; tool?: ToolPolicy; permit?: Permit };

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
