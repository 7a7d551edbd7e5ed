import type { Control } from "../src/control/control.ts";
import { createProposer } from "../src/control/proposals/propose.ts";
import type { GitSource } from "../src/control/reconcile/git-source.ts";
import type { Loop } from "./loop.ts";

export function proposalsLoop({ control, source }: { control: Control; source: GitSource }): Loop {
  return { name: "proposals", every: 60_000, pass: createProposer(control, source) };
}
