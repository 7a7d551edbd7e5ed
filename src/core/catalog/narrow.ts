// Writes the values that a Grant's `equals` and `oneOf` rules allow into a listed schema, as `const` or
// `enum`. This only informs the model. core/policy enforces the rules.
import { arrayOrEmpty, isJsonObject, type Json, type JsonObject, objectOrEmpty, ownValue } from "../json.ts";
import { FIXED_LIMITS } from "../manifest/limits.ts";
import { measureJson, omitKeys } from "./json-values.ts";
import { mapSubschemas } from "./schema/keywords.ts";
import { referenceTarget } from "./schema/references.ts";
import { allowsType, jsonSchemaType } from "./schema/summary.ts";

/** The argument at `path` may have only one of `values`. */
export interface Narrowing {
  path: readonly string[];
  values: readonly (string | number | boolean)[];
}

interface NarrowingWalk {
  root: JsonObject;
  values: Json[];
  /**
   * The subschemas of `root` that were narrowed. A `$ref` to one of them must be pointed at an unchanged
   * copy.
   */
  changed: Set<Json>;
  /** The nodes of the `$ref` targets that were copied. A long path through a recursive union can multiply them. */
  copiedNodes: number;
}

const COMBINATORS = ["allOf", "anyOf", "oneOf"];
/** Their values must be unique in a schema, so a copy of a subschema leaves them out. */
const UNIQUE_KEYWORDS = ["id", "$id", "$anchor", "$dynamicAnchor", "x-mcp-header"];
const ROOT_KEYWORDS = ["$schema", "$defs", "definitions"];
const ANNOTATION_KEYWORDS = ["description", "title", "default"];

function copySchema(schema: JsonObject): JsonObject {
  return omitKeys(mapSubschemas(schema, copySchema), UNIQUE_KEYWORDS);
}

/** A copy of what a `$ref` points at. That may be the root, whose definitions stay where they are. */
function copyTarget(schema: JsonObject): JsonObject {
  return copySchema(omitKeys(schema, ROOT_KEYWORDS));
}

/** The schema with a private copy of its target in place of its `$ref`. */
function inlineReference(root: JsonObject, schema: JsonObject): JsonObject {
  const target = referenceTarget(root, schema);
  if (target === undefined) return schema;
  const copy = copyTarget(inlineReference(root, target));
  const rest = omitKeys(schema, ["$ref"]);
  const clashes = Object.keys(omitKeys(rest, ANNOTATION_KEYWORDS)).some((keyword) =>
    Object.hasOwn(copy, keyword),
  );
  return clashes ? { ...rest, allOf: [...arrayOrEmpty(rest.allOf), copy] } : { ...copy, ...rest };
}

/** A rough check that looks only at `const`, `enum` and `type`, through `$ref`s and combinators. */
function mayAccept(root: JsonObject, schema: Json | undefined, value: Json): boolean {
  if (!isJsonObject(schema)) return schema !== false;
  const fits = (part: Json | undefined): boolean => mayAccept(root, part, value);
  return (
    (schema.const === undefined || schema.const === value) &&
    (!Array.isArray(schema.enum) || schema.enum.includes(value)) &&
    (schema.type === undefined || allowsType([schema.type].flat().map(String), jsonSchemaType(value))) &&
    [referenceTarget(root, schema), ...arrayOrEmpty(schema.allOf)].every(fits) &&
    [schema.anyOf, schema.oneOf].every((branches) => !Array.isArray(branches) || branches.some(fits))
  );
}

function restrictValues({ root, values }: NarrowingWalk, schema: JsonObject): JsonObject {
  const allowed = values.filter((value) => mayAccept(root, schema, value));
  // Clients refuse an empty `enum`.
  if (allowed[0] === undefined) return schema;
  const listed: JsonObject = allowed.length > 1 || schema.enum !== undefined ? { enum: allowed } : {};
  return { ...schema, ...listed, ...(allowed.length === 1 ? { const: allowed[0] } : {}) };
}

function narrowMember(walk: NarrowingWalk, schema: JsonObject, path: readonly string[]): JsonObject {
  const [step, ...rest] = path;
  let found = false;
  const narrowed = mapSubschemas(withBooleanAsObject(schema, step), (subschema, [keyword = "", name]) => {
    const isMember =
      step === "*" ? ["items", "prefixItems"].includes(keyword) : keyword === "properties" && name === step;
    const isPart = COMBINATORS.includes(keyword) || keyword === "then" || keyword === "else";
    const result = isMember || isPart ? narrowAt(walk, subschema, isMember ? rest : path) : subschema;
    found ||= result !== subschema;
    return result;
  });
  return found ? narrowed : schema;
}

/**
 * Replaces a property's schema of `true`, or an array's missing or `true` `items`, with `{}`, which can be
 * narrowed.
 */
function withBooleanAsObject(schema: JsonObject, step = ""): JsonObject {
  if (step === "*")
    return schema.type === "array" && (schema.items ?? true) === true ? { ...schema, items: {} } : schema;
  const properties = objectOrEmpty(schema.properties);
  return ownValue(properties, step) === true
    ? { ...schema, properties: { ...properties, [step]: {} } }
    : schema;
}

function narrowAt(walk: NarrowingWalk, original: JsonObject, path: readonly string[]): JsonObject {
  if (original.$ref !== undefined && walk.copiedNodes > FIXED_LIMITS.schemaNodes) return original;
  const schema = inlineReference(walk.root, original);
  if (schema !== original) walk.copiedNodes += measureJson(schema).nodes;
  const result = path.length === 0 ? restrictValues(walk, schema) : narrowMember(walk, schema, path);
  if (result === schema) return original;
  walk.changed.add(original);
  return result;
}

/**
 * Some schema generators point one argument's `$ref` at another argument. If that target was narrowed, this
 * adds an unchanged copy of it to `$defs` and points the `$ref` there, so that only one argument is narrowed.
 */
function preserveReferenceTargets({ root, changed }: NarrowingWalk, narrowed: JsonObject): JsonObject {
  const taken = objectOrEmpty(root.$defs);
  const names = new Map<JsonObject, string>();
  const relinked = (original: JsonObject): JsonObject => {
    const schema = mapSubschemas(original, relinked);
    const target = referenceTarget(root, original);
    if (target === undefined || !changed.has(target)) return schema;
    let name = names.get(target) ?? `shared${names.size + 1}`;
    while (Object.hasOwn(taken, name)) name += "_";
    names.set(target, name);
    return { ...schema, $ref: `#/$defs/${name}` };
  };
  const result = relinked(narrowed);
  const kept: JsonObject = {};
  for (const [target, name] of names) kept[name] = copyTarget(relinked(target));
  return names.size === 0 ? result : { ...result, $defs: { ...objectOrEmpty(result.$defs), ...kept } };
}

/**
 * Applies one narrowing to a schema that `expandSchema` accepts. A path that the schema does not declare,
 * such as a key of a free-form map, leaves the schema unchanged.
 */
export function narrowSchema(root: JsonObject, { path, values }: Narrowing): JsonObject {
  const walk: NarrowingWalk = { root, values: [...new Set(values)], changed: new Set(), copiedNodes: 0 };
  const narrowed = narrowAt(walk, root, path);
  return narrowed === root ? root : preserveReferenceTargets(walk, narrowed);
}
