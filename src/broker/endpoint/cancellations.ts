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
 * 2025 clients cancel by request id, in a request of its own. With no sessions, clients that share a key
 * may share ids too, so one id can stand for several calls.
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
