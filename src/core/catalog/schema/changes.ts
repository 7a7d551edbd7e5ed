// Two versions of a schema, compared as written: the newer one has not been inspected, and may be anything.
import { isJsonObject, type Json, type JsonObject, own } from "../../json.ts";
import { inertLine, quoted } from "../../text/inert.ts";
import { arrayOrEmpty, identityOf, objectOrEmpty } from "../values.ts";
import { KEYWORDS } from "./keywords.ts";

export interface Change {
  phrase: string;
  compatible: boolean;
}

interface Place {
  field: "inputSchema" | "outputSchema";
  /** Of the argument or result field, as a rule would write it. */
  path: string[];
  /** Whether a new property here is a new argument, rather than a new condition or result. */
  takesArguments: boolean;
}

type Maybe = Json | undefined;

const CONDITIONS = ["not", "if", "contains"];

export function differingKeys(before: JsonObject, after: JsonObject): string[] {
  const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...keys].filter((key) => identityOf(own(before, key)) !== identityOf(own(after, key))).sort();
}

function short(value: Maybe): string | undefined {
  const text = JSON.stringify(value);
  return text !== undefined && text.length <= 40 ? inertLine(text) : undefined;
}

export function valueChange(what: string, before: Maybe, after: Maybe): string {
  const [was, is] = [short(before), short(after)];
  if (after === undefined) return `removes ${what}`;
  if (before === undefined) return is === undefined ? `adds ${what}` : `sets ${what} to ${is}`;
  return was === undefined || is === undefined ? `changes ${what}` : `changes ${what} from ${was} to ${is}`;
}

const breaking = (phrase: string): Change => ({ phrase, compatible: false });
const nounOf = ({ field }: Place): string => (field === "inputSchema" ? "argument" : "result field");
const nameOf = ({ path }: Place, ...more: string[]): string => quoted([...path, ...more].join("."));
const within = (place: Place, step: string): Place => ({ ...place, path: [...place.path, step] });

function subjectOf(place: Place): string {
  return place.path.length === 0 ? `the ${place.field}` : `the ${nounOf(place)} ${nameOf(place)}`;
}

function onlyIn(these: Maybe, others: Maybe): Json[] {
  const known = new Set(arrayOrEmpty(others).map(identityOf));
  return arrayOrEmpty(these).filter((value) => !known.has(identityOf(value)));
}

function propertyChanges(place: Place, before: JsonObject, after: JsonObject): Change[] {
  const [was, is] = [objectOrEmpty(before.properties), objectOrEmpty(after.properties)];
  const required = new Set(arrayOrEmpty(after.required));
  return differingKeys(was, is).flatMap((name) => {
    const what = `${nounOf(place)} ${nameOf(place, name)}`;
    if (!Object.hasOwn(is, name)) return breaking(`removes the ${what}`);
    if (Object.hasOwn(was, name)) return schemaChanges(within(place, name), own(was, name), own(is, name));
    if (required.has(name)) return breaking(`adds the required ${what}`);
    return { phrase: `adds the optional ${what}`, compatible: place.takesArguments };
  });
}

function requiredChanges(place: Place, before: JsonObject, after: JsonObject): Change[] {
  const [was, is] = [objectOrEmpty(before.properties), objectOrEmpty(after.properties)];
  // A name that came or went with its property has been told of already.
  const made = (how: string, names: Json[], lacking: JsonObject, having: JsonObject): Change[] =>
    names
      .map((name) => (typeof name === "string" ? name : JSON.stringify(name)))
      .filter((name) => Object.hasOwn(lacking, name) || !Object.hasOwn(having, name))
      .map((name) => breaking(`makes ${subjectOf(within(place, name))} ${how}`));
  return [
    ...made("required", onlyIn(after.required, before.required), was, is),
    ...made("optional", onlyIn(before.required, after.required), is, was),
  ];
}

function enumChanges(place: Place, before: Json[], after: Json[]): Change[] {
  const listed = (values: Json[]): string =>
    values.length > 5
      ? `${values.length} values`
      : values.map((value) => short(value) ?? "a long value").join(", ");
  const [added, removed] = [onlyIn(after, before), onlyIn(before, after)];
  return [
    ...(added.length > 0 ? [breaking(`allows ${listed(added)} for ${subjectOf(place)}`)] : []),
    ...(removed.length > 0 ? [breaking(`no longer allows ${listed(removed)} for ${subjectOf(place)}`)] : []),
  ];
}

/** Nothing if the keyword holds no subschemas, or they do not pair up. */
function nestedChanges(outer: Place, keyword: string, was: Maybe, is: Maybe): Change[] | undefined {
  const holds = KEYWORDS.get(keyword)?.holds;
  const inner = keyword === "items" || keyword === "prefixItems" ? within(outer, "*") : outer;
  const place = { ...inner, takesArguments: outer.takesArguments && !CONDITIONS.includes(keyword) };
  if (holds === "direct" && Array.isArray(was) && Array.isArray(is) && was.length === is.length)
    return was.flatMap((branch, index) => schemaChanges(place, branch, is[index]));
  if (holds === "direct")
    return isJsonObject(was) && isJsonObject(is) ? schemaChanges(place, was, is) : undefined;

  const [before, after] = [was ?? {}, is ?? {}];
  if (holds === undefined || !isJsonObject(before) || !isJsonObject(after)) return undefined;
  const isDefinitions = keyword === "$defs" || keyword === "definitions";
  return differingKeys(before, after).flatMap((name) =>
    // A new definition changes nothing until a `$ref` uses it.
    isDefinitions && !Object.hasOwn(before, name)
      ? {
          phrase: `adds the definition ${quoted(name)} to the ${place.field}`,
          compatible: place.takesArguments,
        }
      : schemaChanges(within(place, `<${name}>`), own(before, name), own(after, name)),
  );
}

function keywordChanges(place: Place, keyword: string, before: JsonObject, after: JsonObject): Change[] {
  const [was, is] = [own(before, keyword), own(after, keyword)];
  if ((keyword === "description" || keyword === "title") && typeof (is ?? "") === "string")
    return [{ phrase: `rewords ${subjectOf(place)}`, compatible: true }];
  if (keyword === "properties" && isJsonObject(is) && isJsonObject(was ?? {}))
    return propertyChanges(place, before, after);
  if (keyword === "required" && Array.isArray(was ?? []) && Array.isArray(is ?? []))
    return requiredChanges(place, before, after);
  if (keyword === "enum" && Array.isArray(was) && Array.isArray(is)) return enumChanges(place, was, is);
  const nested = keyword === "properties" ? undefined : nestedChanges(place, keyword, was, is);
  return nested ?? [breaking(valueChange(`${quoted(keyword)} of ${subjectOf(place)}`, was, is))];
}

function schemaChanges(place: Place, before: Maybe, after: Maybe): Change[] {
  if (isJsonObject(before) && isJsonObject(after))
    return differingKeys(before, after).flatMap((keyword) => keywordChanges(place, keyword, before, after));
  return identityOf(before) === identityOf(after)
    ? []
    : [breaking(valueChange(subjectOf(place), before, after))];
}

/** For two schemas that differ. The order of an `enum` or a `required` means nothing. */
export function compareSchemas(field: Place["field"], before: JsonObject, after: JsonObject): Change[] {
  const changes = schemaChanges({ field, path: [], takesArguments: field === "inputSchema" }, before, after);
  return changes.length > 0
    ? changes
    : [{ phrase: `restates the ${field} with the same meaning`, compatible: true }];
}
