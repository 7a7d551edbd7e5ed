// The part of a call's terms that only the database can check, since brokers share it.
import { hash } from "node:crypto";
import type { Actor } from "../../control/identity/actor.ts";
import { dispatcherOf } from "../../core/policy/projects.ts";
import type { Permit } from "../../core/policy/snapshot.ts";
import type { CallGuard } from "../../io/postgres/tables/admission.ts";
import { blocksRun, type Terms } from "./obligations.ts";

/** The columns are integers, and no run makes this many calls. */
const LARGEST_BUDGET = 2 ** 31 - 1;

const keyOf = (...parts: unknown[]): string => hash("sha256", JSON.stringify(parts), "base64url");

export function approversOf({ permits }: Terms): string[][] {
  const lists = permits.flatMap(({ approval }) => (approval ? [[...approval]] : []));
  return [...new Map(lists.map((list) => [JSON.stringify(list), list])).values()];
}

/** Runs count as their dispatcher, so that starting another does not lift a rate. */
function ratesOf({ permits }: Terms, caller: Actor): Map<string, NonNullable<Permit["rate"]>> {
  return new Map(
    permits.flatMap(({ grant, rate }) =>
      rate ? [[keyOf(grant.metadata.name, rate, dispatcherOf(caller)), rate]] : [],
    ),
  );
}

/** What admission must check and spend. Nothing for a plain read, which therefore takes no lock. */
export function guardOf(
  terms: Terms,
  caller: Actor,
  call: { connector: string | null; tool: string; argumentDigest: string | null },
): CallGuard | undefined {
  const { reviewed, permits, roles } = terms;
  const { run, subject } = caller;
  const writes = reviewed.effect === "write";
  if (!run && !writes && !permits.some(({ rate, approval }) => rate ?? approval)) return undefined;

  const called = [subject, run?.id, call.connector, call.tool, call.argumentDigest];
  const twin = writes && !run ? keyOf(called) : undefined;
  const approvers = approversOf(terms);
  const approval = approvers.length > 0 ? keyOf(called, reviewed.digest, approvers) : undefined;
  const rates = ratesOf(terms, caller);
  return {
    locks: [run?.lineage[0], twin, approval, ...rates.keys()].filter((name) => name !== undefined),
    lineage: run?.lineage,
    budgets: roles.map((both) =>
      Math.min(LARGEST_BUDGET, ...both.map(({ budget }) => budget.calls ?? Infinity)),
    ),
    blocks: blocksRun(terms),
    twin,
    rates: [...rates.keys()],
    rate_calls: [...rates.values()].map(({ calls }) => calls),
    rate_windows: [...rates.values()].map(({ window }) => window),
    approval,
  };
}
