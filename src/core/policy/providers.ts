// One server may front many providers. An argument names one, and the Connector says who may use each.
import { type JsonObject, ownValue } from "../json.ts";
import type { Connector } from "../manifest/manifest.ts";
import { lineageOf } from "./projects.ts";
import type { Caller, Snapshot } from "./snapshot.ts";

/**
 * Whether a caller may use a provider. `admin`: only as an administrator, being in none of its groups.
 * `restricted`: no, being in none of its groups. `unlisted`: no, the Connector does not list it.
 */
type ProviderAccess = "allowed" | "admin" | "restricted" | "unlisted";

interface ProviderUse {
  provider: string;
  actionId: string | undefined;
  /** Empty if the provider is open to all, and undefined if the Connector does not list it. */
  requiredGroups: readonly string[] | undefined;
  access: ProviderAccess;
}

export function providerAccess({ spec }: Connector, provider: string, caller: Caller): ProviderAccess {
  const entry = ownValue(spec.providers, provider);
  if (entry === undefined) return "unlisted";
  if (entry.groups?.some((group) => caller.groups.includes(group)) ?? true) return "allowed";
  return caller.admin === true && caller.run === undefined ? "admin" : "restricted";
}

export function isProviderAllowed(access: ProviderAccess): boolean {
  return access === "allowed" || access === "admin";
}

/** The argument by which a call of this tool names its provider. */
export function providerArgument({ spec }: Connector, tool: string): string | undefined {
  return ownValue(spec.terms?.providers?.arguments, tool)?.argument;
}

/**
 * The provider that a call names, and whether the caller may use it. Undefined if the tool takes no provider, or
 * if it is a listing tool that is called without one, to list them all.
 */
export function providerUse(
  connector: Connector,
  tool: string,
  args: JsonObject,
  caller: Caller,
): ProviderUse | undefined {
  const constraints = connector.spec.terms?.providers;
  const naming = ownValue(constraints?.arguments, tool);
  if (naming === undefined) return undefined;
  const value = ownValue(args, naming.argument);
  if ((value === undefined || value === "") && ownValue(constraints?.listings, tool) !== undefined)
    return undefined;

  const text = typeof value === "string" ? value : "";
  const [provider = ""] = naming.separator === undefined ? [text] : text.split(naming.separator, 1);
  const entry = ownValue(connector.spec.providers, provider);
  return {
    provider,
    actionId: naming.separator === undefined ? undefined : text,
    requiredGroups: entry && (entry.groups ?? []),
    access: providerAccess(connector, provider, caller),
  };
}

/**
 * Whether a listing tool's result may show this provider to the caller. As for a call, a run's frozen manifests
 * and the runs above it must allow it too.
 */
export function mayUseProvider(
  snapshot: Snapshot,
  connector: string,
  provider: string,
  caller: Caller,
): boolean {
  const { policy, frozen = policy } = snapshot;
  return [policy, frozen].every(({ connectors }) => {
    const manifest = connectors.get(connector)?.manifest;
    return (
      manifest && lineageOf(caller).every((one) => isProviderAllowed(providerAccess(manifest, provider, one)))
    );
  });
}
