// The part of a call's terms that only the database can check, since brokers share it.
import { hash } from "node:crypto";
import type { Actor } from "../../control/identity/actor.ts";
import { dispatcherOf } from "../../core/policy/projects.ts";
import type { Permit } from "../../core/policy/snapshot.ts";
import type { CallGuard } from "../../io/postgres/tables/admission.ts";
import { blocksRun, type Obligations } from "./obligations.ts";

/** The columns are integers, and no run makes this many calls. */
const MAX_CALL_BUDGET = 2 ** 31 - 1;

const hashKey = (...parts: unknown[]): string => hash("sha256", JSON.stringify(parts), "base64url");

export function approversOf({ permits }: Obligations): string[][] {
  const lists = permits.flatMap(({ approval }) => (approval ? [[...approval]] : []));
  return [...new Map(lists.map((list) => [JSON.stringify(list), list])).values()];
}

/** Runs count as their dispatcher, so that starting another does not lift a rate. */
function ratesOf({ permits }: Obligations, caller: Actor): Map<string, NonNullable<Permit["rate"]>> {
  return new Map(
    permits.flatMap(({ grant, rate }) =>
      rate ? [[hashKey(grant.metadata.name, rate, dispatcherOf(caller)), rate]] : [],
    ),
  );
}

/** What admission must check and spend. Nothing for a plain read, which therefore takes no lock. */
export function callGuardOf(
  obligations: Obligations,
  caller: Actor,
  call: { connector: string | null; tool: string; argumentDigest: string | null },
): CallGuard | undefined {
  const { reviewed, permits, roles } = obligations;
  const { run, subject } = caller;
  const writes = reviewed.effect === "write";
  if (!run && !writes && !permits.some(({ rate, approval }) => rate ?? approval)) return undefined;

  const callIdentity = [subject, run?.id, call.connector, call.tool, call.argumentDigest];
  const duplicateWriteKey = writes && !run ? hashKey(callIdentity) : undefined;
  const approvers = approversOf(obligations);
  const approval = approvers.length > 0 ? hashKey(callIdentity, reviewed.digest, approvers) : undefined;
  const rates = ratesOf(obligations, caller);
  return {
    locks: [run?.lineage[0], duplicateWriteKey, approval, ...rates.keys()].filter(
      (name) => name !== undefined,
    ),
    lineage: run?.lineage,
    budgets: roles.map((versions) =>
      Math.min(MAX_CALL_BUDGET, ...versions.map(({ budget }) => budget.calls ?? Infinity)),
    ),
    blocks: blocksRun(obligations),
    twin: duplicateWriteKey,
    rates: [...rates.keys()],
    rate_calls: [...rates.values()].map(({ calls }) => calls),
    rate_windows: [...rates.values()].map(({ window }) => window),
    approval,
  };
}
