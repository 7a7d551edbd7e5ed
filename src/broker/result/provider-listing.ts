// Filters the result of a tool that lists providers, so that it shows only those that the caller may use.
import { isNumber } from "../../core/exact-number.ts";
import { isJsonObject, type Json, type JsonObject, ownValue } from "../../core/json.ts";
import { parseJson } from "../../core/json-text.ts";
import { mayUseProvider } from "../../core/policy/providers.ts";
import type { Caller, Snapshot, ToolPolicy } from "../../core/policy/snapshot.ts";
import { jsonTextBlock } from "./reply.ts";

export interface ProviderListing {
  /** The keys that lead to the array of items. */
  path: string[];
  /** The field of an item that names its provider. */
  field: string;
  mayShow(provider: string): boolean;
}

/** How to filter this tool's result, or undefined if the tool does not list providers. */
export function providerListingOf(
  snapshot: Snapshot,
  tool: ToolPolicy,
  caller: Caller,
): ProviderListing | undefined {
  const { name } = tool.connector;
  // A run uses the tool that it froze, which may date from before the Connector had providers, so the live
  // Connector is asked first.
  const frozen = tool.connector.manifest.spec.terms?.providers;
  const live = snapshot.policy.connectors.get(name)?.manifest.spec.terms?.providers;
  const listing = ownValue(live?.listings, tool.name) ?? ownValue(frozen?.listings, tool.name);
  return (
    listing && {
      path: listing.items.split("."),
      field: listing.field,
      mayShow: (provider) => mayUseProvider(snapshot, name, provider, caller),
    }
  );
}

/**
 * Returns undefined if the value does not have the expected shape. A string, array or object beside the path
 * counts as unexpected too, since it could name a provider.
 */
function filterAtPath(
  value: Json | undefined,
  [step, ...rest]: string[],
  listing: ProviderListing,
): Json | undefined {
  if (step === undefined) {
    if (!Array.isArray(value)) return undefined;
    const providers = value.map((item) => (isJsonObject(item) ? ownValue(item, listing.field) : undefined));
    if (!providers.every((provider) => typeof provider === "string")) return undefined;
    return value.filter((_, index) => listing.mayShow(providers[index] ?? ""));
  }
  if (!isJsonObject(value)) return undefined;
  const isHarmless = ([key, other]: [string, Json]): boolean =>
    key === step || other === null || typeof other === "boolean" || isNumber(other);
  const inner = Object.entries(value).every(isHarmless)
    ? filterAtPath(ownValue(value, step), rest, listing)
    : undefined;
  return inner === undefined ? undefined : { ...value, [step]: inner };
}

function filterTextBlock(block: Json, listing: ProviderListing): Json | undefined {
  if (!isJsonObject(block) || typeof block.text !== "string") return undefined;
  try {
    const kept = filterAtPath(parseJson(block.text), listing.path, listing);
    return kept && jsonTextBlock(kept);
  } catch {
    return undefined;
  }
}

/** An error's text could name any provider, so only its code is passed on. */
function errorCodeOnly({ structuredContent }: JsonObject): JsonObject {
  const error = isJsonObject(structuredContent) ? structuredContent.error : undefined;
  const code = isJsonObject(error) && typeof error.code === "string" ? error.code : "";
  const payload = { ok: false, error: { code: /^[a-z_]{1,64}$/.test(code) ? code : "listing_failed" } };
  return {
    content: [jsonTextBlock(payload)],
    structuredContent: payload,
    isError: true,
  };
}

/** Filters every text block and `structuredContent`. Returns undefined if any of them has an unexpected shape. */
export function filterProviderListing(result: JsonObject, listing: ProviderListing): JsonObject | undefined {
  if (result.isError === true) return errorCodeOnly(result);
  const blocks = Array.isArray(result.content) ? result.content : [];
  const content = blocks.map((block) => filterTextBlock(block, listing));
  if (!content.every((block) => block !== undefined)) return undefined;
  if (result.structuredContent === undefined) return { content };
  const structuredContent = filterAtPath(result.structuredContent, listing.path, listing);
  return structuredContent === undefined ? undefined : { content, structuredContent };
}
