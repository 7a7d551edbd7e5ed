import type { Database } from "../src/io/postgres/database.ts";
import { countMoreCalls } from "../src/io/postgres/tables/call-counts.ts";
import type { Loop } from "./loop.ts";

/** Adds new calls to the hourly counts that the console's chart shows. */
export function countLoop(db: Database): Loop<"count"> {
  return {
    name: "count",
    async pass(signal) {
      while (!signal.aborted && (await countMoreCalls(db)));
    },
  };
}
