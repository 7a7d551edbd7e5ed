import type { Control } from "../src/control/control.ts";
import { createRefreshProposer, type PullRequestLoop } from "../src/control/proposals/refresh-proposer.ts";
import type { GitSource } from "../src/control/reconcile/git-source.ts";
import type { Loop } from "./loop.ts";

/** Pushes a branch with a refreshed Review for each Connector whose tools have changed upstream. */
export function proposalsLoop({
  control,
  source,
  pullRequests,
}: {
  control: Control;
  source: GitSource;
  pullRequests: PullRequestLoop | undefined;
}): Loop<"proposals"> {
  return { name: "proposals", pass: createRefreshProposer(control, source, pullRequests) };
}
