import { noticeConnectors } from "../src/control/connectors/notices.ts";
import type { Control } from "../src/control/control.ts";
import { noticeExpiries } from "../src/control/reconcile/notices.ts";
import { recordOverdueCalls } from "../src/io/postgres/tables/receipts.ts";
import type { Loop } from "./loop.ts";

/**
 * Lost reads stay open until they are pruned, so most passes look only at deadlines that have just passed. One pass in
 * this many looks at all, for those that passed while the database was away or its clock stepped.
 */
const PASSES_PER_SWEEP = 60;
const RECENT = 5 * 60_000;

/** Puts on the trail what nobody does, but happens: overdue calls, quarantines, outages and expiries. */
export function noticesLoop(control: Control): Loop<"notices"> {
  let passes = 0;
  return {
    name: "notices",
    async pass() {
      await recordOverdueCalls(control.db, passes % PASSES_PER_SWEEP === 0 ? null : RECENT);
      passes++;
      await noticeConnectors(control);
      await noticeExpiries(control);
    },
  };
}
