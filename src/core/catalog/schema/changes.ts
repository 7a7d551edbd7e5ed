// Describes how two versions of a schema differ. They are compared as written, without `expandSchema`,
// because the newer one has not been inspected and may be invalid.
import {
  arrayOrEmpty,
  isJsonObject,
  type Json,
  type JsonObject,
  objectOrEmpty,
  ownValue,
} from "../../json.ts";
import { escapeLine, quoted } from "../../text/escape.ts";
import { equalityKey } from "../json-values.ts";
import { SCHEMA_KEYWORDS } from "./keywords.ts";
import { saysRequired } from "./leftovers.ts";

export interface ToolChange {
  phrase: string;
  compatible: boolean;
}

interface SchemaLocation {
  field: "inputSchema" | "outputSchema";
  /** The path of the argument or result field, as an argument rule would write it. */
  path: string[];
  /**
   * Whether a new property here is a new argument. False in an output schema, and under a condition such as
   * `not`.
   */
  takesArguments: boolean;
}

type OptionalJson = Json | undefined;

const CONDITION_KEYWORDS = ["not", "if", "contains"];

export function differingKeys(before: JsonObject, after: JsonObject): string[] {
  const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...keys]
    .filter((key) => equalityKey(ownValue(before, key)) !== equalityKey(ownValue(after, key)))
    .sort();
}

function shortJson(value: OptionalJson): string | undefined {
  const text = JSON.stringify(value);
  return text !== undefined && text.length <= 40 ? escapeLine(text) : undefined;
}

export function describeValueChange(what: string, before: OptionalJson, after: OptionalJson): string {
  const [from, to] = [shortJson(before), shortJson(after)];
  if (after === undefined) return `removes ${what}`;
  if (before === undefined) return to === undefined ? `adds ${what}` : `sets ${what} to ${to}`;
  return from === undefined || to === undefined ? `changes ${what}` : `changes ${what} from ${from} to ${to}`;
}

const breaking = (phrase: string): ToolChange => ({ phrase, compatible: false });
const memberNoun = ({ field }: SchemaLocation): string =>
  field === "inputSchema" ? "argument" : "result field";
const quotedPath = ({ path }: SchemaLocation, ...more: string[]): string =>
  quoted([...path, ...more].join("."));
const descend = (location: SchemaLocation, step: string): SchemaLocation => ({
  ...location,
  path: [...location.path, step],
});

function describeLocation(location: SchemaLocation): string {
  return location.path.length === 0
    ? `the ${location.field}`
    : `the ${memberNoun(location)} ${quotedPath(location)}`;
}

/** The items of the first list that the second does not have. */
function onlyIn(these: OptionalJson, others: OptionalJson): Json[] {
  const known = new Set(arrayOrEmpty(others).map(equalityKey));
  return arrayOrEmpty(these).filter((value) => !known.has(equalityKey(value)));
}

function propertyChanges(location: SchemaLocation, before: JsonObject, after: JsonObject): ToolChange[] {
  const [from, to] = [objectOrEmpty(before.properties), objectOrEmpty(after.properties)];
  const required = new Set(arrayOrEmpty(after.required));
  return differingKeys(from, to).flatMap((name) => {
    const what = `${memberNoun(location)} ${quotedPath(location, name)}`;
    if (!Object.hasOwn(to, name)) return breaking(`removes the ${what}`);
    if (Object.hasOwn(from, name))
      return schemaChanges(descend(location, name), ownValue(from, name), ownValue(to, name));
    if (required.has(name) || saysRequired(ownValue(to, name))) return breaking(`adds the required ${what}`);
    return { phrase: `adds the optional ${what}`, compatible: location.takesArguments };
  });
}

function requiredChanges(location: SchemaLocation, before: JsonObject, after: JsonObject): ToolChange[] {
  const [from, to] = [objectOrEmpty(before.properties), objectOrEmpty(after.properties)];
  // `propertyChanges` already reports a name that was added or removed together with its property.
  const made = (how: string, names: Json[], lacking: JsonObject, having: JsonObject): ToolChange[] =>
    names
      .map((name) => (typeof name === "string" ? name : JSON.stringify(name)))
      .filter((name) => Object.hasOwn(lacking, name) || !Object.hasOwn(having, name))
      .map((name) => breaking(`makes ${describeLocation(descend(location, name))} ${how}`));
  return [
    ...made("required", onlyIn(after.required, before.required), from, to),
    ...made("optional", onlyIn(before.required, after.required), to, from),
  ];
}

