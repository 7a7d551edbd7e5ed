// Bounds the memory that request bodies take, for each caller and for the process.
import type { Actor } from "../../control/identity/actor.ts";
import { createQuota } from "./quota.ts";

const MiB = 1024 * 1024;
/**
 * A body up to this size is not counted, since it costs no more than its connection does. A flood of large
 * bodies therefore never keeps out an ordinary call.
 */
const UNCOUNTED_BYTES = 16 * 1024;
const ANONYMOUS: Actor = { subject: "", groups: [], admin: false, keyId: undefined };

/** There is one quota for the whole process, because there is one heap. */
const memory = createQuota(48 * MiB, 192 * MiB);

/** The memory that one request's body may take, from its first byte until it is released. */
export interface MemoryReservation {
  /** Raises the reservation to this many bytes in all. Returns false if the quota does not allow that. */
  growTo(bytes: number): boolean;
  release(): void;
}

/** Callers who are not yet authenticated count as one caller. */
export function createMemoryReservation(identity: Actor = ANONYMOUS): MemoryReservation {
  let reserved = 0;
  return {
    growTo(bytes) {
      if (bytes <= UNCOUNTED_BYTES) return true;
      if (memory.take(identity, bytes - reserved)) return false;
      reserved = bytes;
      return true;
    },
    release() {
      if (reserved > 0) memory.release(identity, reserved);
      reserved = 0;
    },
  };
}
