import type { Json } from "../json.ts";
import { expandSchema } from "./schema/expand.ts";
import { memberOf } from "./schema/members.ts";
import { canBe, declares, shapeOf } from "./schema/shape.ts";

export type SchemaAt =
  | { kind: "declared"; types: string[] | undefined }
  | { kind: "free-form" }
  | { kind: "undeclared"; siblings: string[] };

function everyItemOf(schema: Json): Json {
  return {
    anyOf: Array.from({ length: shapeOf(schema).tupleLength + 1 }, (_, index) => memberOf(schema, index)),
  };
}

/** What an input schema says of the argument that a rule's path names. `*` stands for each item of an array. */
export function schemaAt(inputSchema: Json | undefined, path: readonly string[]): SchemaAt {
  const expansion = expandSchema(inputSchema);
  if (expansion.kind === "invalid") return { kind: "undeclared", siblings: [] };

  let schema: Json = expansion.schema;
  let declared = true;
  for (const [index, step] of path.entries()) {
    const shape = shapeOf(schema);
    const isObject = canBe(shape.types, "object");
    const isArray = index > 0 && canBe(shape.types, "array");
    if (step !== "*") declared = declares(shape, step);
    const exists = step === "*" ? isArray : isObject && (declared || shape.openness !== "closed");
    if (!exists) return { kind: "undeclared", siblings: isArray && !isObject ? ["*"] : [...shape.names] };
    schema = step === "*" ? everyItemOf(schema) : memberOf(schema, step);
  }
  return declared ? { kind: "declared", types: shapeOf(schema).types?.slice() } : { kind: "free-form" };
}
