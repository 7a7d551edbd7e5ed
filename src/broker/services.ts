import type { Control } from "../control/control.ts";
import type { Authenticator } from "../control/identity/authenticate.ts";
import type { ViewOf } from "../control/runs/view.ts";
import type { Log } from "../io/log.ts";
import type { Upstreams } from "../io/mcp/upstreams.ts";
import type { Metrics } from "../io/metrics.ts";
import type { Freshness } from "./admission/freshness.ts";
import type { Journal } from "./admission/journal.ts";
import type { Uses } from "./background/credential-uses.ts";
import type { Capacity } from "./limits/capacity.ts";
import type { RefusalQuota } from "./limits/refusal-quota.ts";

/** What the steps of a call share. */
export interface Services {
  control: Control;
  upstreams: Upstreams;
  authenticator: Authenticator;
  viewOf: ViewOf;
  journal: Journal;
  freshness: Freshness;
  capacity: Capacity;
  refusalQuota: RefusalQuota;
  uses: Uses;
  log: Log;
  metrics: Metrics;
}
