// What the strict profile (TOOLGRANT_STRICT) forbids. Each rule looks at a single manifest.
import { SCHEMA_FIELDS } from "../catalog/catalog.ts";
import { expandSchema } from "../catalog/schema/expand.ts";
import { eachSubschema } from "../catalog/schema/keywords.ts";
import { memoize } from "../collections.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { type FieldDiagnostic, type FieldPath, fieldError } from "../manifest/diagnostics.ts";
import { type ConnectorLimits, DEFAULT_LIMITS, limitsOf, MAX_STRICT_TOOLS } from "../manifest/limits.ts";
import type { Connector, Manifest, Project, Review } from "../manifest/manifest.ts";
import { formatDuration } from "../text/duration.ts";

function strictError(path: FieldPath, found: string, remedy: string): FieldDiagnostic {
  return fieldError("strict", ["spec", ...path], `${found}, which TOOLGRANT_STRICT forbids. ${remedy}`);
}

function patternsIn(schema: Json | undefined): FieldPath[] {
  const paths: FieldPath[] = [];
  if (!isJsonObject(schema)) return paths;
  eachSubschema(schema, (subschema, path) => {
    const keyword = ["pattern", "patternProperties"].find((one) => Object.hasOwn(subschema, one));
    // Indexes must be numbers for `locate` to find the items of a list.
    const steps = path.map((step) => (String(Number(step)) === step ? Number(step) : step));
    if (keyword !== undefined) paths.push([...steps, keyword]);
  });
  return paths;
}

/**
 * The path of the first pattern in a tool's schemas. Each schema is also searched with its `$ref`s expanded,
 * because a `$ref` can point to a pattern outside the standard keywords.
 */
export function findPattern(definition: JsonObject): FieldPath | undefined {
  for (const field of SCHEMA_FIELDS.filter((one) => one in definition)) {
    const [written] = patternsIn(definition[field]);
    if (written !== undefined) return [field, ...written];
    const expansion = expandSchema(definition[field]);
    if (expansion.kind !== "invalid" && patternsIn(expansion.schema).length > 0) return [field];
  }
  return undefined;
}

/** The first of a tool's schemas that has a recursive `$ref`. */
export function findRecursion(definition: JsonObject): string | undefined {
  return SCHEMA_FIELDS.find((field) => {
    const expansion = expandSchema(definition[field]);
    return expansion.kind === "expanded" && expansion.recursive;
  });
}

function* connectorViolations(connector: Connector): Generator<FieldDiagnostic> {
  const { template, auth, limits } = connector.spec;
  if (template === undefined)
    yield strictError(
      ["url"],
      "is given with no template",
      "Name one, or add one to TOOLGRANT_TEMPLATES_DIR.",
    );
  if (auth.type !== "none" && auth.rotation !== "review")
    yield strictError(["auth", "rotation"], `is ${auth.rotation}`, "Write review.");
  const max: ConnectorLimits = { ...DEFAULT_LIMITS, tools: MAX_STRICT_TOOLS };
  const amounts = limitsOf(connector);
  for (const [name, written] of Object.entries(limits) as [keyof ConnectorLimits, string | number][]) {
    const shown = typeof written === "string" ? formatDuration(max[name]) : max[name];
    if (amounts[name] > max[name])
      yield strictError(["limits", name], `is above ${shown}`, "Lower or remove it.");
  }
}

function* reviewViolations({ spec }: Review): Generator<FieldDiagnostic> {
  if (spec.onChange !== "block") yield strictError(["onChange"], `is ${spec.onChange}`, "Write block.");
  const drop = "Take the tool out of the Review.";
  for (const [name, { effect, accept, definition }] of Object.entries(spec.tools)) {
    if (effect !== "read") yield strictError(["tools", name, "effect"], `is ${effect}`, drop);
    if (accept.some((kind) => kind !== "text"))
      yield strictError(["tools", name, "accept"], "has more than text", "Write [text].");
    const pattern = findPattern(definition);
    if (pattern) yield strictError(["tools", name, "definition", ...pattern], "holds a pattern", drop);
    const recursive = findRecursion(definition);
    if (recursive) yield strictError(["tools", name, "definition", recursive], "has a recursive $ref", drop);
  }
}

function* projectViolations({ spec }: Project): Generator<FieldDiagnostic> {
  for (const [name, { onUnresolved, requireSourceState }] of Object.entries(spec.roles)) {
    if (onUnresolved !== "block")
      yield strictError(["roles", name, "onUnresolved"], `is ${onUnresolved}`, "Write block.");
    if (!requireSourceState)
      yield strictError(["roles", name, "requireSourceState"], "is not true", "Write true.");
  }
}

export const strictViolations = memoize((manifest: Manifest): FieldDiagnostic[] => {
  if (manifest.kind === "Connector") return [...connectorViolations(manifest)];
  if (manifest.kind === "Review") return [...reviewViolations(manifest)];
  if (manifest.kind === "Project") return [...projectViolations(manifest)];
  if (manifest.kind !== "Grant" || (manifest.spec.reviewDigest ?? manifest.spec.pins) !== undefined)
    return [];
  const remedy = `Run "toolgrant grant ${manifest.metadata.name} --pin tools".`;
  return [strictError(["reviewDigest"], "is missing, and so is spec.pins", remedy)];
});

/**
 * Enforces the strict profile on manifests that were applied without it. A Connector is disabled if it or its
 * Review breaks a rule, and a Grant or Project that breaks one is dropped. This can only narrow access.
 */
export function enforceStrict(manifests: readonly Manifest[]): Manifest[] {
  const offending = new Set(manifests.filter((manifest) => strictViolations(manifest).length > 0));
  const connectorsToDisable = new Set(
    [...offending].flatMap(({ kind, spec }) => (kind === "Review" ? spec.connector : [])),
  );
  return manifests.flatMap((manifest): Manifest[] => {
    if (
      manifest.kind === "Connector" &&
      (offending.has(manifest) || connectorsToDisable.has(manifest.metadata.name))
    )
      return [{ ...manifest, spec: { ...manifest.spec, enabled: false } }];
    return offending.has(manifest) && manifest.kind !== "Review" ? [] : [manifest];
  });
}
