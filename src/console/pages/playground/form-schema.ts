// Chooses a form control for each part of a tool's input schema. Whatever no control can show exactly gets a JSON
// editor. Nothing here validates: the broker does that.
import { omitKeys } from "../../../core/catalog/json-values.ts";
import { isRecursive } from "../../../core/catalog/schema/recursion.ts";
import { referenceTarget } from "../../../core/catalog/schema/references.ts";
import { isNumber } from "../../../core/exact-number.ts";
import { arrayOrEmpty, isJsonObject, type Json, type JsonObject, objectOrEmpty } from "../../../core/json.ts";
import { stringifyJson } from "../../../core/json-text.ts";
import { joinWithOr } from "../../../core/text/format.ts";
import { type Entry, isGroup, TypedText } from "./arguments.ts";

type Control =
  | { kind: "text" | "number" | "json" }
  | { kind: "choice"; options: Json[] }
  | { kind: "list"; item: FieldSpec }
  | { kind: "group"; members: { name: string; required: boolean; spec: FieldSpec }[] };

export type FieldSpec = Control & {
  /** The schema's description and default. A default is only mentioned: the server applies it, not the form. */
  hint: string;
  /** Such as "a string or null". Empty if the schema does not say. */
  takes: string;
};

/** A longer list is easier to read as JSON. */
export const MAX_LIST_FIELDS = 50;

/** Returns the schema that a `$ref` points at, if it is to be followed. */
type Follow = (schema: JsonObject) => JsonObject | undefined;

const alternativesOf = ({ anyOf, oneOf }: JsonObject): JsonObject[] =>
  arrayOrEmpty(anyOf ?? oneOf).map(objectOrEmpty);

/** Merges in its `$ref`, its `allOf`, and the X of "X or null", which is how many servers say "optional". */
function flatten(schema: JsonObject, follow: Follow): JsonObject {
  const others = alternativesOf(schema).filter(({ type }) => type !== "null");
  const isOptional = others.length === 1;
  const parts = [follow(schema), ...arrayOrEmpty(schema.allOf), isOptional && others[0]]
    .filter(isJsonObject)
    .map((part) => flatten(part, follow));
  const all = [...parts, omitKeys(schema, isOptional ? ["anyOf", "oneOf"] : [])];
  const properties = all.flatMap((part) => Object.entries(objectOrEmpty(part.properties)));
  return {
    ...Object.fromEntries(all.flatMap(Object.entries)),
    ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
    required: all.flatMap(({ required }) => arrayOrEmpty(required)),
  };
}

/** Every value that the schema takes, if it lists them. */
function optionsOf(schema: JsonObject): Json[] | undefined {
  if (schema.const !== undefined) return [schema.const];
  if (Array.isArray(schema.enum)) return schema.enum;
  if (schema.type === "null") return [null];
  const lists = alternativesOf(schema).map(optionsOf);
  return lists.length > 0 && lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}

/** Undefined stands for a type that the schema, or one of its alternatives, leaves open. */
function typesOf(schema: JsonObject): (Json | undefined)[] {
  const alternatives = schema.type === undefined ? alternativesOf(schema) : [];
  return [...new Set(alternatives.length > 0 ? alternatives.flatMap(typesOf) : [schema.type].flat())];
}

function groupOf({ properties, required }: JsonObject, follow: Follow): Control {
  const members = Object.entries(objectOrEmpty(properties)).map(([name, member]) => ({
    name,
    required: arrayOrEmpty(required).includes(name),
    spec: fieldSpec(member, follow),
  }));
  return { kind: "group", members: members.sort((a, b) => Number(b.required) - Number(a.required)) };
}

function controlOf(schema: JsonObject, follow: Follow): Control {
  const options = optionsOf(schema);
  if (options) return { kind: "choice", options };
  const types = typesOf(schema).filter((type) => type !== "null");
  const isOnly = (...names: string[]): boolean =>
    types.length > 0 && types.every((type) => names.includes(String(type)));
  if (isOnly("string")) return { kind: "text" };
  if (isOnly("number", "integer")) return { kind: "number" };
  // A checkbox could not tell "false" from "left out".
  if (isOnly("boolean")) return { kind: "choice", options: [true, false] };
  if (isOnly("object") && Object.keys(objectOrEmpty(schema.properties)).length > 0)
    return groupOf(schema, follow);
  if (isOnly("array") && schema.prefixItems === undefined) {
    const item = fieldSpec(schema.items, follow);
    if (item.kind !== "json") return { kind: "list", item };
  }
  return { kind: "json" };
}

function describeType(type: Json | undefined): string {
  if (type === "array") return "a list";
  return type === "null" ? type : `${/^[io]/.test(String(type)) ? "an" : "a"} ${type}`;
}

function fieldSpec(written: Json | undefined, follow: Follow): FieldSpec {
  const schema = flatten(objectOrEmpty(written), follow);
  const { description, default: byDefault = null } = schema;
  const hint = [description, byDefault !== null && `Default: ${stringifyJson(byDefault)}`];
  const types = typesOf(schema);
  return {
    ...controlOf(schema, follow),
    hint: hint.filter((part) => typeof part === "string" && part !== "").join("\n"),
    takes: types.includes(undefined) ? "" : joinWithOr(types.map(describeType)),
  };
}

/** The form for a tool's arguments: a group, or a JSON editor if the schema names none but may take some. */
export function formSpec(root: JsonObject): FieldSpec {
  const followAll: Follow = (schema) => referenceTarget(root, schema);
  const schema = flatten(root, followAll);
  const { properties, additionalProperties, patternProperties } = schema;
  const isOpen = Boolean(additionalProperties || patternProperties) || alternativesOf(schema).length > 0;
  const hasForm = isJsonObject(properties)
    ? Object.keys(properties).length > 0 || !isOpen
    : additionalProperties === false && !isOpen;
  // A form that followed the `$ref`s of a recursive schema into its arguments would never end.
  const follow: Follow = isRecursive(root) ? () => undefined : followAll;
  return { ...(hasForm ? groupOf(schema, follow) : { kind: "json" }), hint: "", takes: "" };
}

/** The position of an entry among a choice's options, or -1. */
export function optionIndex(options: Json[], entry: Entry): number {
  if (entry instanceof TypedText) return -1;
  const json = stringifyJson(entry);
  return options.findIndex((option) => stringifyJson(option) === json);
}

/**
 * Whether the field's own control shows all of this entry. An empty control always means "left out", so it cannot
 * show `""`, `[]` or `{}`. Members and items do not count here, since each can have a JSON editor of its own.
 */
export function canShow(spec: FieldSpec, entry: Entry): boolean {
  if (entry === undefined) return spec.kind !== "json";
  switch (spec.kind) {
    case "text":
      // A text box turns a carriage return into a line feed.
      return typeof entry === "string" && entry !== "" && !entry.includes("\r");
    case "number":
      return entry instanceof TypedText ? entry.syntax === "number" : isNumber(entry);
    case "choice":
      return optionIndex(spec.options, entry) >= 0;
    case "list":
      return Array.isArray(entry) && entry.length > 0 && entry.length <= MAX_LIST_FIELDS;
    case "group": {
      const keys = isGroup(entry) ? Object.keys(entry) : [];
      return keys.length > 0 && keys.every((key) => spec.members.some(({ name }) => name === key));
    }
    case "json":
      return false;
  }
}
