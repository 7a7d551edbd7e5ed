// Sums up the status as Kubernetes-style conditions: `Ready`, `Reconciling` and `Stalled`.
import { truncatedList } from "../text/format.ts";
import type { Status, StatusCondition } from "./format.ts";

type StatusFacts = Pick<
  Status,
  "problem" | "unapplied" | "suspended" | "controllerAlive" | "generation" | "connectors"
> & {
  /** The database is managed from a repository, so a controller should be running. */
  owned: boolean;
  syncPending: boolean;
};

/** `fetch_failed` as `FetchFailed`, which is how Kubernetes spells a reason. */
function pascalCase(code: string): string {
  return code.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
}

function notReady(reason: string, message: string, because?: "Reconciling" | "Stalled"): StatusCondition[] {
  const ready: StatusCondition = { type: "Ready", status: "False", reason, message };
  return because ? [ready, { type: because, status: "True", reason, message }] : [ready];
}

/** `Ready` is always there; `Reconciling` and `Stalled` only while they are true. */
export function statusConditions(facts: StatusFacts): StatusCondition[] {
  const { problem, suspended, controllerAlive } = facts;
  if (suspended) return notReady("Suspended", `${suspended.by} suspended syncing at ${suspended.at}.`);
  if (problem) return notReady(pascalCase(problem.code), problem.message, "Stalled");
  if (facts.owned && !controllerAlive) {
    return notReady("NoController", "No controller is following the repository.", "Stalled");
  }
  if (controllerAlive && facts.syncPending) return notReady("Syncing", "Reading the source.", "Reconciling");
  const validating = facts.connectors.filter(({ state }) => state === "validating").map(({ name }) => name);
  if (validating.length > 0) {
    const names = truncatedList(validating, 5);
    return notReady("Discovering", `Waiting for the discovery of ${names}.`, "Reconciling");
  }
  if (facts.generation === null && !controllerAlive)
    return notReady("NotApplied", "Nothing has been applied yet.");
  if (facts.unapplied.length > 0) {
    const names = truncatedList(
      facts.unapplied.map(({ code, name }) => (code === "stale_pin" ? `part of Grant ${name}` : name)),
      5,
    );
    const message = `The applied revision is enforced, except for ${names}.`;
    return [{ type: "Ready", status: "True", reason: "PartlyApplied", message }];
  }
  return [{ type: "Ready", status: "True", reason: "Applied", message: "The applied revision is enforced." }];
}
