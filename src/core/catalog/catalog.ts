import type { JsonObject } from "../json.ts";

/** The keys of a listed tool that are no part of its definition. */
export const OUTSIDE_DEFINITION: readonly string[] = ["name", "icons", "execution", "_meta"];

export interface CatalogTool {
  name: string;
  digest: string;
  /** The tool as discovered, without `name`, `icons`, `execution` and `_meta`. */
  definition: JsonObject;
  requiresTasks: boolean;
  /** Why the definition could be neither digested nor stored. It is then empty, and matches no Review. */
  defect?: string;
}

/** One complete listing, sorted by name. */
export interface Catalog {
  digest: string;
  tools: CatalogTool[];
}
