// Reads one scalar. The schema decides its type, not YAML: in a text field, 007 is the text "007".

import { type JsonNumber, numberFromText } from "../../exact-number.ts";
import { joinWithOr } from "../../text/format.ts";
import { didYouMean } from "../../text/suggest.ts";
import type { FieldSchema } from "../schema.ts";
import type { ScalarNode } from "../yaml/tree.ts";

/** Why a value is invalid. `detail` is worded to follow the name of the field. */
export type ValueError = { code: string; detail: string };
export type ReadResult = { value: string | JsonNumber | boolean | null } | ValueError;

const invalid = (detail: string): ValueError => ({ code: "invalid_value", detail });
const ambiguous = (detail: string): ValueError => ({ code: "ambiguous_value", detail });

const NOT_FINITE = invalid("is not a finite number. Write one, or put text in quotes.");
const HAS_NUL = invalid("has a NUL character. Remove it.");

const TYPE_WORDS: Record<string, string> = {
  string: "text",
  number: "a number",
  integer: "a whole number",
  boolean: "true or false",
  array: "a list, written [a, b] or with a - before each item",
  object: "a map of fields",
};

const patterns = new Map<string, RegExp>();

function matches(pattern: string, text: string): boolean {
  const compiled = patterns.get(pattern) ?? new RegExp(pattern, "u");
  patterns.set(pattern, compiled);
  return compiled.test(text);
}

/** What a value must be, in words. */
export function describeExpected(schema: FieldSchema): string {
  if (schema.const !== undefined) return String(schema.const);
  const types = (schema.anyOf ?? [schema]).flatMap(({ type }) => type ?? []);
  return schema.title ?? joinWithOr(schema.enum ?? types.map((type) => TYPE_WORDS[type] ?? type));
}

export function emptyValueError({ text }: ScalarNode): ValueError {
  const detail =
    text === ""
      ? "has no value. Give it one, indented if it is on the next line and quoted if it starts with #, or remove it."
      : "is null. Give it a value or remove it; if you mean the text, put it in quotes.";
  return { code: "empty_value", detail };
}

function readText(text: string, schema: FieldSchema): ReadResult {
  const allowed = typeof schema.const === "string" ? [schema.const] : schema.enum;
  if (allowed && !allowed.includes(text))
    return invalid(`must be ${joinWithOr(allowed)}.${didYouMean(text, allowed)}`);
  const { minLength = 0, maxLength = Infinity, pattern } = schema;
  if (text.length < minLength) return invalid("is empty. Give it a value or remove it.");
  if (text.length > maxLength && [...text].length > maxLength)
    return invalid(`is longer than ${maxLength} characters. Shorten it.`);
  if (pattern !== undefined && !matches(pattern, text))
    return invalid(`must be ${describeExpected(schema)}.`);
  return text.includes("\0") ? HAS_NUL : { value: text };
}

function readBoolean({ value }: ScalarNode, schema: FieldSchema): ReadResult {
  if (schema.const === true && value !== true)
    return invalid("can only be true. Write true, without quotes, or remove it.");
  return typeof value === "boolean"
    ? { value }
    : invalid("is a switch: write true or false, without quotes.");
}

function precisionError(value: number): ValueError | undefined {
  if (!Number.isFinite(value)) return NOT_FINITE;
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return undefined;
  return invalid(
    `is beyond ±${Number.MAX_SAFE_INTEGER}, where numbers lose precision. Write a whole number with all its digits, or put text in quotes.`,
  );
}

/** Such a number is read from its digits, so that a rule on a 64-bit id names that id and no other. */
const LONG_INTEGER = /^-?[1-9]\d{15,98}$/;

function readNumber({ text, value }: ScalarNode, schema: FieldSchema): ReadResult {
  if (typeof value !== "number")
    return invalid(`must be ${describeExpected(schema)}, without quotes, separators or a unit.`);
  if (/^[-+]?0\d/.test(text))
    return ambiguous("starts with 0, which some YAML readers take for octal. Remove the zeros.");
  if (schema.type === "number" && LONG_INTEGER.test(text)) return { value: numberFromText(text) };
  const error = precisionError(value);
  if (error) return error;
  if (schema.type === "integer" && !Number.isInteger(value)) return invalid("must be a whole number.");
  if (value > (schema.maximum ?? Infinity)) return invalid(`must be at most ${schema.maximum}.`);
  return value < (schema.minimum ?? -Infinity) ? invalid(`must be at least ${schema.minimum}.`) : { value };
}

/**
 * Reads the value of a tool's argument. It may be of any type, so its spelling decides the type, and an
 * ambiguous spelling is an error.
 */
export function readArgument(node: ScalarNode): ReadResult {
  const { text, value } = node;
  if (value === null) return text === "" ? emptyValueError(node) : { value };
  if (typeof value === "boolean") return { value };
  if (typeof value !== "number") return text.includes("\0") ? HAS_NUL : { value: text };
  if (LONG_INTEGER.test(text)) return { value: numberFromText(text) };
  const error = precisionError(value);
  if (error) return error;
  // JavaScript prints 0.0000001 as 1e-7, but the decimal spelling is not ambiguous.
  if (String(value) === text || /^-?0\.0{6,20}[1-9](\d{0,13}[1-9])?$/.test(text)) return { value };
  return ambiguous(
    "could be text or a number, and the number would be spelled differently. Put text in quotes; write a number in its shortest decimal form, such as 7 or 1.1.",
  );
}

/**
 * Reads a value in a tool's definition. Any JSON value is accepted, because the tool's digest verifies it.
 */
export function readVerbatim({ text, value }: ScalarNode): ReadResult {
  if (typeof value === "number") return Number.isFinite(value) ? { value } : NOT_FINITE;
  return { value: value === null || typeof value === "boolean" ? value : text };
}

export function readScalar(node: ScalarNode, schema: FieldSchema): ReadResult {
  if (Array.isArray(schema.type)) return readArgument(node);
  if (schema.type === "boolean") return readBoolean(node, schema);
  if (schema.type === "number" || schema.type === "integer") return readNumber(node, schema);
  return readText(node.text, schema);
}
