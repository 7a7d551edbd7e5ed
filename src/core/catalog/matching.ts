// Recognises a reviewed tool or catalog in a discovery. A digest depends on the order of a schema's sets, and must go on
// doing so for stored Reviews and pins to stay valid, so comparing digests alone would take a reordered set for a change.
import { ownValue } from "../json.ts";
import type { Review } from "../manifest/manifest.ts";
import { type Catalog, type CatalogTool, toolsByName } from "./catalog.ts";
import { catalogDigest, toolDigest } from "./digests.ts";
import { isSameDefinition, withSortedSets } from "./ordering.ts";

type ToolVersion = Pick<CatalogTool, "digest" | "definition">;
type ReviewedTools = Review["spec"]["tools"];

/** Whether the server lists a tool as it was known, apart from the order of its sets. */
export function isSameTool(known: ToolVersion, listed: CatalogTool): boolean {
  if (known.digest === listed.digest) return true;
  return listed.defect === undefined && isSameDefinition(known.definition, listed.definition);
}

function digestWithReviewed(
  { tools }: Catalog,
  reviewed: ReviewedTools,
  digestOfOther: (tool: CatalogTool) => string,
): string {
  return catalogDigest(
    tools.map((tool) => {
      const known = ownValue(reviewed, tool.name);
      return known !== undefined && isSameTool(known, tool) ? known.digest : digestOfOther(tool);
    }),
  );
}

/**
 * What a Review with these tools records as its `discovery`. It is the digest that the catalog has with the reviewed
 * tools' sets in their reviewed order and all other sets sorted, so no reordering changes it.
 */
export function discoveryDigest(catalog: Catalog, reviewed: ReviewedTools): string {
  return digestWithReviewed(catalog, reviewed, ({ name, digest, definition, defect }) =>
    defect === undefined ? toolDigest(name, withSortedSets(definition)) : digest,
  );
}

/** Whether `digest`, a catalog's own or a Review's `discovery`, is of this catalog. */
export function isSameCatalog(digest: string, catalog: Catalog, reviewed: ReviewedTools = {}): boolean {
  return (
    digest === catalog.digest ||
    digest === digestWithReviewed(catalog, reviewed, (tool) => tool.digest) ||
    digest === discoveryDigest(catalog, reviewed)
  );
}

/**
 * `catalog`, but with each tool that is the same as in `previous` left as it was there. So a server that reorders sets or
 * keys changes neither the stored catalog's digest nor what agents are shown.
 */
export function keepUnchangedTools(catalog: Catalog, previous: Catalog | undefined): Catalog {
  const tools = catalog.tools.map((tool) => {
    const before = previous && toolsByName(previous).get(tool.name);
    const isComparable = before?.requiresTasks === tool.requiresTasks && before.defect === tool.defect;
    return isComparable && isSameTool(before, tool) ? before : tool;
  });
  return { digest: catalogDigest(tools.map(({ digest }) => digest)), tools };
}
