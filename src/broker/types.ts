// The broker's interface to its endpoints, and the services that its own parts share.
import type { SourceState } from "../control/audit/receipt-format.ts";
import type { ConnectionEndpoints } from "../control/connections/endpoints.ts";
import type { Control } from "../control/control.ts";
import type { Actor } from "../control/identity/actor.ts";
import type { Authenticator } from "../control/identity/authenticator.ts";
import type { RunViews } from "../control/runs/view.ts";
import type { JsonObject } from "../core/json.ts";
import type { Refusal } from "../core/policy/decision.ts";
import type { Log } from "../io/log.ts";
import type { CallProgress } from "../io/mcp/exchange.ts";
import type { Upstreams } from "../io/mcp/upstreams.ts";
import type { Metrics } from "../io/metrics.ts";
import type { ApprovedRequest, RequestHolder } from "../io/postgres/tables/access-requests.ts";
import type { TraceContext } from "../io/traces/context.ts";
import type { Span, Tracer } from "../io/traces/tracer.ts";
import type { CatalogFreshness } from "./admission/catalog-freshness.ts";
import type { Journal } from "./admission/journal.ts";
import type { CredentialUsage } from "./background/credential-usage.ts";
import type { Capacity } from "./limits/capacity.ts";
import type { RefusalQuota } from "./limits/refusal-quota.ts";
import type { OutageLog } from "./outage-log.ts";

/** Where a call comes from. The receipt keeps it, and no decision depends on it. */
export interface CallSource {
  /** The caller's program. It may be any text, of any length. */
  client: string | undefined;
  address?: string | undefined;
  trace?: TraceContext | undefined;
}

/** One tool call, as an endpoint hands it to the broker. */
export interface BrokerCall extends CallSource {
  identity: Actor;
  /** Set for a call to `/mcp/<connector>`, where `name` is the upstream's own name for the tool. */
  connector: string | undefined;
  name: string;
  arguments: JsonObject;
  sourceState?: SourceState | undefined;
  /** Set if the call has been refused before any decision. Admission then only writes its receipt. */
  refusal?: Refusal;
  /** Set for a call that came by MCP. `otherTrace` is that of its headers, if its `_meta` names another parent. */
  request?: { id: string | number; version: string; otherTrace: TraceContext | undefined };
  /** The call's server span, if traces are on. The broker sets it. */
  span?: Span;
  onProgress?: (progress: CallProgress) => void;
  /** Whether the client has cancelled or disconnected. It is checked just before dispatch. */
  isCancelled(): boolean;
}

/** How a call ended, and what its caller is told. */
export interface CallEnding {
  reply: JsonObject;
  outcome: "denied" | "completed" | "failed" | "unresolved";
  /** The refusal's code. */
  code: string | undefined;
  connector: string | null;
  /** Undefined if no receipt was written. */
  invocationId: string | undefined;
}

export type WatchEvent = "list-changed" | "unauthorized";

/** What the MCP endpoint needs from the broker. Each method that reads state may throw `store_unavailable`. */
export interface Broker {
  /**
   * Who a token stands for, or undefined for a bad token (HTTP 401). It may answer from a cache, since
   * admission checks the key again.
   */
  identify(token: string, resource?: string): Promise<Actor | undefined>;
  /** Asks the database whether the caller's key, run and Issuer are still valid. */
  confirm(identity: Actor): Promise<boolean>;
  /** The MCP definitions of the tools that the caller may call. They are shared, so do not modify them. */
  listTools(identity: Actor, connector: string | undefined): Promise<JsonObject[]>;
  /** A tool's reviewed definition in cached state. It does not check who may call the tool. */
  definitionOf(connector: string | undefined, name: string): Promise<JsonObject | undefined>;
  /** The best matches for a query among the tools that the caller may call. */
  searchTools(identity: Actor, connector: string | undefined, query: string): Promise<JsonObject>;
  /**
   * Returns an MCP tool result, not yet adapted to the client's protocol version. A refusal is such a result too,
   * even for `store_unavailable`. Returns undefined if the caller's token is no longer valid (HTTP 401).
   */
  callTool(call: BrokerCall): Promise<JsonObject | undefined>;
  /** Logs the `store_unavailable` that a request was answered with. A flood of them logs little. */
  logOutage(error: unknown): void;
  /** Calls `notify` when the caller's tool list changes or its token stops being valid. Returns how to stop. */
  watch(identity: Actor, connector: string | undefined, notify: (event: WatchEvent) => void): () => void;
}

/** What the process hands to its broker. */
export interface BrokerDeps {
  control: Control;
  authenticator: Authenticator;
  log: Log;
  metrics: Metrics;
  tracer: Tracer | undefined;
}

/** What the steps of a call and the background tasks share. */
export interface BrokerServices extends BrokerDeps {
  upstreams: Upstreams;
  connections: ConnectionEndpoints;
  approvedRequests(holder: RequestHolder): Promise<ApprovedRequest[]>;
  viewOf: RunViews;
  journal: Journal;
  outageLog: OutageLog;
  freshness: CatalogFreshness;
  capacity: Capacity;
  refusalQuota: RefusalQuota;
  credentialUsage: CredentialUsage;
}
