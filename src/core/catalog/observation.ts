// Compares what discoveries find with a Review, and quarantines the reviewed tools that have changed.
import { ownValue } from "../json.ts";
import type { Review, ReviewedTool } from "../manifest/manifest.ts";
import type { Catalog, CatalogTool } from "./catalog.ts";
import { compareTools } from "./compare.ts";
import { isSameTool, keepUnchangedTools } from "./matching.ts";

/**
 * A quarantined tool that changes back is trusted again after this many discoveries in a row have matched it.
 */
export const STEADY_DISCOVERIES = 3;

/**
 * A reviewed tool that a discovery did not match. `digest` is the reviewed one, so reviewing the changed tool
 * ends the quarantine. `seenAgain` counts the discoveries in a row that have matched it since.
 */
interface Quarantine {
  tool: string;
  digest: string;
  seenAgain: number;
}

/** The latest complete catalog of one endpoint, and the quarantines that its discoveries have led to. */
export interface Observation {
  catalog: Catalog;
  quarantines: Quarantine[];
}

/**
 * Only the first two can be called. `confirmed`: the upstream lists the tool exactly as reviewed.
 * `compatible`: it changed in a way that the Review allows. `quarantined`: a discovery did not match it, and
 * it is not yet steady. `unverified`: no discovery has confirmed the reviewed definition.
 */
export type ToolStatus = "confirmed" | "compatible" | "quarantined" | "unverified";

function matchReviewed(
  reviewed: ReviewedTool,
  onChange: Review["spec"]["onChange"],
  discovered: CatalogTool | undefined,
): ToolStatus {
  if (discovered === undefined || discovered.requiresTasks) return "unverified";
  if (isSameTool(reviewed, discovered)) return "confirmed";
  const tolerated =
    onChange === "allow-compatible" && compareTools(reviewed.definition, discovered.definition).compatible;
  return tolerated ? "compatible" : "unverified";
}

/** The observation that follows `previous` once a complete discovery has found the catalog `found`. */
export function nextObservation(
  previous: Observation | undefined,
  found: Catalog,
  review: Review | undefined,
): Observation {
  const catalog = keepUnchangedTools(found, previous?.catalog);
  if (review === undefined) return { catalog, quarantines: [] };
  const discovered = new Map(catalog.tools.map((tool) => [tool.name, tool]));
  const earlier = new Map(previous?.quarantines.map((quarantine) => [quarantine.tool, quarantine]));
  const quarantines = Object.entries(review.spec.tools).flatMap(([tool, reviewed]): Quarantine[] => {
    const { digest } = reviewed;
    if (matchReviewed(reviewed, review.spec.onChange, discovered.get(tool)) === "unverified")
      return [{ tool, digest, seenAgain: 0 }];
    const before = earlier.get(tool);
    if (before?.digest !== digest || before.seenAgain + 1 >= STEADY_DISCOVERIES) return [];
    return [{ tool, digest, seenAgain: before.seenAgain + 1 }];
  });
  return { catalog, quarantines };
}

/** The status of each tool of a Review, by name. */
export function computeToolStatuses(
  review: Review,
  observation: Observation | undefined,
): Map<string, ToolStatus> {
  const { tools, onChange } = review.spec;
  const discovered = new Map(observation?.catalog.tools.map((tool) => [tool.name, tool]));
  const statuses = new Map(
    Object.entries(tools).map(([name, reviewed]) => [
      name,
      matchReviewed(reviewed, onChange, discovered.get(name)),
    ]),
  );
  for (const { tool, digest, seenAgain } of observation?.quarantines ?? []) {
    // If the Review was set to `allow-compatible` after a compatible change, the quarantine ends at once,
    // without waiting for the tool to be steady.
    const nowTolerated = seenAgain === 0 && statuses.get(tool) === "compatible";
    if (ownValue(tools, tool)?.digest === digest && !nowTolerated) statuses.set(tool, "quarantined");
  }
  return statuses;
}
