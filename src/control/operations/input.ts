import type { Static, TSchema } from "typebox";
import { Errors } from "typebox/schema";
import { Fault } from "../../core/fault.ts";
import { type Json, roundNumbers } from "../../core/json.ts";
import { parseJson, stringifyJson } from "../../core/json-text.ts";
import { escapeLine, quoted } from "../../core/text/escape.ts";

type SchemaError = ReturnType<typeof Errors>[1][number];

const HINT = "Correct it and try again; nothing was changed.";
const MAX_FIELD_LENGTH = 100;

/** Turns a schema error into sentences. They never quote a value, which could be a secret in the wrong field. */
function describe(error: SchemaError): string[] {
  const field = escapeLine(error.instancePath.slice(1, MAX_FIELD_LENGTH).replaceAll("/", ".")) || "input";
  switch (error.keyword) {
    case "additionalProperties":
    case "anyOf":
      return [];
    case "boolean":
      return [`There is no field ${quoted(field)}.`];
    case "required":
      return [`The ${field} needs ${error.params.requiredProperties.join(" and ")}.`];
    case "enum":
      return [`The ${field} must be one of ${error.params.allowedValues.join(", ")}.`];
    case "format": {
      const { format } = error.params;
      const wanted =
        format === "date-time" ? "a time such as 2027-03-31T17:00:00Z" : `in the format ${format}`;
      return [`The field ${quoted(field)} must be ${wanted}.`];
    }
    case "pattern":
      return [`The ${field} has a character that is not allowed there.`];
    default:
      return [`The ${field} ${error.message}.`];
  }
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
  throw new Fault("invalid_input", [...new Set(errors.flatMap(describe))].join(" "), HINT);
}
