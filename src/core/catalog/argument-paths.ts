// Looks up the path of a Grant's argument rule in a tool's input schema.
import type { Json } from "../json.ts";
import { expandSchema } from "./schema/expand.ts";
import { memberSchema } from "./schema/members.ts";
import { allowsType, declaresProperty, schemaSummary } from "./schema/summary.ts";

/**
 * `declared`: the schema names the argument, and `types` is undefined if it may have any type. `free-form`:
 * the schema accepts it without naming it. `undeclared`: no call can pass it, and `siblings` are the names
 * that exist at the step where the path went wrong.
 */
export type SchemaAt =
  | { kind: "declared"; types: string[] | undefined }
  | { kind: "free-form" }
  | { kind: "undeclared"; siblings: string[] };

function anyItemSchema(schema: Json): Json {
  return {
    anyOf: Array.from({ length: schemaSummary(schema).tupleLength + 1 }, (_, index) =>
      memberSchema(schema, index),
    ),
  };
}

/** What an input schema says of the argument that a rule's path names. `*` stands for each item of an array. */
export function schemaAt(inputSchema: Json | undefined, path: readonly string[]): SchemaAt {
  const expansion = expandSchema(inputSchema);
  if (expansion.kind === "invalid") return { kind: "undeclared", siblings: [] };

  let schema: Json = expansion.schema;
  let declared = true;
  for (const [index, step] of path.entries()) {
    const summary = schemaSummary(schema);
    const isObject = allowsType(summary.types, "object");
    const isArray = index > 0 && allowsType(summary.types, "array");
    if (step !== "*") declared = declaresProperty(summary, step);
    const exists = step === "*" ? isArray : isObject && (declared || summary.openness !== "closed");
    if (!exists) return { kind: "undeclared", siblings: isArray && !isObject ? ["*"] : [...summary.names] };
    schema = step === "*" ? anyItemSchema(schema) : memberSchema(schema, step);
  }
  return declared ? { kind: "declared", types: schemaSummary(schema).types?.slice() } : { kind: "free-form" };
}
