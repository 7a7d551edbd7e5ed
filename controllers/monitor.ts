import { monitorConnectors } from "../src/control/connectors/monitor.ts";
import type { Control } from "../src/control/control.ts";
import { monitorExpiries } from "../src/control/reconcile/monitor.ts";
import { recordOverdueCalls } from "../src/io/postgres/tables/receipts.ts";
import type { Loop } from "./loop.ts";

/**
 * Lost reads stay open until they are pruned, so most passes look only at deadlines that have just passed. One pass in
 * this many looks at all, for those that passed while the database was away or its clock stepped.
 */
const PASSES_PER_SWEEP = 60;
const RECENT = 5 * 60_000;

/** Puts on the trail what nobody does, but happens: overdue calls, quarantines, outages and expiries. */
export function monitorLoop(control: Control): Loop<"monitor"> {
  let passes = 0;
  return {
    name: "monitor",
    async pass() {
      await recordOverdueCalls(control.db, passes % PASSES_PER_SWEEP === 0 ? null : RECENT);
      passes++;
      await monitorConnectors(control);
      await monitorExpiries(control);
    },
  };
}
