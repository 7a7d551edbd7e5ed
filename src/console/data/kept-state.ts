// State that outlives its page, so that leaving the page and coming back loses nothing. It is only in memory, and
// each person who signs in has their own.
import { useState } from "react";
import { useCurrentUser } from "./queries.ts";

const kept = new Map<string, object>();

export interface KeptState<State> {
  state: State;
  update(change: Partial<State>): void;
  /** The state is from an earlier visit. */
  isResumed: boolean;
  /** Makes the next visit start afresh. This one keeps its state. */
  forget(): void;
  reset(): void;
}

/** `name` must not change while the component is mounted. */
export function useKeptState<State extends object>(name: string, initial: State): KeptState<State> {
  const key = JSON.stringify([useCurrentUser().data?.subject, name]);
  const [isResumed, setResumed] = useState(kept.has(key));
  const [state, setState] = useState((kept.get(key) as State | undefined) ?? initial);
  const forget = (): void => void kept.delete(key);
  return {
    state,
    isResumed,
    forget,
    update(change) {
      kept.set(key, { ...(kept.get(key) ?? state), ...change });
      setState((present) => ({ ...present, ...change }));
    },
    reset() {
      forget();
      setResumed(false);
      setState(initial);
    },
  };
}
