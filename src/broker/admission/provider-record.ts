import type { ProviderRecord } from "../../control/audit/receipt-format.ts";
import { ownValue } from "../../core/json.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { providerAccess, providerUse } from "../../core/policy/providers.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { BrokerCall } from "../types.ts";

const MAX_ID_LENGTH = 200;

/** The id comes from the caller, and in a refused call nothing has checked it, so it is cut short and escaped. */
const recordedId = (id: string | undefined): string | null =>
  id ? escapeLine(id.slice(0, MAX_ID_LENGTH)) : null;

/**
 * The receipt's fields about providers: which one the call named, and whether an administrator bypassed its
 * required groups, in a call or in a listing. Returns undefined for a Connector that has no providers.
 */
export function providerRecord(
  connector: Connector,
  tool: string,
  call: BrokerCall,
  isAllowed: boolean,
): ProviderRecord | undefined {
  const { terms, providers = {} } = connector.spec;
  if (terms?.providers === undefined) return undefined;
  const use = providerUse(connector, tool, call.arguments, call.identity);
  const listed = use === undefined && ownValue(terms.providers.listings, tool) ? Object.keys(providers) : [];
  const bypasses =
    use?.access === "admin" || listed.some((id) => providerAccess(connector, id, call.identity) === "admin");
  return {
    provider: recordedId(use?.provider),
    actionId: recordedId(use?.actionId),
    requiredGroups: use?.requiredGroups ? [...use.requiredGroups] : null,
    adminBypass: isAllowed && bypasses,
  };
}
