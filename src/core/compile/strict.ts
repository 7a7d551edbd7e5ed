// TOOLGRANT_STRICT: what the locked-down profile forbids. Each rule is about one manifest alone.
import { expandSchema } from "../catalog/schema/expand.ts";
import { eachSubschema } from "../catalog/schema/keywords.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { error, type Finding, type Path } from "../manifest/finding.ts";
import { DEFAULT_LIMITS, type Limits, limitsOf, STRICT_TOOLS } from "../manifest/limits.ts";
import type { Connector, Manifest, Project, Review } from "../manifest/manifest.ts";
import { memoize } from "../memoize.ts";
import { formatDuration } from "../text/duration.ts";

function forbidden(path: Path, found: string, remedy: string): Finding {
  return error("strict", ["spec", ...path], `${found}, which TOOLGRANT_STRICT forbids. ${remedy}`);
}

function patternsIn(schema: Json | undefined): Path[] {
  const paths: Path[] = [];
  if (!isJsonObject(schema)) return paths;
  eachSubschema(schema, (subschema, path) => {
    const keyword = ["pattern", "patternProperties"].find((one) => Object.hasOwn(subschema, one));
    // A list's items are located by number.
    const steps = path.map((step) => (String(Number(step)) === step ? Number(step) : step));
    if (keyword !== undefined) paths.push([...steps, keyword]);
  });
  return paths;
}

/** Where a tool's schemas first have a pattern. A `$ref` can find one where no keyword leads. */
export function patternOf(definition: JsonObject): Path | undefined {
  for (const field of ["inputSchema", "outputSchema"].filter((one) => one in definition)) {
    const [written] = patternsIn(definition[field]);
    if (written !== undefined) return [field, ...written];
    const expansion = expandSchema(definition[field]);
    if (expansion.kind !== "invalid" && patternsIn(expansion.schema).length > 0) return [field];
  }
  return undefined;
}

function* ofConnector(connector: Connector): Generator<Finding> {
  const { template, auth, limits } = connector.spec;
  if (template === undefined)
    yield forbidden(["url"], "is given with no template", "Name one, or add one to TOOLGRANT_TEMPLATES_DIR.");
  if (auth.type !== "none" && auth.rotation !== "review")
    yield forbidden(["auth", "rotation"], `is ${auth.rotation}`, "Write review.");
  const most: Limits = { ...DEFAULT_LIMITS, tools: STRICT_TOOLS };
  const amounts = limitsOf(connector);
  for (const [name, written] of Object.entries(limits) as [keyof Limits, string | number][]) {
    const shown = typeof written === "string" ? formatDuration(most[name]) : most[name];
    if (amounts[name] > most[name])
      yield forbidden(["limits", name], `is above ${shown}`, "Lower or remove it.");
  }
}

function* ofReview({ spec }: Review): Generator<Finding> {
  if (spec.onChange !== "block") yield forbidden(["onChange"], `is ${spec.onChange}`, "Write block.");
  const drop = "Take the tool out of the Review.";
  for (const [name, { effect, accept, definition }] of Object.entries(spec.tools)) {
    if (effect !== "read") yield forbidden(["tools", name, "effect"], `is ${effect}`, drop);
    if (accept.some((kind) => kind !== "text"))
      yield forbidden(["tools", name, "accept"], "has more than text", "Write [text].");
    const pattern = patternOf(definition);
    if (pattern) yield forbidden(["tools", name, "definition", ...pattern], "holds a pattern", drop);
  }
}

function* ofProject({ spec }: Project): Generator<Finding> {
  for (const [name, { onUnresolved, requireSourceState }] of Object.entries(spec.roles)) {
    if (onUnresolved !== "block")
      yield forbidden(["roles", name, "onUnresolved"], `is ${onUnresolved}`, "Write block.");
    if (!requireSourceState)
      yield forbidden(["roles", name, "requireSourceState"], "is not true", "Write true.");
  }
}

export const strictViolations = memoize((manifest: Manifest): Finding[] => {
  if (manifest.kind === "Connector") return [...ofConnector(manifest)];
  if (manifest.kind === "Review") return [...ofReview(manifest)];
  if (manifest.kind === "Project") return [...ofProject(manifest)];
  if (manifest.kind !== "Grant" || manifest.spec.reviewDigest !== undefined) return [];
  const remedy = `Run "toolgrant grant ${manifest.metadata.name} --pin".`;
  return [forbidden(["reviewDigest"], "is missing", remedy)];
});

/**
 * For state that was applied without the profile. A Connector is disabled if it or its Review breaks a
 * rule; a Grant or a Project that does is left out. That can only narrow access.
 */
export function keptByStrict(manifests: readonly Manifest[]): Manifest[] {
  const offending = new Set(manifests.filter((manifest) => strictViolations(manifest).length > 0));
  const barred = new Set(
    [...offending].flatMap(({ kind, spec }) => (kind === "Review" ? spec.connector : [])),
  );
  return manifests.flatMap((manifest): Manifest[] => {
    if (manifest.kind === "Connector" && (offending.has(manifest) || barred.has(manifest.metadata.name)))
      return [{ ...manifest, spec: { ...manifest.spec, enabled: false } }];
    return offending.has(manifest) && manifest.kind !== "Review" ? [] : [manifest];
  });
}
