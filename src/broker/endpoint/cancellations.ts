import type { RequestContext } from "./message.ts";
import type { RequestId } from "./responses.ts";

interface TrackedCall {
  cancelled: boolean;
  release(): void;
}

export interface Cancellations {
  track(context: RequestContext, id: RequestId): TrackedCall;
  cancel(context: RequestContext, id: RequestId): void;
}

function keyOf({ identity, connector }: RequestContext, id: RequestId): string {
  return `${identity.run?.id ?? identity.keyId ?? identity.subject}\n${connector ?? ""}\n${typeof id} ${id}`;
}

/**
 * Tracks the calls in flight of 2025 clients, which cancel a call by sending its request id in a separate
 * request. The endpoint has no sessions, so clients that share a key may use the same ids, and one id can stand
 * for several calls.
 */
export function createCancellations(): Cancellations {
  const inFlight = new Map<string, Set<TrackedCall>>();
  return {
    track(context, id) {
      const key = keyOf(context, id);
      const calls = inFlight.get(key) ?? new Set();
      const call: TrackedCall = {
        cancelled: false,
        release() {
          calls.delete(call);
          if (calls.size === 0) inFlight.delete(key);
        },
      };
      inFlight.set(key, calls.add(call));
      return call;
    },
    cancel(context, id) {
      for (const call of inFlight.get(keyOf(context, id)) ?? []) call.cancelled = true;
    },
  };
}
