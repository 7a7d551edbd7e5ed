import { memoize } from "../collections.ts";
import type { JsonObject } from "../json.ts";
import { FIXED_LIMITS } from "../manifest/limits.ts";
import { eachValue } from "./json-values.ts";

/** The keys of a `tools/list` entry that are left out of the tool's `definition`. */
export const NON_DEFINITION_KEYS: readonly string[] = ["name", "icons", "execution", "_meta"];

export const SCHEMA_FIELDS: readonly string[] = ["inputSchema", "outputSchema"];

export interface CatalogTool {
  name: string;
  digest: string;
  /** The tool as discovered, without `name`, `icons`, `execution` and `_meta`. */
  definition: JsonObject;
  requiresTasks: boolean;
  /**
   * Set if the definition could not be digested or stored, and says why. `definition` is then empty, and the
   * tool matches no Review.
   */
  defect?: string;
}

/** All the tools that one discovery found, sorted by name. */
export interface Catalog {
  digest: string;
  tools: CatalogTool[];
}

export const toolsByName = memoize(
  ({ tools }: Catalog): ReadonlyMap<string, CatalogTool> => new Map(tools.map((tool) => [tool.name, tool])),
);

/**
 * Much deeper than any tool that can be reviewed, but shallow enough that serialising cannot overflow the
 * stack.
 */
const MAX_STORED_DEPTH = 2 * FIXED_LIMITS.schemaDepth;
const LONE_SURROGATE = /\p{Cs}/u;

/**
 * Says why a tool has no canonical (RFC 8785) form to digest, or would not come back from storage unchanged.
 * Returns undefined for a normal tool.
 */
export function findDefect(name: string, definition: JsonObject): string | undefined {
  const found = { deep: false, malformed: LONE_SURROGATE.test(name), infinite: false };
  eachValue(definition, (value, depth, key = "") => {
    found.deep ||= depth > MAX_STORED_DEPTH;
    found.malformed ||= LONE_SURROGATE.test(key) || (typeof value === "string" && LONE_SURROGATE.test(value));
    found.infinite ||= typeof value === "number" && !Number.isFinite(value);
  });
  if (found.deep)
    return `Its definition is nested deeper than the limit of ${FIXED_LIMITS.schemaDepth} levels.`;
  if (found.malformed) return "It has text that is not valid Unicode (a lone surrogate).";
  return found.infinite ? "It has a number that is too large for a 64-bit float." : undefined;
}
