import type { Actor } from "../../control/identity/actor.ts";
import { createQuota } from "./quota.ts";

const MiB = 1024 * 1024;
/** No more than its connection costs anyway. A flood of large bodies therefore never keeps out an ordinary call. */
const UNCOUNTED_BYTES = 16 * 1024;
const ANONYMOUS: Actor = { subject: "", groups: [], admin: false, keyId: undefined };

/** One for the process, as the heap is. */
const memory = createQuota(48 * MiB, 192 * MiB);

/** The memory that one request's body may take, from its first byte until it is released. */
export interface MemoryReservation {
  /** Whether there is room for this many bytes in all. */
  growTo(bytes: number): boolean;
  release(): void;
}

/** Those who are not known yet count as one caller. */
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
