import { sortedByListedName, visibleTool } from "../../../src/core/policy/list.ts";

/**
 * The definitions that `tools/list` shows, found by deciding every tool. A broker must get the same from
 * listing-cache.ts, which shares that work between callers.
 */
export function listTools(snapshot, caller, connector, at) {
  const { byExposedName, connectors } = snapshot.policy;
  const tools = connector === undefined ? byExposedName : connectors.get(connector)?.tools;
  const visible = [...(tools?.values() ?? [])].flatMap(
    (tool) => visibleTool(snapshot, { caller, connector, at }, tool) ?? [],
  );
  return sortedByListedName(visible).map(({ definition }) => definition);
}
