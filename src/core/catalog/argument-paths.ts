// Looks up the path of a Grant's argument rule in a tool's input schema.
import type { Json } from "../json.ts";
import { FIXED_LIMITS } from "../manifest/limits.ts";
import { expandSchema } from "./schema/expand.ts";
import { createMemberLookup, type MemberLookup } from "./schema/members.ts";
import { validateWithinBudget } from "./schema/step-budget.ts";
import { allowsType, declaresProperty, isClosed, schemaSummary } from "./schema/summary.ts";

/**
 * `declared`: the schema names the argument, and `types` is undefined if it may have any type. `free-form`:
 * the schema accepts it without naming it. `undeclared`: no call can pass it, and `siblings` are the names
 * that exist at the step where the path went wrong.
 */
export type SchemaAt =
  | { kind: "declared"; types: string[] | undefined }
  | { kind: "free-form" }
  | { kind: "undeclared"; siblings: string[] };

function anyItemSchema(memberSchema: MemberLookup, schema: Json): Json {
  return {
    anyOf: Array.from({ length: schemaSummary(schema).tupleLength + 1 }, (_, index) =>
      memberSchema(schema, index),
    ),
  };
}

function followPath(root: Json, path: readonly string[]): SchemaAt {
  const memberSchema = createMemberLookup();
  let schema = root;
  let declared = true;
  for (const [index, step] of path.entries()) {
    const summary = schemaSummary(schema);
    const isObject = allowsType(summary.types, "object");
    const isArray = index > 0 && allowsType(summary.types, "array");
    if (step !== "*") declared = declaresProperty(summary, step);
    const exists =
      step === "*" ? isArray : isObject && (declared || !isClosed(summary, index === 0 ? "root" : "nested"));
    if (!exists) return { kind: "undeclared", siblings: isArray && !isObject ? ["*"] : [...summary.names] };
    schema = step === "*" ? anyItemSchema(memberSchema, schema) : memberSchema(schema, step);
  }
  return declared ? { kind: "declared", types: schemaSummary(schema).types?.slice() } : { kind: "free-form" };
}

/** What an input schema says of the argument that a rule's path names. `*` stands for each item of an array. */
export function schemaAt(inputSchema: Json | undefined, path: readonly string[]): SchemaAt {
  const unreachable: SchemaAt = { kind: "undeclared", siblings: [] };
  const expansion = expandSchema(inputSchema);
  if (expansion.kind === "invalid") return unreachable;
  // A recursive schema goes on for ever, but no call's arguments are deeper than this.
  if (expansion.recursive && path.length > FIXED_LIMITS.argumentDepth) return unreachable;
  return validateWithinBudget(null, () => followPath(expansion.schema, path)) ?? unreachable;
}
