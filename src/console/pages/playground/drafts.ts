// What a person has entered for each tool, and what became of their last call. It outlives the page, but it is only
// in memory, since arguments can hold secrets, and it is dropped as soon as that person is no longer signed in.

import { useSyncExternalStore } from "react";
import { type CurrentUser, queryClient } from "../../data/queries.ts";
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
  subject: string | undefined;
  byTool: Map<string, Draft>;
  lastTool?: string;
}

const NO_DRAFT: Draft = {};
const listeners = new Set<() => void>();
const signedIn = (): string | undefined => queryClient.getQueryData<CurrentUser | null>(["whoami"])?.subject;

let drafts: Drafts = { subject: signedIn(), byTool: new Map() };
queryClient.getQueryCache().subscribe(() => {
  if (signedIn() !== drafts.subject) drafts = { subject: signedIn(), byTool: new Map() };
});

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const lastTool = (): string | undefined => drafts.lastTool;

export function useDraft(tool: string): [Draft, (change: Draft) => void] {
  // A call that ends after its caller has signed out then writes to drafts that nobody reads any more.
  const own = drafts;
  const read = (): Draft => own.byTool.get(tool) ?? NO_DRAFT;
  function update(change: Draft): void {
    own.byTool.set(tool, { ...read(), ...change });
    own.lastTool = tool;
    for (const listener of listeners) listener();
  }
  return [useSyncExternalStore(subscribe, read), update];
}
