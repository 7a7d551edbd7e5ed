import type { JsonObject } from "../json.ts";

export interface CatalogTool {
  name: string;
  digest: string;
  /** The tool as discovered, without `name`, `icons`, `execution` and `_meta`. */
  definition: JsonObject;
  requiresTasks: boolean;
}

/** One complete listing, sorted by name. */
export interface Catalog {
  digest: string;
  tools: CatalogTool[];
}
