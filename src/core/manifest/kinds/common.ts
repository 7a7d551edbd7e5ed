// Schemas that several kinds share. Give every string with a `pattern` a `title` that completes the sentence
// "It must be …", because error messages use it.
import Type, { type Static, type TSchema, type TSchemaOptions, type TString, type TUnsafe } from "typebox";
import { DURATION_PATTERN } from "../../text/duration.ts";
import { closedObject } from "../../typebox.ts";
import { MAX_NAME_LENGTH, NAME_PATTERN } from "../values.ts";

export const ApiVersionSchema = Type.Literal("toolgrant/v1");

export function nameSchema(description: string): TString {
  return Type.String({
    pattern: NAME_PATTERN,
    maxLength: MAX_NAME_LENGTH,
    title: "lower-case letters, digits and hyphens, starting and ending with a letter or digit",
    description,
  });
}

export function durationSchema(description: string): TString {
  return Type.String({
    pattern: DURATION_PATTERN,
    title: "a whole number with a unit (ms, s, m, h or d), such as 30s",
    description,
  });
}

export function digestSchema(description: string): TString {
  return Type.String({
    pattern: "^sha256:[0-9a-f]{64}$",
    title: "sha256: and 64 hex digits, as toolgrant wrote it",
    description,
  });
}

export function credentialRevisionSchema(description: string): TString {
  return Type.String({
    pattern: "^[A-Za-z0-9][A-Za-z0-9._:+-]*$",
    maxLength: 63,
    title: "letters, digits and . _ : + -, starting with a letter or digit",
    description,
  });
}

/**
 * A map with any keys. `Type.Record` is not used: it matches keys with a pattern, which would leave the value
 * unchecked if its key has a line break.
 */
export function mapOf<Value extends TSchema>(
  value: Value,
  options: TSchemaOptions = {},
): TUnsafe<Record<string, Static<Value>>> {
  return Type.Unsafe<Record<string, Static<Value>>>({
    type: "object",
    additionalProperties: value,
    ...options,
  });
}

export const ToolNameSchema = Type.String({ minLength: 1, maxLength: 128 });

/** A subject or a group. */
export const PrincipalSchema = Type.String({ minLength: 1, maxLength: 256 });

export const MetadataSchema = closedObject({
  name: nameSchema("Unique among objects of this kind."),
  description: Type.Optional(Type.String()),
  labels: Type.Optional(mapOf(Type.String())),
});
