// Turns a reviewed definition into the entry that an agent gets from `tools/list`.
import { isJsonObject, type Json, type JsonObject, mapValues, objectOrEmpty } from "../json.ts";
import { NON_DEFINITION_KEYS } from "./catalog.ts";
import { isWellFormedAnnotation, unlistedOutputReason } from "./client-compatibility.ts";
import { omitKeys } from "./json-values.ts";
import { type Narrowing, narrowSchema } from "./narrow.ts";
import { expandSchema } from "./schema/expand.ts";
import { withoutLeftovers } from "./schema/leftovers.ts";

/**
 * Clients require `type: object` at the root, and reject `true` or `false` as the schema of a root property.
 */
function asObjectSchema(schema: JsonObject): JsonObject {
  if (!isJsonObject(schema.properties)) return { ...schema, type: "object" };
  const asObject = (member: Json): Json => (member === false ? { not: {} } : objectOrEmpty(member));
  return { ...schema, type: "object", properties: mapValues(schema.properties, asObject) };
}

function listedInputSchema(inputSchema: Json | undefined, narrowings: readonly Narrowing[]): JsonObject {
  if (!isJsonObject(inputSchema) || expandSchema(inputSchema).kind === "invalid") return { type: "object" };
  return asObjectSchema(narrowings.reduce(narrowSchema, withoutLeftovers(inputSchema)));
}

/** The field as it is listed, or undefined if clients would reject it. */
function listedField(field: string, value: Json): Json | undefined {
  if (field === "title" || field === "description") return typeof value === "string" ? value : undefined;
  if (field !== "annotations" && field !== "outputSchema") return value;
  if (!isJsonObject(value)) return undefined;
  if (field === "annotations")
    return Object.fromEntries(
      Object.entries(value).filter(([name, hint]) => isWellFormedAnnotation(name, hint)),
    );
  // `$id` is removed because clients cache validators by it, and could check one tool's results against
  // another tool's schema.
  return unlistedOutputReason(value) === undefined
    ? asObjectSchema(omitKeys(withoutLeftovers(value), ["$id"]))
    : undefined;
}

/**
 * A reviewed tool as `tools/list` shows it. The result shares objects with `definition`, so mutate neither.
 */
export function listedTool(
  name: string,
  definition: JsonObject,
  narrowings: readonly Narrowing[],
): JsonObject {
  const fields = Object.entries(omitKeys(definition, NON_DEFINITION_KEYS))
    .map(([field, value]) => [field, listedField(field, value)])
    .filter(([, value]) => value !== undefined);
  return {
    name,
    ...Object.fromEntries(fields),
    inputSchema: listedInputSchema(definition.inputSchema, narrowings),
  };
}
