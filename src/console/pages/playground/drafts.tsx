// What a person has entered for each tool, and what became of their last call. It is kept above the routes, so that it
// outlives the page. It is only in memory, since arguments can hold secrets, and ends with the session.

import { createContext, type ReactNode, use, useState } from "react";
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

interface Drafts {
  /** By the tool's name, with the one that changed most recently last. */
  byTool: ReadonlyMap<string, Draft>;
  update(tool: string, change: Draft): void;
}

const DraftsContext = createContext<Drafts>({ byTool: new Map(), update() {} });

export function DraftsProvider({ children }: { children: ReactNode }): ReactNode {
  const [byTool, setByTool] = useState(new Map<string, Draft>());
  const update = (tool: string, change: Draft): void =>
    setByTool((old) =>
      new Map([...old].filter(([name]) => name !== tool)).set(tool, { ...old.get(tool), ...change }),
    );
  return <DraftsContext value={{ byTool, update }}>{children}</DraftsContext>;
}

export function useDraft(tool: string): [Draft, (change: Draft) => void] {
  const { byTool, update } = use(DraftsContext);
  return [byTool.get(tool) ?? {}, (change) => update(tool, change)];
}

/** The tool that the person was last working on. */
export function useLastTool(): string | undefined {
  return [...use(DraftsContext).byTool.keys()].at(-1);
}
