import { buildCatalog } from "../../../src/core/catalog/build.ts";
import { nextObservation } from "../../../src/core/catalog/observation.ts";
import { DEFAULT_LIMITS } from "../../../src/core/manifest/limits.ts";
import { upstreamDrift } from "../../../src/core/plan/drift.ts";
import { compiled } from "../../support/compiled.ts";

/** From a `tools/list` result, or from definitions by name. */
export function catalogOf(tools) {
  const listed = Array.isArray(tools)
    ? tools
    : Object.entries(tools).map(([name, tool]) => ({ name, ...tool }));
  return buildCatalog(listed, DEFAULT_LIMITS).catalog;
}

/** The drift of manifests with one Connector, after discoveries that found these tools in turn. */
export function drifted(manifests, ...discoveries) {
  const { policy } = compiled(...manifests);
  const [{ review }] = policy.connectors.values();
  const observation = discoveries.reduce(
    (last, tools) => nextObservation(last, catalogOf(tools), review.manifest),
    undefined,
  );
  return { formatVersion: 1, ...upstreamDrift(policy, () => observation), unchecked: [] };
}
