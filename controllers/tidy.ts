import { endpointsInUse } from "../src/control/connectors/schedule.ts";
import type { Control } from "../src/control/control.ts";
import { forgetEndpoints } from "../src/io/postgres/tables/observations.ts";
import type { Loop } from "./loop.ts";

export function tidyLoop({ db, states }: Control): Loop {
  return {
    name: "tidy",
    every: 3_600_000,
    pass: async () => forgetEndpoints(db, endpointsInUse(await states.fresh())),
  };
}
