// Shows a Grant's `equals` and `oneOf` in a listed schema. The rules themselves are enforced elsewhere.
import { isJsonObject, type Json, type JsonObject, own } from "../json.ts";
import { mapSubschemas } from "./schema/keywords.ts";
import { resolveReference } from "./schema/references.ts";
import { canBe, typeOf } from "./schema/shape.ts";
import { arrayOrEmpty, objectOrEmpty, without } from "./values.ts";

export interface Narrowing {
  path: readonly string[];
  values: readonly (string | number | boolean)[];
}

interface Walk {
  root: JsonObject;
  values: Json[];
  /** Subschemas of `root` that were changed where they stand, so that a `$ref` to one must move. */
  changed: Set<Json>;
}

const COMBINATORS = ["allOf", "anyOf", "oneOf"];
const ONLY_ONCE = ["$id", "$anchor", "$dynamicAnchor", "x-mcp-header"];
const WORDING = ["description", "title", "default"];

function copyOf(schema: JsonObject): JsonObject {
  return without(mapSubschemas(schema, copyOf), ONLY_ONCE);
}

function targetOf(root: JsonObject, schema: JsonObject): JsonObject | undefined {
  const target = schema.$ref === undefined ? undefined : resolveReference(root, schema);
  return target?.kind === "found" && isJsonObject(target.schema) ? target.schema : undefined;
}

/** The schema with a private copy of its target in place of its `$ref`. */
function inlined(root: JsonObject, schema: JsonObject): JsonObject {
  const target = targetOf(root, schema);
  if (target === undefined) return schema;
  const copy = copyOf(inlined(root, target));
  const rest = without(schema, ["$ref"]);
  const clashes = Object.keys(without(rest, WORDING)).some((keyword) => Object.hasOwn(copy, keyword));
  return clashes ? { ...rest, allOf: [...arrayOrEmpty(rest.allOf), copy] } : { ...copy, ...rest };
}

function admits(root: JsonObject, schema: Json | undefined, value: Json): boolean {
  if (!isJsonObject(schema)) return schema !== false;
  const fits = (part: Json | undefined): boolean => admits(root, part, value);
  return (
    (schema.const === undefined || schema.const === value) &&
    (!Array.isArray(schema.enum) || schema.enum.includes(value)) &&
    (schema.type === undefined || canBe([schema.type].flat().map(String), typeOf(value))) &&
    [targetOf(root, schema), ...arrayOrEmpty(schema.allOf)].every(fits) &&
    [schema.anyOf, schema.oneOf].every((branches) => !Array.isArray(branches) || branches.some(fits))
  );
}

function withValues({ root, values }: Walk, schema: JsonObject): JsonObject {
  const allowed = values.filter((value) => admits(root, schema, value));
  // Clients refuse an empty `enum`.
  if (allowed[0] === undefined) return schema;
  const listed: JsonObject = allowed.length > 1 || schema.enum !== undefined ? { enum: allowed } : {};
  return { ...schema, ...listed, ...(allowed.length === 1 ? { const: allowed[0] } : {}) };
}

function withMember(walk: Walk, schema: JsonObject, path: readonly string[]): JsonObject {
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

/** Gives `true`, and the missing `items` of an array, a place for the values. */
function withBooleanAsObject(schema: JsonObject, step = ""): JsonObject {
  if (step === "*")
    return schema.type === "array" && (schema.items ?? true) === true ? { ...schema, items: {} } : schema;
  const properties = objectOrEmpty(schema.properties);
  return own(properties, step) === true ? { ...schema, properties: { ...properties, [step]: {} } } : schema;
}

function narrowAt(walk: Walk, original: JsonObject, path: readonly string[]): JsonObject {
  const schema = inlined(walk.root, original);
  const result = path.length === 0 ? withValues(walk, schema) : withMember(walk, schema, path);
  if (result === schema) return original;
  walk.changed.add(original);
  return result;
}

/** Some generators point a `$ref` at another argument. It gets a definition of its own, as it was. */
function withTargetsKept({ root, changed }: Walk, narrowed: JsonObject): JsonObject {
  const taken = objectOrEmpty(root.$defs);
  const names = new Map<JsonObject, string>();
  const relinked = (original: JsonObject): JsonObject => {
    const schema = mapSubschemas(original, relinked);
    const target = targetOf(root, original);
    if (target === undefined || !changed.has(target)) return schema;
    let name = names.get(target) ?? `shared${names.size + 1}`;
    while (Object.hasOwn(taken, name)) name += "_";
    names.set(target, name);
    return { ...schema, $ref: `#/$defs/${name}` };
  };
  const result = relinked(narrowed);
  const kept: JsonObject = {};
  for (const [target, name] of names) kept[name] = copyOf(relinked(target));
  return names.size === 0 ? result : { ...result, $defs: { ...objectOrEmpty(result.$defs), ...kept } };
}

/** The schema must have no problem. A path that it does not declare, as in a free-form map, shows nothing. */
export function narrowedSchema(root: JsonObject, { path, values }: Narrowing): JsonObject {
  const walk: Walk = { root, values: [...new Set(values)], changed: new Set() };
  const narrowed = narrowAt(walk, root, path);
  return narrowed === root ? root : withTargetsKept(walk, narrowed);
}