function enumChanges(location: SchemaLocation, before: Json[], after: Json[]): ToolChange[] {
  const listed = (values: Json[]): string =>
    values.length > 5
      ? `${values.length} values`
      : values.map((value) => shortJson(value) ?? "a long value").join(", ");
  const [added, removed] = [onlyIn(after, before), onlyIn(before, after)];
  return [
    ...(added.length > 0 ? [breaking(`allows ${listed(added)} for ${describeLocation(location)}`)] : []),
    ...(removed.length > 0
      ? [breaking(`no longer allows ${listed(removed)} for ${describeLocation(location)}`)]
      : []),
  ];
}

/**
 * The changes in a keyword's subschemas. Undefined if it holds none, or the old and new ones cannot be
 * paired.
 */
function nestedChanges(
  outer: SchemaLocation,
  keyword: string,
  from: OptionalJson,
  to: OptionalJson,
): ToolChange[] | undefined {
  const subschemas = SCHEMA_KEYWORDS.get(keyword)?.subschemas;
  const inner = keyword === "items" || keyword === "prefixItems" ? descend(outer, "*") : outer;
  const location = {
    ...inner,
    takesArguments: outer.takesArguments && !CONDITION_KEYWORDS.includes(keyword),
  };
  if (subschemas === "direct" && Array.isArray(from) && Array.isArray(to) && from.length === to.length)
    return from.flatMap((branch, index) => schemaChanges(location, branch, to[index]));
  if (subschemas === "direct")
    return isJsonObject(from) && isJsonObject(to) ? schemaChanges(location, from, to) : undefined;

  const [before, after] = [from ?? {}, to ?? {}];
  if (subschemas === undefined || !isJsonObject(before) || !isJsonObject(after)) return undefined;
  const isDefinitions = keyword === "$defs" || keyword === "definitions";
  return differingKeys(before, after).flatMap((name) =>
    // A new definition changes nothing until a `$ref` uses it.
    isDefinitions && !Object.hasOwn(before, name)
      ? {
          phrase: `adds the definition ${quoted(name)} to the ${location.field}`,
          compatible: location.takesArguments,
        }
      : schemaChanges(descend(location, `<${name}>`), ownValue(before, name), ownValue(after, name)),
  );
}

function keywordChanges(
  location: SchemaLocation,
  keyword: string,
  before: JsonObject,
  after: JsonObject,
): ToolChange[] {
  const [from, to] = [ownValue(before, keyword), ownValue(after, keyword)];
  if ((keyword === "description" || keyword === "title") && typeof (to ?? "") === "string")
    return [{ phrase: `rewords ${describeLocation(location)}`, compatible: true }];
  if (keyword === "properties" && isJsonObject(to) && isJsonObject(from ?? {}))
    return propertyChanges(location, before, after);
  if (keyword === "required" && Array.isArray(from ?? []) && Array.isArray(to ?? []))
    return requiredChanges(location, before, after);
  if (keyword === "enum" && Array.isArray(from) && Array.isArray(to)) return enumChanges(location, from, to);
  const nested = keyword === "properties" ? undefined : nestedChanges(location, keyword, from, to);
  return (
    nested ?? [breaking(describeValueChange(`${quoted(keyword)} of ${describeLocation(location)}`, from, to))]
  );
}

function schemaChanges(location: SchemaLocation, before: OptionalJson, after: OptionalJson): ToolChange[] {
  if (isJsonObject(before) && isJsonObject(after))
    return differingKeys(before, after).flatMap((keyword) =>
      keywordChanges(location, keyword, before, after),
    );
  return equalityKey(before) === equalityKey(after)
    ? []
    : [breaking(describeValueChange(describeLocation(location), before, after))];
}

/** The two schemas must differ. Another way to say the same, such as `required: []`, is a compatible change. */
export function compareSchemas(
  field: SchemaLocation["field"],
  before: JsonObject,
  after: JsonObject,
): ToolChange[] {
  const changes = schemaChanges({ field, path: [], takesArguments: field === "inputSchema" }, before, after);
  return changes.length > 0
    ? changes
    : [{ phrase: `restates the ${field} with the same meaning`, compatible: true }];
}
