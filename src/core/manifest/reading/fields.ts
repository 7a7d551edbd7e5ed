// Converts a YAML tree to JSON by walking it together with its schema. Unlike a validator that runs
// afterwards, this still sees how each value was spelled, and reports each error once.

import { joinWithOr } from "../../text/format.ts";
import { didYouMean } from "../../text/suggest.ts";
import { type FieldPath, fieldName, isSafeToQuote, type OffsetDiagnostic } from "../diagnostics.ts";
import type { Kind } from "../manifest.ts";
import { alternativeFor, type FieldSchema, fieldSchema } from "../schema.ts";
import { offsetOfEntry } from "../yaml/locate.ts";
import type { MapNode, ScalarNode, YamlEntry, YamlNode } from "../yaml/tree.ts";
import { hintFor } from "./hints.ts";
import {
  describeExpected,
  emptyValueError,
  type ReadResult,
  readArgument,
  readScalar,
  readVerbatim,
  type ValueError,
} from "./scalars.ts";

interface ReadState {
  kind: Kind | "Template";
  errors: OffsetDiagnostic[];
  /** The paths, as JSON, of every invalid value and of all its ancestors. */
  invalidPaths: Set<string>;
}

const PADDED_KEY: ValueError = {
  code: "unknown_field",
  detail: "has a field with a no-break or other unusual space. Retype the line with ordinary spaces.",
};

const WRAPPED: ValueError = {
  code: "ambiguous_value",
  detail: "runs on into the next line. Fix that line's indentation, or put the whole text in quotes.",
};

/** YAML trims ordinary spaces, so whitespace that remains was pasted from a web page or a document. */
const PADDED: ValueError = {
  code: "ambiguous_value",
  detail: "has a no-break or other unusual space beside it. Retype it with ordinary spaces.",
};

/** PostgreSQL cannot store a NUL character in text. */
const NUL_KEY: ValueError = { code: "invalid_value", detail: "has a key with a NUL character. Remove it." };

/**
 * YAML has the same limit, but the explicit `? key` syntax avoids it. It matters because every error below a
 * key costs time and memory in proportion to the key's length.
 */
const MAX_KEY_LENGTH = 1024;
const LONG_KEY: ValueError = {
  code: "invalid_value",
  detail: `has a key of over ${MAX_KEY_LENGTH} characters. Shorten it.`,
};

/** Returns the document as JSON without the values that do not fit the schema, and an error for each. */
export function readFields(
  root: MapNode,
  kind: ReadState["kind"],
  schema: FieldSchema,
): ReadState & { fields: unknown } {
  const state: ReadState = { kind, errors: [], invalidPaths: new Set() };
  return { ...state, fields: readMap({ offset: root.offset, node: root }, schema, [], state) };
}

function markInvalid(state: ReadState, path: FieldPath): undefined {
  for (let end = 0; end <= path.length; end++) state.invalidPaths.add(JSON.stringify(path.slice(0, end)));
}

function reject(state: ReadState, offset: number, path: FieldPath, { code, detail }: ValueError): undefined {
  state.errors.push({ offset, code, message: `${fieldName(path)} ${detail}` });
  markInvalid(state, path);
}

function readValue(entry: YamlEntry, declared: FieldSchema, path: FieldPath, state: ReadState): unknown {
  const { node } = entry;
  const offset = offsetOfEntry(entry);
  if (node.type === "invalid") return markInvalid(state, path);
  if (node.type === "scalar" && node.value === null)
    return reject(state, offset, path, emptyValueError(node));
  const schema = alternativeFor(declared, node.type === "map");
  const wanted = schema.type === "object" ? "map" : schema.type === "array" ? "list" : "scalar";
  if (node.type !== wanted)
    return reject(state, offset, path, {
      code: "invalid_value",
      detail: `must be ${describeExpected(declared)}.`,
    });
  if (node.type === "scalar") {
    const read = readScalarField(node, schema, path);
    if ("value" in read) return read.value;
    const detail = hintFor(state.kind, path, node.text) ?? read.detail;
    return reject(state, offset, path, { ...read, detail });
  }
  if (node.type === "map") {
    const isFreeForm = schema.additionalProperties === undefined;
    return isFreeForm ? readJson(node, path, state) : readMap({ offset, node }, schema, path, state);
  }
  if (node.items.length < (schema.minItems ?? 0)) {
    return reject(state, offset, path, {
      code: "empty_value",
      detail: "is an empty list. Give it at least one item.",
    });
  }
  return node.items.map((item, index) =>
    readValue({ offset: item.offset, node: item }, schema.items ?? {}, [...path, index], state),
  );
}

