import type { Actor } from "../../control/identity/actor.ts";
import { createShares } from "./quota.ts";

const MiB = 1024 * 1024;
/** No more than its connection costs anyway. A flood of large bodies therefore never keeps out an ordinary call. */
const FREE = 16 * 1024;
const STRANGER: Actor = { subject: "", groups: [], admin: false, keyId: undefined };

/** One for the process, as the heap is. */
const memory = createShares(48 * MiB, 192 * MiB);

/** The memory that one request's body may take, from its first byte until it is released. */
export interface Room {
  /** Whether there is room for this many bytes in all. */
  fits(bytes: number): boolean;
  release(): void;
}

/** Those who are not known yet count as one caller. */
export function roomFor(identity: Actor = STRANGER): Room {
  let taken = 0;
  return {
    fits(bytes) {
      if (bytes <= FREE) return true;
      if (memory.take(identity, bytes - taken)) return false;
      taken = bytes;
      return true;
    },
    release() {
      if (taken > 0) memory.giveBack(identity, taken);
      taken = 0;
    },
  };
}
