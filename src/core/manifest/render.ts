// Writes manifests and other JSON values as deterministic YAML.

import { type ScalarTag, stringify } from "yaml";
import { ExactNumber } from "../exact-number.ts";
import { isJsonObject } from "../json.ts";
import { invisibleCharacters } from "../text/escape.ts";
import type { Manifest, WrittenGrant, WrittenManifest } from "./manifest.ts";
import { alternativeFor, type FieldSchema, fieldSchema, KIND_SCHEMAS } from "./schema.ts";

/** Where no schema gives an order of keys, these come first and the rest are sorted. */
const LEADING_KEYS = [
  "apiVersion",
  "kind",
  "metadata",
  "spec",
  "name",
  "title",
  "type",
  "description",
  "inputSchema",
  "outputSchema",
];

/**
 * Text that may not survive in a file unless it is escaped: tabs, unusual spaces, noncharacters, whitespace
 * at the start or at a line's end (which editors and git hooks trim), and the merge key `<<`.
 */
const FRAGILE = /[^\S \n]|\p{Noncharacter_Code_Point}|^\s| \n| $|\n\n$|^<<$/u;

function escapeIfInvisible(character: string): string {
  if (!FRAGILE.test(character) && invisibleCharacters(character).length === 0) return character;
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
}

/**
 * Writes text that has fragile or invisible characters in double quotes, with escapes. Each line of the text
 * still gets its own line of YAML, so that diffs stay small.
 */
const ESCAPED_TEXT: ScalarTag = {
  tag: "tag:yaml.org,2002:str",
  default: true,
  identify: (value) =>
    typeof value === "string" && (FRAGILE.test(value) || invisibleCharacters(value).length > 0),
  resolve: (text) => text,
  stringify({ value }, { implicitKey, indent }) {
    const lines = (implicitKey ? [String(value)] : String(value).split(/(?<=\n)/)).map((line, index) => {
      const escaped = JSON.stringify(line)
        .slice(1, -1)
        .replace(/[^ -~]/gu, escapeIfInvisible);
      return index > 0 && escaped.startsWith(" ") ? `\\${escaped}` : escaped;
    });
    return `"${lines.join(`\\\n${indent || "  "}`)}"`;
  },
};

/**
 * What to do with the `properties` of a tool's schemas. A Review keeps the server's order, since a model tends to write
 * arguments in that order. A diff sorts them, since their order is no change and the database does not keep it.
 */
type PropertyOrder = "kept" | "sorted";

/**
 * Orders keys at every level. Objects become `Map`s, because an object would move keys such as "10" to the
 * front.
 */
function orderKeys(value: unknown, declared: FieldSchema, order: PropertyOrder, parentKey = ""): unknown {
  if (Array.isArray(value)) return value.map((item) => orderKeys(item, declared.items ?? {}, order));
  if (!isJsonObject(value)) return value;
  const schema = alternativeFor(declared, true);
  const isFreeForm = schema.additionalProperties === undefined;
  const leading = isFreeForm ? LEADING_KEYS : Object.keys(schema.properties ?? {});
  const keys =
    order === "kept" && isFreeForm && parentKey === "properties"
      ? Object.keys(value)
      : new Set([...leading.filter((key) => Object.hasOwn(value, key)), ...Object.keys(value).sort()]);
  return new Map(
    Array.from(keys, (key) => [key, orderKeys(value[key], fieldSchema(schema, key) ?? {}, order, key)]),
  );
}

const EXACT_NUMBER: ScalarTag = {
  tag: "tag:yaml.org,2002:int",
  default: true,
  identify: (value) => value instanceof ExactNumber,
  resolve: (text) => text,
  stringify: ({ value }) => String(value),
};

function toYaml(value: unknown, schema: FieldSchema, order: PropertyOrder): string {
  return stringify(orderKeys(value, schema, order), {
    aliasDuplicateObjects: false,
    blockQuote: "literal",
    // Quotes `no` and dates, for the YAML 1.1 tools that may also read the file.
    compat: "yaml-1.1",
    customTags: (tags) => [ESCAPED_TEXT, EXACT_NUMBER, ...tags],
    doubleQuotedAsJSON: true,
    lineWidth: 0,
  });
}

function isEmpty(value: unknown): boolean {
  return (
    value === undefined ||
    value === "" ||
    (typeof value === "object" && Object.keys(value ?? {}).length === 0)
  );
}

function withoutEmpty(fields: object, kept: readonly string[]): object {
  return Object.fromEntries(
    Object.entries(fields).filter(([key, value]) => kept.includes(key) || !isEmpty(value)),
  );
}

/** With empty `pins` a Grant gives nothing, and without them it would give every tool. */
function shortAccess(spec: WrittenGrant["spec"]): object {
  const tools = spec.tools.map((tool) =>
    typeof tool === "object" && isEmpty(tool.arguments) ? tool.name : tool,
  );
  return withoutEmpty({ ...spec, tools }, ["review", "tools", "to", ...(spec.pins ? ["pins"] : [])]);
}

/** The spec without the empty values and long forms that normalising adds and no person would write. */
function shortSpec(manifest: Manifest | WrittenManifest): object {
  if (manifest.kind === "Grant") return shortAccess(manifest.spec);
  if (manifest.kind === "Boundary")
    return { ...manifest.spec, ceilings: manifest.spec.ceilings.map(shortAccess) };
  return withoutEmpty(manifest.spec, fieldSchema(KIND_SCHEMAS[manifest.kind], "spec")?.required ?? []);
}

/**
 * Renders a manifest as YAML. The text depends only on the manifest's content and the order of its tools' properties,
 * has no invisible characters, and parses back to the same digest.
 */
export function renderManifest(manifest: Manifest | WrittenManifest, order: PropertyOrder = "kept"): string {
  return toYaml({ ...manifest, spec: shortSpec(manifest) }, KIND_SCHEMAS[manifest.kind], order);
}

/** Like `renderManifest`, for any JSON value. */
export function renderYaml(value: unknown, order: PropertyOrder = "sorted"): string {
  return toYaml(value, {}, order);
}
