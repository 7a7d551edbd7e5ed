// What a person has entered for each tool, and what became of their last call.

import { type KeptState, useKeptState } from "../../data/kept-state.tsx";
import type { Entry } from "./arguments.ts";
import type { PlaygroundResult } from "./result.tsx";

export interface Draft {
  entry?: Entry;
  isCalling?: boolean;
  result?: PlaygroundResult;
  error?: { message: string; hint?: string };
  /** The request for approval that the playground is following. */
  approvalId?: string;
}

/** The tool that the person was last working on. */
export const useLastTool = (): KeptState<{ tool?: string }> => useKeptState("playground", {});

export function useDraft(tool: string): [Draft, (change: Draft) => void] {
  const draft = useKeptState<Draft>(`playground ${tool}`, {});
  const last = useLastTool();
  function update(change: Draft): void {
    draft.update(change);
    last.update({ tool });
  }
  return [draft.state, update];
}
