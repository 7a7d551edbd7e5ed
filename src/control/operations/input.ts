import type { Static, TSchema } from "typebox";
import { Errors } from "typebox/schema";
import { Fault } from "../../core/fault.ts";
import { inertLine, quoted } from "../../core/text/inert.ts";

type Mistake = ReturnType<typeof Errors>[1][number];

const HINT = "Correct it and try again; nothing was changed.";
const LONGEST_FIELD = 100;

/** Turns a schema error into sentences. They never quote a value, which could be a secret in the wrong field. */
function describe(mistake: Mistake): string[] {
  const field = inertLine(mistake.instancePath.slice(1, LONGEST_FIELD).replaceAll("/", ".")) || "input";
  switch (mistake.keyword) {
    case "additionalProperties":
    case "anyOf":
      return [];
    case "boolean":
      return [`There is no field ${quoted(field)}.`];
    case "required":
      return [`The ${field} needs ${mistake.params.requiredProperties.join(" and ")}.`];
    case "enum":
      return [`The ${field} must be one of ${mistake.params.allowedValues.join(", ")}.`];
    case "format": {
      const { format } = mistake.params;
      const wanted =
        format === "date-time" ? "a time such as 2027-03-31T17:00:00Z" : `in the format ${format}`;
      return [`The field ${quoted(field)} must be ${wanted}.`];
    }
    case "pattern":
      return [`The ${field} has a character that is not allowed there.`];
    default:
      return [`The ${field} ${mistake.message}.`];
  }
}

/**
 * Returns the input if it fits the schema, and otherwise throws `invalid_input`. It goes through JSON first, as it
 * would over a network, so that a field which is `undefined` counts as absent.
 */
export function checkedInput<Schema extends TSchema>(
  schema: Schema,
  given: unknown,
): Static<Schema> & object {
  let input: Static<Schema> & object;
  try {
    input = JSON.parse(JSON.stringify(given));
  } catch {
    throw new Fault("invalid_input", "The input is not JSON, or is nested too deeply.", HINT);
  }
  const [valid, mistakes] = Errors(schema, input);
  if (valid) return input;
  throw new Fault("invalid_input", [...new Set(mistakes.flatMap(describe))].join(" "), HINT);
}
