// What can refuse a call that `decide` allows, in an operator's words: for `explain` and for receipts.
import type { Obstacle } from "../../core/policy/explain.ts";
import type { GuardVerdict } from "../../io/postgres/tables/admission.ts";

export const OBSTACLES: Record<GuardVerdict | "source_state_required", Obstacle> = {
  source_state_required: {
    code: "source_state_required",
    message: "The run's role has requireSourceState, and the call does not say which code it comes from.",
  },
  busy: {
    code: "overloaded",
    message: "Another call under the same run or limit has kept its lock for too long.",
  },
  twin_open: {
    code: "run_blocked",
    message: "The same write by this caller is still running, or is unresolved.",
  },
  run_blocked: {
    code: "run_blocked",
    message: "A call in the run's tree is unresolved, and blocks it until an operator decides that call.",
  },
  budget_exhausted: {
    code: "budget_exhausted",
    message: "The run, or a run above it, has made all the calls of its role's budget.",
  },
  rate_limited: {
    code: "rate_limited",
    message: "The caller has spent the rate of a Grant that allows the call.",
  },
  approval_required: {
    code: "approval_required",
    message: "A Grant asks for approval, and this caller has no unspent approval of exactly this call.",
  },
};
