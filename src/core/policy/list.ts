import { listedTool } from "../catalog/listing.ts";
import type { Narrowing } from "../catalog/narrow.ts";
import type { JsonObject } from "../json.ts";
import { compareNames, groupedBy } from "../lists.ts";
import type { ArgumentRule } from "../manifest/manifest.ts";
import { toolRoundsOf } from "../manifest/templates/terms.ts";
import { memoize } from "../memoize.ts";
import type { Scalar } from "./conditions/condition.ts";
import { valueProblem } from "./conditions/table.ts";
import { decide, permitsFor } from "./decide.ts";
import type { Caller, Permit, Policy, Snapshot, ToolPolicy } from "./snapshot.ts";
import { filled, hasVariables, isTextWithVariables } from "./variables.ts";

function listedValues({ equals, oneOf }: ArgumentRule): readonly Scalar[] {
  return equals === undefined ? (oneOf ?? []) : [equals];
}

/** For each argument with `equals` or `oneOf`, the values that every rule on it accepts. */
function narrowingsOf({ rules }: Permit, caller: Caller): Narrowing[] {
  return [...groupedBy(rules, ({ path }) => path)].flatMap(([path, ruled]) => {
    const onPath = ruled.map(({ rule }) => rule);
    const named = onPath
      .flatMap(listedValues)
      .flatMap((value) => (isTextWithVariables(value) ? (filled(value, caller) ?? []) : value));
    const values = [...new Set(named)].filter((value) =>
      onPath.every((rule) => valueProblem(rule, value, caller) === undefined),
    );
    return values.length === 0 ? [] : [{ path: path.split("."), values }];
  });
}

/** Whether a Grant narrows a listed schema, and whether it does so alike for every caller. */
const narrowingKind = memoize((rules: Permit["rules"]): "none" | "fixed" | "personal" => {
  if (rules.every(({ rule }) => listedValues(rule).length === 0)) return "none";
  return hasVariables(JSON.stringify(rules)) ? "personal" : "fixed";
});

/** A tool's listings that do not depend on the caller, by the Grant that narrows them, if one does. */
const sharedListings = memoize((_tool: ToolPolicy) => new Map<Permit | undefined, JsonObject>());

function listingOf(tool: ToolPolicy, only: Permit | undefined, caller: Caller): JsonObject {
  const kind = only === undefined ? "none" : narrowingKind(only.rules);
  const permit = kind === "none" ? undefined : only;
  const shared = sharedListings(tool);
  const listing =
    shared.get(permit) ??
    listedTool(tool.name, tool.reviewed.definition, permit ? narrowingsOf(permit, caller) : []);
  if (kind !== "personal") shared.set(permit, listing);
  return listing;
}

const grantedTools = memoize(({ byExposedName }: Policy): ToolPolicy[] =>
  [...byExposedName.values()]
    .filter(({ permits }) => permits.length > 0)
    .sort((a, b) => compareNames(a.exposedName, b.exposedName)),
);

export interface Listed {
  /** As the current manifests have it, which is what calls are routed by. */
  tool: ToolPolicy;
  /** Shared between callers, and not to be changed. */
  definition: JsonObject;
}

/** The tools that a caller may call, sorted by name: all of them, or those of one Connector. */
export function listedFor(
  snapshot: Snapshot,
  caller: Caller,
  connector: string | undefined,
  at: number,
): Listed[] {
  const { policy } = snapshot;
  const tools =
    connector === undefined
      ? grantedTools(policy)
      : [...(policy.connectors.get(connector)?.tools.values() ?? [])];
  return tools.flatMap((tool) => {
    const decision = decide(snapshot, { caller, connector: tool.connector.name, tool: tool.name, at });
    if (decision.kind === "refused") return [];
    const { live } = permitsFor(snapshot, decision.tool, { caller, at });
    return [{ tool, definition: listingOf(decision.tool, live.length === 1 ? live[0] : undefined, caller) }];
  });
}

/** Lets a client choose tools by Connector, and learn their budget of tool rounds. */
const metaOf = memoize(
  ({ connector, name }: ToolPolicy): JsonObject => ({
    "toolgrant/source": {
      connector: connector.name,
      tool: name,
      toolRounds: toolRoundsOf(connector.manifest),
    },
  }),
);

/** The definitions that `tools/list` shows: at `/mcp`, or with a connector at `/mcp/<connector>`. */
export function listTools(
  snapshot: Snapshot,
  caller: Caller,
  connector: string | undefined,
  at: number,
): JsonObject[] {
  return listedFor(snapshot, caller, connector, at).map(({ tool, definition }) => ({
    ...definition,
    name: connector === undefined ? tool.exposedName : tool.name,
    _meta: metaOf(tool),
  }));
}
