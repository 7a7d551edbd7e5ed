import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  type UseMutationOptions,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { useLayoutEffect, useRef } from "react";
import { isFault } from "../../core/fault.ts";
import type { InputOf, OperationName, OutputOf } from "../../sdk/index.ts";
import { api } from "./api.ts";
import { forgetLogins } from "./logins.ts";

const POLL_INTERVAL_MS = 10_000;
const WHOAMI_KEY = ["whoami"];
/** The queries that need no session. The answers to all others are dropped when it ends. */
const SIGNED_OUT_QUERIES: unknown[] = [...WHOAMI_KEY, "issuers", "finish"];

const isAuthError = (error: unknown): boolean =>
  isFault(error, "unauthorized") || isFault(error, "forbidden");

/**
 * After a 401 or 403, asks again who is signed in. If the session has ended, the sign-in page then appears.
 */
export function checkSession(error: unknown): void {
  if (isAuthError(error))
    void queryClient.invalidateQueries({ queryKey: WHOAMI_KEY }, { cancelRefetch: false });
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: checkSession }),
  mutationCache: new MutationCache({ onError: checkSession }),
  defaultOptions: {
    // By default, React Query pauses requests while the browser is offline. But a server on loopback is still
    // reachable then, and a change must fail now rather than be queued and sent later.
    queries: { retry: false, refetchInterval: POLL_INTERVAL_MS, networkMode: "always" },
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

interface OperationOptions {
  enabled?: boolean;
  /** Turns polling off. For an operation that is expensive, or that contacts another server. */
  once?: boolean;
  /** When the input changes, keeps showing the previous answer until the new one arrives. */
  keepPrevious?: boolean;
  /** Milliseconds between polls. */
  pollInterval?: number;
}

/** Calls an operation, and polls it while the tab is visible. */
export function useOperation<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  { enabled, once, keepPrevious, pollInterval = POLL_INTERVAL_MS }: OperationOptions = {},
): UseQueryResult<OutputOf<Name>> {
  return useQuery<OutputOf<Name>>({
    queryKey: [name, input],
    queryFn: ({ signal }) => api.invoke(name, input, { signal }),
    enabled,
    refetchInterval: pollInterval,
    ...(once && { refetchInterval: false, refetchOnWindowFocus: false }),
    ...(keepPrevious && { placeholderData: keepPreviousData }),
  });
}

/**
 * `useMutation` for something that a person starts. `mutate` does nothing from the moment that it is called
 * until the outcome is on the screen. Checking `isPending` is not enough, since that changes only at the next
 * render.
 */
export function useAction<Data, Input = void>(
  options: UseMutationOptions<Data, Error, Input>,
): UseMutationResult<Data, Error, Input> {
  const mutation = useMutation(options);
  const running = useRef(false);
  useLayoutEffect(() => {
    running.current = mutation.isPending;
  });
  return {
    ...mutation,
    mutate(...input) {
      if (running.current) return;
      running.current = true;
      mutation.mutate(...input);
    },
  };
}

export type CurrentUser = OutputOf<"whoami">;

/** The first person whom this page found signed in. */
let pageOwner: string | undefined;

/** Whether somebody has been signed in since the page was loaded. */
export const hadSession = (): boolean => pageOwner !== undefined;

async function fetchCurrentUser(): Promise<CurrentUser | null> {
  const user = await api.whoami().catch((error) => (isAuthError(error) ? null : Promise.reject(error)));
  pageOwner ??= user?.subject;
  if (user !== null && user.subject === pageOwner) return user;
  forgetLogins();
  queryClient.removeQueries({ predicate: ({ queryKey: [name] }) => !SIGNED_OUT_QUERIES.includes(name) });
  // Somebody else has signed in, in another tab, and the page begins again as theirs.
  if (user !== null) location.reload();
  return null;
}

/** Who is signed in. The data is `null` if nobody is. */
export function useCurrentUser({ poll = false } = {}): UseQueryResult<CurrentUser | null> {
  return useQuery({
    queryKey: WHOAMI_KEY,
    queryFn: fetchCurrentUser,
    // Each component that uses this has its own timer, so only the one at the top of the page polls.
    refetchInterval: poll && POLL_INTERVAL_MS,
    refetchOnWindowFocus: "always",
    staleTime: POLL_INTERVAL_MS,
  });
}
