import type { Static, TSchema } from "typebox";
import { Errors, Pointer } from "typebox/schema";
import { Fault } from "../../core/fault.ts";
import { type Json, roundNumbers } from "../../core/json.ts";
import { parseJson, stringifyJson } from "../../core/json-text.ts";
import { describeExpected } from "../../core/manifest/reading/scalars.ts";
import type { FieldSchema } from "../../core/manifest/schema.ts";
import { quoted } from "../../core/text/escape.ts";

type SchemaError = ReturnType<typeof Errors>[1][number];

const HINT = "Correct it and try again; nothing was changed.";
const MAX_FIELD_LENGTH = 100;

/** What is wrong with a value, worded to follow the name of its field. */
function complaint(error: SchemaError, schema: FieldSchema): string {
  switch (error.keyword) {
    case "minLength":
    case "minItems":
      return error.params.limit === 1 ? "must not be empty" : error.message;
    case "maxLength":
      return `must be at most ${error.params.limit} characters long`;
    case "maxItems":
      return `must list at most ${error.params.limit}`;
    case "minimum":
      return `must be at least ${error.params.limit}`;
    case "maximum":
      return `must be at most ${error.params.limit}`;
    case "format":
    case "pattern":
      return schema.title ? `must be ${schema.title}` : "is not valid";
    case "const":
    case "enum":
    case "type":
      return `must be ${describeExpected(schema) || "of another type"}`;
    default:
      return error.message;
  }
}

/**
 * Turns a schema error into sentences. They never quote a value, which could be a secret in the wrong field. The
 * console finds the words `The field "NAME"` in them, and shows that field's label instead.
 */
function describe(error: SchemaError, root: TSchema): string[] {
  if (error.keyword === "additionalProperties" || error.keyword === "anyOf") return [];
  const field = (path = error.instancePath): string =>
    quoted(path.slice(1, MAX_FIELD_LENGTH).replaceAll("/", "."));
  if (error.keyword === "boolean") return [`There is no field ${field()}.`];
  if (error.keyword === "required")
    return error.params.requiredProperties.map(
      (name) => `The field ${field(`${error.instancePath}/${name}`)} is required.`,
    );
  const schema = (Pointer.Get(root, error.schemaPath.slice(1)) ?? {}) as FieldSchema;
  return [`${error.instancePath === "" ? "The input" : `The field ${field()}`} ${complaint(error, schema)}.`];
}

/**
 * Returns the input if it fits the schema, and otherwise throws `invalid_input`. It goes through JSON first, as it
 * would over a network, so that a field which is `undefined` counts as absent. Numbers stay exact only under
 * `arguments`, which holds a tool's arguments or the rules on them.
 */
export function validateInput<Schema extends TSchema>(
  schema: Schema,
  given: unknown,
): Static<Schema> & object {
  let input: Json;
  let rounded: Json;
  try {
    input = roundNumbers(parseJson(stringifyJson(given)), "arguments");
    rounded = roundNumbers(input);
  } catch {
    throw new Fault("invalid_input", "The input is not JSON, or is nested too deeply.", HINT);
  }
  const [valid, errors] = Errors(schema, rounded);
  if (valid) return input as Static<Schema> & object;
  const sentences = new Set(errors.flatMap((error) => describe(error, schema)));
  throw new Fault("invalid_input", [...sentences].join(" "), HINT);
}
