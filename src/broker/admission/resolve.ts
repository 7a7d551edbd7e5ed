import { openEndpoint, readyEndpoint } from "../../control/connectors/endpoints.ts";
import type { State } from "../../control/state/states.ts";
import { Fault } from "../../core/fault.ts";
import { decide } from "../../core/policy/decide.ts";
import type { Decision, Refusal } from "../../core/policy/decision.ts";
import type { Permit, ToolPolicy } from "../../core/policy/snapshot.ts";
import type { Problem } from "../../core/status/format.ts";
import type { Endpoint } from "../../io/mcp/endpoint.ts";
import type { Session } from "../../io/mcp/exchange.ts";
import { type Call, ownerOf } from "../contract.ts";
import { failureOf } from "../result/failure.ts";
import { type Listing, listingOf } from "../result/listing.ts";
import type { Services } from "../services.ts";
import { type Allowed, lacksSourceState, NO_SOURCE_STATE, type Terms, termsOf } from "./obligations.ts";

export interface Ready {
  kind: "ready";
  tool: ToolPolicy;
  permit: Permit;
  terms: Terms;
  /** For a tool that lists providers. */
  listing: Listing | undefined;
  endpoint: Endpoint;
  /** Whoever holds this must release it. */
  session: Session;
}

export interface Refused {
  kind: "refused";
  refusal: Refusal;
  tool?: ToolPolicy | undefined;
  permit?: Permit | undefined;
  /** For the operator, where that differs from what the caller is told. */
  cause?: string;
}

export type Prepared =
  | Ready
  | Refused
  /** The catalog was checked, so decide on the new state. */
  | { kind: "again" }
  /** The server must be contacted, which cached state and a cached key are not enough for. */
  | { kind: "unconfirmed" };

export function decideCall(state: State, call: Call): Decision {
  const named = call.connector === undefined ? state.policy.byExposedName.get(call.name) : undefined;
  return decide(state, {
    caller: call.identity,
    connector: call.connector ?? named?.connector.name ?? "",
    tool: named?.name ?? call.name,
    arguments: call.arguments,
    at: Date.now(),
  });
}

function unreachable({ tool, permit }: Allowed, { code, message, hint }: Problem): Refused {
  const problem = {
    code:
      code === "upstream_refused" || code === "login_required" ? "upstream_refused" : "upstream_unreachable",
    message,
    hint,
  } as const;
  const { refusal, cause } = failureOf(
    { kind: "unsent", problem },
    tool.reviewed.effect,
    tool.connector.limits,
  );
  return { kind: "refused", refusal, tool, permit, cause };
}

async function openSession(
  services: Services,
  state: State,
  call: Call,
  allowed: Allowed,
  confirmed: boolean,
): Promise<Prepared> {
  const { tool, permit } = allowed;
  const terms = termsOf(state, call, allowed);
  if (lacksSourceState(terms, call)) return { kind: "refused", refusal: NO_SOURCE_STATE, tool, permit };
  const owner = ownerOf(call.identity);
  const { connector, active } = state.connection(tool.connector);
  if (active === undefined) return { kind: "again" };
  try {
    const ready = readyEndpoint(services.control, connector.manifest, active);
    if (!confirmed && !(ready && services.upstreams.isReady(ready, owner))) return { kind: "unconfirmed" };
    const endpoint = ready ?? (await openEndpoint(services.control, connector.manifest, active));
    const prepared = await services.upstreams.prepare(endpoint, owner);
    if (prepared.kind === "problem") return unreachable(allowed, prepared.problem);
    const listing = listingOf(state, tool, call.identity);
    return { kind: "ready", tool, permit, terms, listing, endpoint, session: prepared.session };
  } catch (error) {
    if (!(error instanceof Fault) || error.code === "store_unavailable") throw error;
    return unreachable(allowed, error);
  }
}

/** A new discovery could change this decision. */
function restsOnCatalog(decision: Decision): boolean {
  return decision.kind === "allowed" || ["tool_changed", "not_verified"].includes(decision.refusal.code);
}

/** All that comes before admission. `confirmed`: the database has vouched for this state and key. */
export async function prepare(
  services: Services,
  state: State,
  call: Call,
  calledAt: number,
  confirmed: boolean,
): Promise<Prepared> {
  const decision = decideCall(state, call);
  const connector = decision.tool?.connector;
  const { freshness } = services;
  if (
    connector &&
    restsOnCatalog(decision) &&
    freshness.isStale(state, state.connection(connector), calledAt)
  ) {
    if (!confirmed) return { kind: "unconfirmed" };
    const problem = await freshness.recheck(state.connection(connector), call.identity, calledAt);
    if (problem === undefined) return { kind: "again" };
    if (decision.kind === "allowed") return unreachable(decision, problem);
  }
  return decision.kind === "allowed" ? openSession(services, state, call, decision, confirmed) : decision;
}
