// Edits a provider's entry in a Connector's `spec.providers`.

import { ownValue } from "../../core/json.ts";
import type { Connector } from "../../core/manifest/manifest.ts";

/**
 * The Connector with the provider listed. Empty `groups` open it to everyone who has the Connector's tools. If
 * `groups` is undefined, an existing entry stays as it is.
 */
export function withProvider(
  connector: Connector,
  id: string,
  groups: readonly string[] | undefined,
): Connector {
  const { spec } = connector;
  if (groups === undefined && ownValue(spec.providers, id) !== undefined) return connector;
  const entry = groups?.length ? { groups: [...new Set(groups)].sort() } : {};
  return { ...connector, spec: { ...spec, providers: { ...spec.providers, [id]: entry } } };
}

export function withoutProvider(connector: Connector, id: string): Connector {
  const { providers = {}, ...spec } = connector.spec;
  const others = Object.entries(providers).filter(([other]) => other !== id);
  return {
    ...connector,
    spec: { ...spec, ...(others.length > 0 && { providers: Object.fromEntries(others) }) },
  };
}

/**
 * Whether the Connector now gives the provider to somebody who would lose it if its entry had only these groups.
 */
export function allowsOtherGroups({ spec }: Connector, id: string, groups: readonly string[] = []): boolean {
  const entry = ownValue(spec.providers, id);
  if (entry === undefined || groups.length === 0) return false;
  return entry.groups?.some((group) => !groups.includes(group)) ?? true;
}
