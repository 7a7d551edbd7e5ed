// Decides whether a discovered tool can be reviewed, and what its reviewer should be warned about.

import { memoize } from "../collections.ts";
import type { Json, JsonObject } from "../json.ts";
import { objectOrEmpty } from "../json.ts";
import { type ConnectorLimits, FIXED_LIMITS } from "../manifest/limits.ts";
import { formatCount, formatNumber } from "../text/format.ts";
import { type CatalogTool, findDefect, NON_DEFINITION_KEYS, SCHEMA_FIELDS } from "./catalog.ts";
import { memoizeByDigest } from "./digests.ts";
import { headerProblem } from "./header-arguments.ts";
import { measureJson, omitKeys } from "./json-values.ts";
import { expandSchema } from "./schema/expand.ts";
import { allowsType, schemaSummary } from "./schema/summary.ts";
import { schemaValidator } from "./schema/validator.ts";
import { definitionWarnings, invisibleWarnings } from "./warnings.ts";

/**
 * Each entry is a sentence that calls the tool "it". A tool with a problem cannot be reviewed, and its
 * `warnings` are then empty.
 */
export interface ToolInspection {
  problems: string[];
  warnings: string[];
}

/**
 * A valid schema with at most this many nodes always compiles, unless it is recursive, so `toolgrant validate`
 * need not compile it.
 */
const ALWAYS_COMPILES_NODES = 1_000;

function limitProblems(what: string, size: number, unit: string, limit: number, limitName = ""): string[] {
  if (size <= limit) return [];
  return [`Its ${what} has ${formatCount(size, unit)}; the limit${limitName} is ${formatNumber(limit)}.`];
}

function schemaProblem(field: string, written: Json | undefined): string | undefined {
  const expansion = expandSchema(written);
  if (expansion.kind === "invalid") return `Its ${field} ${expansion.problem}.`;
  const mayNotCompile = expansion.recursive || expansion.nodes > ALWAYS_COMPILES_NODES;
  if (mayNotCompile && schemaValidator(written) === undefined)
    return `Its ${field} nests too many properties or alternatives to be compiled.`;
  if (field === "outputSchema") return undefined;
  if (!allowsType(schemaSummary(expansion.schema).types, "object"))
    return "Its inputSchema does not describe an object.";
  return headerProblem(objectOrEmpty(written));
}

function definitionProblems(definition: JsonObject): string[] {
  const { description, inputSchema, outputSchema = null } = definition;
  const length = typeof description === "string" ? description.length : 0;
  const depth = measureJson(omitKeys(definition, SCHEMA_FIELDS)).depth - 1;
  const strayKeys = NON_DEFINITION_KEYS.filter((key) => Object.hasOwn(definition, key));
  return [
    ...strayKeys.map((key) => `Its definition has "${key}", which a discovery never puts there.`),
    ...limitProblems("description", length, "character", FIXED_LIMITS.toolDescription),
    ...limitProblems("deepest field", depth, "level", FIXED_LIMITS.schemaDepth),
    schemaProblem("inputSchema", inputSchema),
    outputSchema === null ? undefined : schemaProblem("outputSchema", outputSchema),
  ].filter((problem) => problem !== undefined);
}

const definitionDefect = memoize((definition: JsonObject) => findDefect("", definition));

const inspectDefinition = memoizeByDigest(20_000, (definition) => {
  const problems = definitionProblems(definition);
  const bytes = SCHEMA_FIELDS.map((field) => ({
    field,
    size: Buffer.byteLength(JSON.stringify(definition[field] ?? {})),
  }));
  return { problems, warnings: problems.length === 0 ? definitionWarnings(definition) : [], bytes };
});

function nameProblems(name: string): string[] {
  if (name === "") return ["Its name is empty."];
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return ["Its name has a control character."];
  return limitProblems("name", name.length, "character", FIXED_LIMITS.toolName);
}

export function inspectTool(tool: CatalogTool, limits: ConnectorLimits): ToolInspection {
  const defect = tool.defect ?? definitionDefect(tool.definition);
  if (defect !== undefined) return { problems: [defect], warnings: [] };

  const found = inspectDefinition(tool.definition);
  const problems = [
    ...nameProblems(tool.name),
    ...(tool.requiresTasks ? ["It can only be run as a task, and tasks are not brokered."] : []),
    ...found.bytes.flatMap(({ field, size }) =>
      limitProblems(field, size, "byte", limits.schemaBytes, ' "schemaBytes"'),
    ),
    ...found.problems,
  ];
  if (problems.length > 0) return { problems, warnings: [] };
  return { problems, warnings: [...invisibleWarnings("name", tool.name), ...found.warnings] };
}
