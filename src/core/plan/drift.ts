// Drift is where applied state differs from git, or an upstream tool differs from its Review.
import type { CatalogTool } from "../catalog/catalog.ts";
import { compareTools } from "../catalog/compare.ts";
import { isSameCatalog, isSameTool } from "../catalog/matching.ts";
import {
  computeToolStatuses,
  type Observation,
  STEADY_DISCOVERIES,
  type ToolStatus,
} from "../catalog/observation.ts";
import { withSetOrderOf } from "../catalog/ordering.ts";
import { sortedBy } from "../collections.ts";
import { diffManifest, diffTool } from "../manifest/diff.ts";
import type { ManifestRecord, Review } from "../manifest/manifest.ts";
import type { ConnectorPolicy, Policy, ToolPolicy } from "../policy/snapshot.ts";
import { changedObjects, listChanges } from "./changes.ts";
import type { DriftEntry, DriftReport } from "./drift-format.ts";

const GIT_SUMMARY = {
  create: "is in git, and not yet applied",
  update: "differs in git from what is applied",
  delete: "is gone from git, and still applied",
};

/** The objects that differ between git and live state. */
export function gitDrift(desired: readonly ManifestRecord[], live: readonly ManifestRecord[]): DriftEntry[] {
  return listChanges(changedObjects(desired, live)).map(
    ({ action, object: { manifest }, before, after }) => ({
      type: "git",
      kind: manifest.kind,
      name: manifest.metadata.name,
      summary: GIT_SUMMARY[action],
      ...(before && after && { diff: diffManifest(before, after) }),
    }),
  );
}

type UpstreamDrift = Pick<DriftReport, "drift" | "newTools">;

/**
 * The reviewed tools that differ in the last discovery. Connectors that are disabled, or have had no discovery,
 * are skipped.
 */
export function upstreamDrift(
  policy: Policy,
  observationOf: (connector: string) => Observation | undefined,
): UpstreamDrift {
  const found = sortedBy([...policy.connectors.values()], ({ name }) => name).flatMap((connector) => {
    if (!connector.manifest.spec.enabled || connector.review === undefined) return [];
    const observation = observationOf(connector.name);
    return observation === undefined
      ? []
      : [connectorDrift(connector, connector.review.manifest, observation)];
  });
  return { drift: found.flatMap(({ drift }) => drift), newTools: found.flatMap(({ newTools }) => newTools) };
}

function connectorDrift(connector: ConnectorPolicy, review: Review, observation: Observation): UpstreamDrift {
  const { catalog, quarantines } = observation;
  const statuses = computeToolStatuses(review, observation);
  const seen = new Map(catalog.tools.map((tool) => [tool.name, tool]));
  const seenAgain = new Map(quarantines.map(({ tool, seenAgain }) => [tool, seenAgain]));

  const drift = sortedBy([...connector.tools.values()], ({ name }) => name).flatMap((tool): DriftEntry[] => {
    const status = statuses.get(tool.name) ?? "unverified";
    if (status === "confirmed") return [];
    const { summary, ...facts } = describeUpstreamChange(
      tool,
      seen.get(tool.name),
      seenAgain.get(tool.name) ?? 0,
    );
    return [
      {
        type: "upstream",
        kind: "Review",
        name: review.metadata.name,
        connector: connector.name,
        tool: tool.name,
        summary: `${summary}; ${CONSEQUENCE[status]}`,
        ...facts,
        callable: status === "compatible",
        grants: tool.permits.map(({ grant }) => grant.metadata.name),
      },
    ];
  });

  // If the catalog is still the one that the Review was made from, its unreviewed tools were left out on purpose,
  // and are not new.
  const unreviewed = isSameCatalog(review.spec.discovery, catalog, review.spec.tools) ? [] : catalog.tools;
  const newTools = unreviewed
    .filter(({ name }) => !connector.tools.has(name))
    .map(({ name }) => ({ connector: connector.name, tool: name }));
  return { drift, newTools };
}

const CONSEQUENCE: Record<Exclude<ToolStatus, "confirmed">, string> = {
  compatible: "still callable, as reviewed",
  quarantined: "quarantined",
  unverified: "not callable until a discovery confirms it",
};

type UpstreamChange = Pick<DriftEntry, "summary" | "upstream" | "changes" | "diff" | "compatible">;

function describeUpstreamChange(
  { reviewed }: ToolPolicy,
  seen: CatalogTool | undefined,
  seenAgain: number,
): UpstreamChange {
  if (seen === undefined) return { upstream: "vanished", summary: "is no longer listed", compatible: false };
  const steadiness = `not yet steady (${seenAgain} of ${STEADY_DISCOVERIES} discoveries)`;
  const isSame = isSameTool(reviewed, seen);
  if (isSame && !seen.requiresTasks) {
    return { upstream: "back", summary: `is back as reviewed, but ${steadiness}` };
  }
  const compared = compareTools(reviewed.definition, seen.definition);
  const compatible = compared.compatible && !seen.requiresTasks;
  const changed = compatible ? "changed compatibly" : "changed incompatibly";
  return {
    upstream: "changed",
    summary: seenAgain > 0 ? `${changed}, and is ${steadiness}` : changed,
    changes: [
      ...(seen.requiresTasks ? ["now requires tasks, which toolgrant does not offer"] : []),
      ...compared.changes,
    ],
    ...(!isSame && {
      diff: diffTool(reviewed.definition, withSetOrderOf(seen.definition, reviewed.definition)),
    }),
    compatible,
  };
}
