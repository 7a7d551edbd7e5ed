// Which tools a caller sees in `tools/list`, and the definition that is shown for each.

import { listedTool } from "../catalog/listing.ts";
import type { Narrowing } from "../catalog/narrow.ts";
import { withKeyOrderOf } from "../catalog/ordering.ts";
import { compareStrings, groupedBy, memoize } from "../collections.ts";
import { ExactNumber } from "../exact-number.ts";
import type { JsonObject } from "../json.ts";
import type { ArgumentRule } from "../manifest/manifest.ts";
import { maxToolRoundsOf } from "../manifest/templates/constraints.ts";
import type { Scalar } from "./conditions/condition.ts";
import { valueProblem } from "./conditions/table.ts";
import { decide, permitsFor } from "./decide.ts";
import type { Caller, Permit, PermitRule, Policy, Snapshot, ToolPolicy } from "./snapshot.ts";
import { fillVariables, hasVariables, isTextWithVariables } from "./variables.ts";

function listedValues({ equals, oneOf }: ArgumentRule): readonly Scalar[] {
  return equals === undefined ? (oneOf ?? []) : [equals];
}

/** For each argument with `equals` or `oneOf`, the values that every rule on it accepts. */
function schemaNarrowings({ rules }: Permit, caller: Caller): Narrowing[] {
  return [...groupedBy(rules, ({ path }) => path)].flatMap(([path, pathRules]) => {
    const onPath = pathRules.map(({ rule }) => rule);
    const named = onPath
      .flatMap(listedValues)
      .flatMap((value) => (isTextWithVariables(value) ? (fillVariables(value, caller) ?? []) : value));
    const values = [...new Set(named)].filter((value) =>
      onPath.every((rule) => valueProblem(rule, value, caller) === undefined),
    );
    // A JavaScript client would round such a number, and show the model another id than the rule allows.
    const isListable = (value: Scalar): value is Exclude<Scalar, ExactNumber> =>
      !(value instanceof ExactNumber);
    return values.length > 0 && values.every(isListable) ? [{ path: path.split("."), values }] : [];
  });
}

/**
 * Whether rules narrow the listed schema to an `enum`: `none`, `fixed` if the same for every caller, or `personal`
 * if they use variables.
 */
const narrowingKind = memoize((rules: readonly PermitRule[]): "none" | "fixed" | "personal" => {
  if (rules.every(({ rule }) => listedValues(rule).length === 0)) return "none";
  return hasVariables(JSON.stringify(rules)) ? "personal" : "fixed";
});

/**
 * What is listed of a tool, given its discovered definition. The database stores a Review with sorted keys, so the
 * server's order of properties comes from the discovery, which every listed tool has had.
 */
const toolListing = memoize(({ reviewed }: ToolPolicy) =>
  memoize((discovered: JsonObject) => ({
    ordered: withKeyOrderOf(reviewed.definition, discovered),
    /** The definitions that are the same for every caller, by the permit that narrows the schema, if any does. */
    shared: new Map<Permit | undefined, JsonObject>(),
  })),
);

/** `onlyPermit` is given if exactly one permit reaches the caller. Only then do its rules narrow the schema. */
function listedDefinition(
  snapshot: Snapshot,
  tool: ToolPolicy,
  onlyPermit: Permit | undefined,
  caller: Caller,
): JsonObject {
  const kind = onlyPermit === undefined ? "none" : narrowingKind(onlyPermit.rules);
  const permit = kind === "none" ? undefined : onlyPermit;
  const { ordered, shared } = toolListing(tool)(
    snapshot.discoveredDefinition?.(tool) ?? tool.reviewed.definition,
  );
  const definition =
    shared.get(permit) ?? listedTool(tool.name, ordered, permit ? schemaNarrowings(permit, caller) : []);
  if (kind !== "personal") shared.set(permit, definition);
  return definition;
}

const grantedTools = memoize(({ byExposedName }: Policy): ToolPolicy[] =>
  [...byExposedName.values()]
    .filter(({ permits }) => permits.length > 0)
    .sort((a, b) => compareStrings(a.exposedName, b.exposedName)),
);

export interface VisibleTool {
  /** From the current manifests, even for a run, because calls are routed by those. */
  tool: ToolPolicy;
  /** Shared between callers, so it must not be modified. */
  definition: JsonObject;
}

/** The tools that a caller may call, sorted by name: all of them, or those of one Connector. */
export function visibleTools(
  snapshot: Snapshot,
  caller: Caller,
  connector: string | undefined,
  at: number,
): VisibleTool[] {
  const { policy } = snapshot;
  const tools =
    connector === undefined
      ? grantedTools(policy)
      : [...(policy.connectors.get(connector)?.tools.values() ?? [])];
  return tools.flatMap((tool) => {
    const decision = decide(snapshot, { caller, connector: tool.connector.name, tool: tool.name, at });
    if (decision.kind === "refused") return [];
    const { live } = permitsFor(snapshot, decision.tool, { caller, at });
    return [
      {
        tool,
        definition: listedDefinition(
          snapshot,
          decision.tool,
          live.length === 1 ? live[0] : undefined,
          caller,
        ),
      },
    ];
  });
}

/** A listed tool's `_meta`. It lets a client choose tools by Connector, and learn their budget of tool rounds. */
const toolMeta = memoize(
  ({ connector, name }: ToolPolicy): JsonObject => ({
    "toolgrant/source": {
      connector: connector.name,
      tool: name,
      toolRounds: maxToolRoundsOf(connector.manifest),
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
  return visibleTools(snapshot, caller, connector, at).map(({ tool, definition }) => ({
    ...definition,
    name: connector === undefined ? tool.exposedName : tool.name,
    _meta: toolMeta(tool),
  }));
}
