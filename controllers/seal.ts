import { sealEvents } from "../src/control/audit/seal.ts";
import type { Database } from "../src/io/postgres/database.ts";
import type { Loop } from "./loop.ts";

/** Adds new events to the audit trail's hash chain. */
export function sealLoop(db: Database, onSealed: () => void): Loop<"seal"> {
  return {
    name: "seal",
    async pass(signal) {
      if ((await sealEvents(db, signal)) > 0) onSealed();
    },
  };
}
