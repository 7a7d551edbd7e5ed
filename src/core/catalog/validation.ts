// Checks a call's arguments and its structured result against the tool's reviewed schemas.
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import type { CatalogTool } from "./catalog.ts";
import { createMemberLookup, type MemberLookup } from "./schema/members.ts";
import { validateWithinBudget } from "./schema/step-budget.ts";
import { declaresProperty, isClosed, schemaSummary } from "./schema/summary.ts";
import { OVER_BUDGET_ERROR, schemaValidator, tryOr } from "./schema/validator.ts";
import { invalidArgumentsMessage, undeclaredArgumentMessage } from "./validation-messages.ts";

/**
 * Describes the first argument, at any depth, that the schema does not declare. It recurses only as deep as
 * both the schema and the value go.
 */
function describeUndeclared(
  memberSchema: MemberLookup,
  schema: Json,
  value: Json[] | JsonObject,
  path: string[],
): string | undefined {
  const summary = schemaSummary(schema);
  const takesOnlyDeclared = isClosed(summary, path.length === 0 ? "root" : "nested") && !Array.isArray(value);
  for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (takesOnlyDeclared && !declaresProperty(summary, String(key)))
      return undeclaredArgumentMessage(path, String(key), summary.names);
    if (!Array.isArray(member) && !isJsonObject(member)) continue;
    const inner = memberSchema(schema, key);
    const found = isJsonObject(inner)
      ? describeUndeclared(memberSchema, inner, member, [...path, String(key)])
      : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}

/**
 * Returns a message for the model if the reviewed schema refuses these arguments, and undefined if they are
 * valid. The caller must have checked their size and depth already.
 */
export function checkArguments(tool: Pick<CatalogTool, "definition">, args: JsonObject): string | undefined {
  const validator = schemaValidator(tool.definition.inputSchema);
  if (validator === undefined) return "The tool's input schema cannot be used, so no arguments fit it.";
  const errors = validator.findErrors(args);
  if (errors !== undefined) return invalidArgumentsMessage(errors);
  const search = (): { message: string | undefined } => ({
    message: describeUndeclared(createMemberLookup(), validator.schema, args, []),
  });
  const searched = tryOr(() => validateWithinBudget(args, search), undefined);
  return searched === undefined ? invalidArgumentsMessage([OVER_BUDGET_ERROR]) : searched.message;
}

/** Whether a result's `structuredContent` fits the reviewed `outputSchema`. True if the tool has none. */
export function checkOutput(tool: Pick<CatalogTool, "definition">, structured: Json): boolean {
  const { outputSchema } = tool.definition;
  if (outputSchema === undefined || outputSchema === null) return true;
  const validator = schemaValidator(outputSchema);
  return validator !== undefined && validator.findErrors(structured) === undefined;
}
