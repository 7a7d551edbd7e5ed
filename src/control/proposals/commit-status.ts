// The status that the forge shows on a commit, from what the controller did with it.
import { groupedBy } from "../../core/collections.ts";
import { isFault } from "../../core/fault.ts";
import type { Problem, Unapplied } from "../../core/status/format.ts";
import { truncatedList } from "../../core/text/format.ts";
import type { CommitStatus, Forge } from "../../io/forge/forge.ts";
import type { Database } from "../../io/postgres/database.ts";
import { deletePendingStatus, nextPendingStatus } from "../../io/postgres/tables/forge.ts";
import type { GitSource } from "../reconcile/git-source.ts";
import type { SyncResult } from "../reconcile/sync.ts";
import { proposalBranchPrefix } from "./branch.ts";

const MAX_NAMED = 3;

/** A description is short, so it leads with the first error and not with the commit that it is shown on. */
function reasonOf({ message, diagnostics: [first] = [] }: Problem): string {
  return first ? `${first.file}:${first.line} ${first.message}` : message;
}

function describeUnapplied(unapplied: Unapplied[]): string {
  const labels = { folder_stopped: "Stopped", stale_pin: "Stale pins in" };
  return [...groupedBy(unapplied, ({ code }) => labels[code])]
    .map(
      ([label, group]) =>
        `${label}: ${truncatedList(
          group.map(({ name }) => name),
          MAX_NAMED,
        )}.`,
    )
    .join(" ");
}

/** Undefined if the pass attempted nothing. */
export function commitStatusOf(result: SyncResult | Error, revision: string): CommitStatus | undefined {
  // The only error that is the commit's own fault.
  if (isFault(result, "path_missing")) return commitStatusOf({ kind: "refused", problem: result }, revision);
  if (result instanceof Error) return undefined;
  switch (result.kind) {
    case "applied":
      return result.unapplied.length === 0
        ? { revision, state: "success", description: "Applied." }
        : {
            revision,
            state: "failure",
            description: `Applied in part. ${describeUnapplied(result.unapplied)}`,
          };
    case "refused":
      return { revision, state: "failure", description: `Refused: ${reasonOf(result.problem)}` };
    case "untrusted":
      return { revision, state: "error", description: `Not trusted: ${result.problem.message}` };
    default:
      return undefined;
  }
}

/** The newest goes first, so that one which the forge will not take holds up no later commit's. */
export async function postPendingStatuses(db: Database, forge: Forge, source: GitSource): Promise<void> {
  // Controllers that follow other branches or folders may see the same commit.
  const context = proposalBranchPrefix(source).slice(0, -1);
  for (let status = await nextPendingStatus(db); status; status = await nextPendingStatus(db)) {
    await forge.setStatus(context, status);
    await deletePendingStatus(db, status);
  }
}
