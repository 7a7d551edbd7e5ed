// The one place that picks the credential with which a call goes upstream.
import { cachedEndpoint, openEndpoint } from "../../control/connectors/endpoints.ts";
import type { Control } from "../../control/control.ts";
import type { Actor } from "../../control/identity/actor.ts";
import type { LiveState } from "../../control/state/live.ts";
import type { ConnectorPolicy } from "../../core/policy/snapshot.ts";
import type { UpstreamEndpoint } from "../../io/mcp/endpoint.ts";

/** A run's session is filed under this prefix and the run's id. */
export const RUN_SESSION_PREFIX = "run:";

/** How one call authenticates upstream. An `UpstreamEndpoint` is the server's address together with the credential. */
export interface CallCredential {
  /** Whose upstream session the call uses, where the server keeps sessions: each run and subject has its own. */
  sessionOwner: string;
  /** Returns undefined if getting a token would take a query or a request. Throws `keyring_unavailable`. */
  cachedEndpoint(): UpstreamEndpoint | undefined;
  /** Loads or renews an OAuth token if need be. Throws a Fault that says why there is no credential. */
  loadEndpoint(): Promise<UpstreamEndpoint>;
}

/**
 * Every caller uses the Connector's active credential version. `state` is the caller's own view, so for a run that
 * is the version that the run froze. Returns undefined if the Connector needs a credential and has none.
 */
export function pickCredential(
  control: Control,
  state: LiveState,
  caller: Actor,
  connector: ConnectorPolicy,
): CallCredential | undefined {
  const { connector: live, active } = state.connection(connector);
  if (active === undefined) return undefined;
  return {
    sessionOwner: caller.run ? RUN_SESSION_PREFIX + caller.run.id : caller.subject,
    cachedEndpoint: () => cachedEndpoint(control, live.manifest, active),
    loadEndpoint: () => openEndpoint(control, live.manifest, active),
  };
}
