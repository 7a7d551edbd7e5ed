import { own } from "../json.ts";
import type { Review, ReviewedTool } from "../manifest/manifest.ts";
import type { Catalog, CatalogTool } from "./catalog.ts";
import { compareTools } from "./compare.ts";

/** So many discoveries in a row must agree before a tool that changed back is trusted again. */
export const STEADY_DISCOVERIES = 3;

/** A reviewed digest that a discovery contradicted, and how often it has been seen again since. */
interface Quarantine {
  tool: string;
  digest: string;
  seenAgain: number;
}

/** What complete discoveries of one endpoint have shown. */
export interface Observation {
  catalog: Catalog;
  quarantines: Quarantine[];
}

export type Standing = "confirmed" | "compatible" | "quarantined" | "unverified";

function match(
  reviewed: ReviewedTool,
  onChange: Review["spec"]["onChange"],
  seen: CatalogTool | undefined,
): Standing {
  if (seen === undefined || seen.requiresTasks) return "unverified";
  if (seen.digest === reviewed.digest) return "confirmed";
  const tolerated =
    onChange === "allow-compatible" && compareTools(reviewed.definition, seen.definition).compatible;
  return tolerated ? "compatible" : "unverified";
}

/** Folds one complete discovery into what was known. */
export function observe(
  previous: Observation | undefined,
  catalog: Catalog,
  review: Review | undefined,
): Observation {
  if (review === undefined) return { catalog, quarantines: [] };
  const seen = new Map(catalog.tools.map((tool) => [tool.name, tool]));
  const earlier = new Map(previous?.quarantines.map((quarantine) => [quarantine.tool, quarantine]));
  const quarantines = Object.entries(review.spec.tools).flatMap(([tool, reviewed]): Quarantine[] => {
    const { digest } = reviewed;
    if (match(reviewed, review.spec.onChange, seen.get(tool)) === "unverified")
      return [{ tool, digest, seenAgain: 0 }];
    const before = earlier.get(tool);
    if (before?.digest !== digest || before.seenAgain + 1 >= STEADY_DISCOVERIES) return [];
    return [{ tool, digest, seenAgain: before.seenAgain + 1 }];
  });
  return { catalog, quarantines };
}

/** The standing of each tool of a Review. */
export function standingsOf(review: Review, observation: Observation | undefined): Map<string, Standing> {
  const { tools, onChange } = review.spec;
  const seen = new Map(observation?.catalog.tools.map((tool) => [tool.name, tool]));
  const standings = new Map(
    Object.entries(tools).map(([name, reviewed]) => [name, match(reviewed, onChange, seen.get(name))]),
  );
  for (const { tool, digest, seenAgain } of observation?.quarantines ?? []) {
    // A Review that has since begun to allow compatible changes need not wait for the tool to be steady.
    const nowTolerated = seenAgain === 0 && standings.get(tool) === "compatible";
    if (own(tools, tool)?.digest === digest && !nowTolerated) standings.set(tool, "quarantined");
  }
  return standings;
}
