import { Fault } from "../../core/fault.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { assertPrerequisitesMet } from "../../core/manifest/templates/constraints.ts";
import { quoted } from "../../core/text/escape.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import { openProviderAdmin, type ProviderAdmin } from "../../io/providers/admin.ts";
import type { AdminApiProvider } from "../../io/providers/schemas.ts";
import { readSecret } from "../../io/secrets/source.ts";
import { assertNoHold } from "../connectors/held.ts";
import type { Control } from "../control.ts";
import { type LiveState, requireAppliedConnector } from "../state/live.ts";

export interface ProviderServer {
  name: string;
  /** The applied Connector. */
  connector: Connector;
  admin: ProviderAdmin;
}

const SETUP_HINT = "Apply a Connector with `template: open-connector` and an adminSecret.";

function chooseConnector(state: LiveState, name: string | undefined): Connector {
  const frontsProviders = ({ spec }: Connector): boolean => spec.terms?.providers !== undefined;
  if (name !== undefined) {
    const { manifest } = requireAppliedConnector(state, name);
    if (frontsProviders(manifest)) return manifest;
    throw new Fault("invalid_input", `Connector "${name}" has no providers.`, SETUP_HINT);
  }
  const all = [...state.policy.connectors.values()].map(({ manifest }) => manifest).filter(frontsProviders);
  const [only] = all;
  if (only === undefined) throw new Fault("not_found", "No applied Connector has providers.", SETUP_HINT);
  if (all.length === 1) return only;
  const names = all.map(({ metadata }) => metadata.name).join(", ");
  throw new Fault(
    "invalid_input",
    `Several Connectors have providers: ${names}.`,
    "Choose one, as with `toolgrant providers list --connector NAME`.",
  );
}

/**
 * Opens the admin API of a Connector's server. The URL and the admin secret both come from the applied Connector,
 * so neither a request nor a work tree can send the token to another host.
 */
export async function openProviderServer(
  control: Control,
  wanted: string | undefined,
): Promise<ProviderServer> {
  const state = await control.states.fresh();
  const connector = chooseConnector(state, wanted);
  assertPrerequisitesMet(connector);
  const { name } = connector.metadata;
  const { url, headers, adminSecret } = connector.spec;
  assertNoHold(state.holdList, name);
  if (adminSecret === undefined) {
    const hint = "Edit the Connector, so that its `adminSecret` names the server's admin token.";
    throw new Fault("secret_unavailable", `The applied Connector "${name}" has no admin token.`, hint);
  }
  const token = await readSecret(adminSecret, control.settings, control.workspace?.dir);
  return { name, connector, admin: openProviderAdmin(control.fetch, { url, headers, token }) };
}

export async function requireProvider(
  { name, admin }: ProviderServer,
  id: string,
): Promise<AdminApiProvider> {
  const provider = await admin.provider(id);
  if (provider !== undefined) return provider;
  const ids = (await admin.providers()).map(({ service }) => service);
  throw new Fault(
    "not_found",
    `Connector "${name}" offers no provider ${quoted(id)}.${didYouMean(id, ids)}`,
    "`toolgrant providers list` shows them.",
  );
}