function readScalarField(node: ScalarNode, schema: FieldSchema, path: FieldPath): ReadResult {
  // YAML joins an over-indented line to the text above it, which would swallow a list item or a stray line.
  if (node.plain === "lines" && fieldName(path) !== "metadata.description") return WRAPPED;
  if (node.plain && node.text !== node.text.trim()) return PADDED;
  return readScalar(node, schema);
}

/**
 * Reads free-form JSON: a Review's `definition` or a Test's `arguments`. An error anywhere inside is reported
 * under the name of that field.
 */
function readJson(node: YamlNode, path: FieldPath, state: ReadState): unknown {
  if (node.type === "invalid") return markInvalid(state, path);
  if (node.type === "list") return node.items.map((item) => readJson(item, path, state));
  if (node.type === "map") {
    if (state.kind !== "Review" && [...node.entries.keys()].some((key) => key.includes("\0")))
      return reject(state, node.offset, path, NUL_KEY);
    return Object.fromEntries(
      Array.from(node.entries, ([key, entry]) => [key, readJson(entry.node, path, state)]),
    );
  }
  const read = state.kind === "Review" ? readVerbatim(node) : readArgument(node);
  return "value" in read
    ? read.value
    : reject(state, node.offset, path, { ...read, detail: `has a value that ${read.detail}` });
}

function readMap(
  map: YamlEntry & { node: MapNode },
  schema: FieldSchema,
  path: FieldPath,
  state: ReadState,
): unknown {
  const pairs: [string, unknown][] = [];
  const unknownFields: [string, YamlEntry][] = [];
  for (const [key, entry] of map.node.entries) {
    const field = fieldSchema(schema, key);
    if (field === undefined) unknownFields.push([key, entry]);
    else if (key.includes("\0")) reject(state, entry.offset, path, NUL_KEY);
    else if (key.length > MAX_KEY_LENGTH) reject(state, entry.offset, path, LONG_KEY);
    else pairs.push([key, readValue(entry, field, [...path, key], state)]);
  }
  const suggested = rejectUnknownFields(unknownFields, schema, path, state);
  for (const key of schema.required ?? []) {
    if (map.node.entries.has(key) || suggested.has(key)) continue;
    const detail = `is missing. Add it: it must be ${describeExpected(fieldSchema(schema, key) ?? {})}.`;
    reject(state, map.offset, [...path, key], { code: "missing_field", detail });
  }
  if (map.node.entries.size < (schema.minProperties ?? 0)) {
    const advice = schema.properties
      ? `Give it ${joinWithOr(Object.keys(schema.properties))}`
      : `It must be ${describeExpected(schema)}`;
    const detail = `is empty. ${advice}.`;
    reject(state, map.offset, path, { code: "empty_value", detail });
  }
  return Object.fromEntries(pairs);
}

/**
 * Reports unknown fields. Returns the known fields that were suggested for them, so that a misspelled field
 * is not also reported as missing.
 */
function rejectUnknownFields(
  unknownFields: [string, YamlEntry][],
  schema: FieldSchema,
  path: FieldPath,
  state: ReadState,
): Set<string | undefined> {
  const known = Object.keys(schema.properties ?? {});
  const suggested = new Set<string | undefined>();
  for (const [key, { offset, node }] of unknownFields) {
    const hint = hintFor(state.kind, [...path, key]);
    if (hint !== undefined) {
      reject(state, offset, [...path, key], { code: "unknown_field", detail: hint });
      continue;
    }
    const suggestion = didYouMean(key, known);
    suggested.add(known.find((name) => suggestion.includes(`"${name}"`)));
    const isBare = node.type === "scalar" && node.text === "" && suggestion === "";
    const field = isSafeToQuote(key) && !isBare ? `no field "${key}"` : "an unknown field here";
    const detail = `has ${field}.${suggestion || ` It takes ${joinWithOr(known)}.`}`;
    reject(state, offset, path, /[^\S ]/.test(key) ? PADDED_KEY : { code: "unknown_field", detail });
  }
  return suggested;
}
