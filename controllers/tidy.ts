import { endpointsInUse } from "../src/control/connectors/schedule.ts";
import type { Control } from "../src/control/control.ts";
import { forgetRateUses } from "../src/io/postgres/tables/admission.ts";
import { forgetApprovals } from "../src/io/postgres/tables/approvals.ts";
import { forgetEndpoints } from "../src/io/postgres/tables/observations.ts";
import type { Loop } from "./loop.ts";

/** Deletes rows that are no longer needed: discoveries of unused endpoints, old rate uses and old approvals. */
export function tidyLoop({ db, states }: Control): Loop<"tidy"> {
  return {
    name: "tidy",
    async pass() {
      await forgetEndpoints(db, endpointsInUse(await states.fresh()));
      await forgetRateUses(db);
      await forgetApprovals(db);
    },
  };
}
