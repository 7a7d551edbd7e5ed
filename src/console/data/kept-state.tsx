// State that outlives its page, so that leaving the page and coming back loses nothing. It is only in memory, since it
// can hold secrets, and it ends with the session, which unmounts the provider.
import { createContext, type Dispatch, type ReactNode, type SetStateAction, use, useState } from "react";

type Store = ReadonlyMap<string, object>;

const StoreContext = createContext<[Store, Dispatch<SetStateAction<Store>>]>([new Map(), () => {}]);

export function KeptStateProvider({ children }: { children: ReactNode }): ReactNode {
  return <StoreContext value={useState<Store>(new Map())}>{children}</StoreContext>;
}

export interface KeptState<State> {
  state: State;
  /** Works after the component has unmounted too, so a reply that comes late is not lost. */
  update(change: Partial<State>): void;
  /** The state is from an earlier visit. */
  isResumed: boolean;
  /** Makes the next visit start afresh. This one keeps its state. */
  forget(): void;
  reset(): void;
}

/** Components that give the same `name` share the state. It must not change while the component is mounted. */
export function useKeptState<State extends object>(name: string, initial: State): KeptState<State> {
  const [store, setStore] = use(StoreContext);
  const kept = store.get(name) as State | undefined;
  const [isResumed, setResumed] = useState(kept !== undefined);
  const [lastKept, setLastKept] = useState(kept);
  if (kept !== undefined && kept !== lastKept) setLastKept(kept);
  const state = kept ?? lastKept ?? initial;
  const forget = (): void => setStore((old) => new Map([...old].filter(([key]) => key !== name)));
  return {
    state,
    isResumed,
    forget,
    update: (change) => setStore((old) => new Map(old).set(name, { ...(old.get(name) ?? state), ...change })),
    reset() {
      forget();
      setResumed(false);
      setLastKept(undefined);
    },
  };
}
