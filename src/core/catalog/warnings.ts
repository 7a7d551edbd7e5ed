// Warnings for the reviewer of a tool. None of them prevents the review. Each kind of warning is one
// sentence.
import { isJsonObject, type Json, type JsonObject, objectOrEmpty } from "../json.ts";
import { escapeLine, invisibleCharacters, quoted } from "../text/escape.ts";
import { truncatedList } from "../text/format.ts";
import { SCHEMA_FIELDS } from "./catalog.ts";
import { isWellFormedAnnotation, unlistedOutputReason } from "./client-compatibility.ts";
import { findInjections } from "./injection-heuristics.ts";
import { eachValue } from "./json-values.ts";
import { describeSchemaPath, expandSchema } from "./schema/expand.ts";
import { eachSubschema } from "./schema/keywords.ts";
import { withoutLeftovers } from "./schema/leftovers.ts";
import { unrunnablePatterns } from "./schema/relax.ts";

/** Some clients reject an argument whose name does not match this. */
const PORTABLE_NAME = /^[\w.-]{1,64}$/;

export function invisibleWarnings(where: string, text: string): string[] {
  const invisible = invisibleCharacters(text).map(escapeLine);
  return invisible.length === 0
    ? []
    : [`Its ${where} has invisible characters: ${truncatedList(invisible, 8)}.`];
}

function textWarnings(definition: JsonObject): string[] {
  return Object.entries(definition).flatMap(([field, content]) => {
    const texts = new Set([field]);
    eachValue(content, (value, _, key = "") => texts.add(key).add(typeof value === "string" ? value : ""));
    const text = [...texts].join(". ");
    const where = PORTABLE_NAME.test(field) ? field : `field ${quoted(field)}`;
    const injections = findInjections(text).map(
      ({ about, passage }) => `Its ${where} seems to give the model orders ${about}: ${quoted(passage)}.`,
    );
    return [...invisibleWarnings(where, text), ...injections];
  });
}

function patternWarnings(field: string, written: Json | undefined): string[] {
  const expansion = expandSchema(written);
  const places = new Map<string, string[]>();
  eachSubschema(expansion.kind === "expanded" ? expansion.schema : {}, (schema, path) => {
    for (const pattern of unrunnablePatterns(schema)) places.set(pattern, places.get(pattern) ?? path);
  });
  const found = [...places].map(([pattern, path]) => `${quoted(pattern)} ${describeSchemaPath(path)}`);
  if (found.length === 0) return [];
  return [
    `Its ${field} has a pattern that cannot be run in linear time, and is left to the upstream: ${truncatedList(found, 3)}.`,
  ];
}

function leftoverWarnings(field: string, written: Json | undefined): string[] {
  const expansion = expandSchema(written);
  if (expansion.kind === "invalid" || expansion.leftovers.length === 0) return [];
  const found = expansion.leftovers.map(({ keyword, path }) => `"${keyword}" ${describeSchemaPath(path)}`);
  return [
    `Its ${field} has a keyword in an old or invalid form, such as draft 3's "required: true", and is checked and listed with today's form: ${truncatedList(found, 3)}.`,
  ];
}

function clientWarnings(inputSchema: JsonObject): string[] {
  const bareArrays: string[] = [];
  eachSubschema(inputSchema, (schema, path) => {
    if ([schema.type].flat().includes("array") && schema.items === undefined)
      bareArrays.push(describeSchemaPath(path));
  });
  const combinators = ["oneOf", "anyOf", "allOf"].filter((keyword) => inputSchema[keyword] !== undefined);
  const unportableNames = Object.keys(objectOrEmpty(inputSchema.properties)).filter(
    (name) => !PORTABLE_NAME.test(name),
  );
  const hazards: [string, string[]][] = [
    [`an array without "items"`, bareArrays],
    ["at its root", combinators.map(quoted)],
    ["an argument named", unportableNames.map(quoted)],
  ];
  return hazards
    .filter(([, found]) => found.length > 0)
    .map(
      ([what, found]) =>
        `Its inputSchema has ${what} ${truncatedList(found, 3)}: some clients then reject every tool.`,
    );
}

function omissionWarnings({ title, description, annotations, outputSchema }: JsonObject): string[] {
  const malformed = [
    ...Object.entries({ title, description }).filter(([, text]) => typeof (text ?? "") !== "string"),
    ...(isJsonObject(annotations ?? {}) ? [] : [["annotations"]]),
    ...Object.entries(objectOrEmpty(annotations))
      .filter(([name, value]) => value !== null && !isWellFormedAnnotation(name, value))
      .map(([name]) => [`annotations.${name}`]),
  ].map(([field]) => `Its ${field} has the wrong type, and is left out of listings.`);
  const reason = isJsonObject(outputSchema) ? unlistedOutputReason(outputSchema) : undefined;
  if (reason === undefined) return malformed;
  return [...malformed, `Its outputSchema is enforced, but left out of listings: ${reason}.`];
}

export function definitionWarnings(definition: JsonObject): string[] {
  const inputSchema = objectOrEmpty(definition.inputSchema);
  return [
    ...textWarnings(definition).slice(0, 20),
    ...patternWarnings("inputSchema", inputSchema),
    ...patternWarnings("outputSchema", definition.outputSchema),
    ...SCHEMA_FIELDS.flatMap((field) => leftoverWarnings(field, definition[field])),
    ...clientWarnings(withoutLeftovers(inputSchema)),
    ...omissionWarnings(definition),
  ];
}
