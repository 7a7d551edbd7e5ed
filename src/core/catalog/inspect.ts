import type { Json, JsonObject } from "../json.ts";
import { FIXED_LIMITS, type Limits } from "../manifest/limits.ts";
import { memoize } from "../memoize.ts";
import { count } from "../text/count.ts";
import { oncePerDigest } from "./cache.ts";
import { type CatalogTool, OUTSIDE_DEFINITION } from "./catalog.ts";
import { defectOf } from "./defect.ts";
import { headerProblem } from "./headers.ts";
import { expandSchema } from "./schema/expand.ts";
import { canBe, shapeOf } from "./schema/shape.ts";
import { validatorOf } from "./schema/validator.ts";
import { measure, objectOrEmpty, without } from "./values.ts";
import { invisibleWarnings, warningsOf } from "./warnings.ts";

/** Sentences about "it", the tool. With a problem it cannot be reviewed, and its warnings are not looked for. */
export interface Inspection {
  problems: string[];
  warnings: string[];
}

const SCHEMAS = ["inputSchema", "outputSchema"];
/** A sound schema of this size always compiles, so `validate` need not try. */
const SURELY_COMPILES = 1_000;

function pastLimit(what: string, size: number, unit: string, limit: number, named = ""): string[] {
  if (size <= limit) return [];
  return [`Its ${what} has ${count(size, unit)}; the limit${named} is ${limit.toLocaleString("en-US")}.`];
}

function schemaProblem(field: string, written: Json | undefined): string | undefined {
  const expansion = expandSchema(written);
  if (expansion.kind === "invalid") return `Its ${field} ${expansion.problem}.`;
  if (expansion.nodes > SURELY_COMPILES && validatorOf(written) === undefined)
    return `Its ${field} nests too many properties or alternatives to be compiled.`;
  if (field === "outputSchema") return undefined;
  if (!canBe(shapeOf(expansion.schema).types, "object"))
    return "Its inputSchema does not describe an object.";
  return headerProblem(objectOrEmpty(written));
}

function problemsOf(definition: JsonObject): string[] {
  const { description, inputSchema, outputSchema = null } = definition;
  const length = typeof description === "string" ? description.length : 0;
  const depth = measure(without(definition, SCHEMAS)).depth - 1;
  const strays = OUTSIDE_DEFINITION.filter((key) => Object.hasOwn(definition, key));
  return [
    ...strays.map((key) => `Its definition has "${key}", which a discovery never puts there.`),
    ...pastLimit("description", length, "character", FIXED_LIMITS.toolDescription),
    ...pastLimit("deepest field", depth, "level", FIXED_LIMITS.schemaDepth),
    schemaProblem("inputSchema", inputSchema),
    outputSchema === null ? undefined : schemaProblem("outputSchema", outputSchema),
  ].filter((problem) => problem !== undefined);
}

const definitionDefect = memoize((definition: JsonObject) => defectOf("", definition));

const inspectDefinition = oncePerDigest(20_000, (definition) => {
  const problems = problemsOf(definition);
  const bytes = SCHEMAS.map((field) => ({
    field,
    size: Buffer.byteLength(JSON.stringify(definition[field] ?? {})),
  }));
  return { problems, warnings: problems.length === 0 ? warningsOf(definition) : [], bytes };
});

function nameProblems(name: string): string[] {
  if (name === "") return ["Its name is empty."];
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return ["Its name has a control character."];
  return pastLimit("name", name.length, "character", FIXED_LIMITS.toolName);
}

export function inspectTool(tool: CatalogTool, limits: Limits): Inspection {
  const defect = tool.defect ?? definitionDefect(tool.definition);
  if (defect !== undefined) return { problems: [defect], warnings: [] };

  const found = inspectDefinition(tool.definition);
  const problems = [
    ...nameProblems(tool.name),
    ...(tool.requiresTasks ? ["It can only be run as a task, and tasks are not brokered."] : []),
    ...found.bytes.flatMap(({ field, size }) =>
      pastLimit(field, size, "byte", limits.schemaBytes, ' "schemaBytes"'),
    ),
    ...found.problems,
  ];
  if (problems.length > 0) return { problems, warnings: [] };
  return { problems, warnings: [...invisibleWarnings("name", tool.name), ...found.warnings] };
}
