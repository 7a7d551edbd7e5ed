import type { ProviderRecord } from "../../control/audit/receipt-format.ts";
import { own } from "../../core/json.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { admittanceTo, providerUse } from "../../core/policy/providers.ts";
import { inertLine } from "../../core/text/inert.ts";
import type { BrokerCall } from "../types.ts";

const MAX_ID_LENGTH = 200;

/** It is the caller's text, and in a refusal unchecked. */
const recordedId = (id: string | undefined): string | null =>
  id ? inertLine(id.slice(0, MAX_ID_LENGTH)) : null;

/** What a receipt says of the provider that a call named, or of a listing that was not cut down by groups. */
export function providerRecord(
  connector: Connector,
  tool: string,
  call: BrokerCall,
  admitted: boolean,
): ProviderRecord | undefined {
  const { terms, providers = {} } = connector.spec;
  if (terms?.providers === undefined) return undefined;
  const use = providerUse(connector, tool, call.arguments, call.identity);
  const listed = use === undefined && own(terms.providers.listings, tool) ? Object.keys(providers) : [];
  const bypasses =
    use?.admittance === "admin" ||
    listed.some((id) => admittanceTo(connector, id, call.identity) === "admin");
  return {
    provider: recordedId(use?.provider),
    actionId: recordedId(use?.actionId),
    requiredGroups: use?.requiredGroups ? [...use.requiredGroups] : null,
    adminBypass: admitted && bypasses,
  };
}
