import { Ajv2020, type ErrorObject, type FuncKeywordDefinition, type Options } from "ajv/dist/2020.js";
import { isJsonObject, type Json, type JsonObject, own } from "../../json.ts";
import { oncePerDigest } from "../cache.ts";
import { identityOf, objectOrEmpty } from "../values.ts";
import { expandSchema } from "./expand.ts";
import { mapSubschemas } from "./keywords.ts";
import { linearPattern } from "./patterns.ts";
import { relaxed } from "./relax.ts";

export interface Validator {
  /** As `expandSchema` gives it. */
  schema: JsonObject;
  /** Nothing if the value fits. Otherwise the first fault, after those of any alternatives that were tried. */
  faults(value: Json): ErrorObject[] | undefined;
}

function regExp(pattern: string): { test(text: string): boolean; toString(): string } {
  const linear = linearPattern(pattern);
  // Ajv tells patterns apart by `toString`.
  return { test: (text) => linear?.test(text) === true, toString: () => pattern };
}
regExp.code = "re2js";

const OPTIONS: Options = {
  strict: false,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  ownProperties: true,
  verbose: true,
  messages: false,
  logger: false,
  loopRequired: 8,
  code: { regExp, optimize: false },
};

function isAmong(values: Json[]): (value: Json) => boolean {
  const isScalar = (value: Json): boolean => typeof value !== "object" || value === null;
  const scalars = new Set(values.filter(isScalar));
  const others = new Set(values.filter((value) => !isScalar(value)).map(identityOf));
  return (value) => (isScalar(value) ? scalars.has(value) : others.size > 0 && others.has(identityOf(value)));
}

function isMultiple(value: number, step: number): boolean {
  const quotient = value / step;
  if (Number.isInteger(step)) return value % step === 0;
  return Math.abs(quotient - Math.round(quotient)) <= Math.abs(quotient) * 2 * Number.EPSILON;
}

// Ajv's own compare items pairwise, throw on a key named `valueOf`, and deny that 0.01 divides 19.99.
const REPLACED: (FuncKeywordDefinition & { keyword: string })[] = [
  { keyword: "enum", compile: isAmong },
  { keyword: "const", compile: (value: Json) => isAmong([value]) },
  {
    keyword: "multipleOf",
    type: "number",
    compile: (step: number) => (value: number) => isMultiple(value, step),
  },
  {
    keyword: "uniqueItems",
    type: "array",
    compile: (unique: boolean) => (items: Json[]) =>
      !unique || new Set(items.map(identityOf)).size === items.length,
  },
];

/** Ajv skips a property named `__proto__`, but not a pattern that matches it. */
function withProtoAsPattern(original: JsonObject): JsonObject {
  const schema = mapSubschemas(original, withProtoAsPattern);
  const proto = own(objectOrEmpty(schema.properties), "__proto__");
  if (proto === undefined) return schema;
  return {
    ...schema,
    patternProperties: { "^(?:__proto__)$": proto, ...objectOrEmpty(schema.patternProperties) },
  };
}

function compile(written: JsonObject): Validator | undefined {
  const expansion = expandSchema(written);
  if (expansion.kind === "invalid") return undefined;
  // An instance holds on to all that it ever compiled, so a shared one would defeat the cache's bound.
  const ajv = new Ajv2020(OPTIONS);
  for (const definition of REPLACED)
    ajv.removeKeyword(definition.keyword).addKeyword({ ...definition, errors: false });
  const validate = ajv.compile(withProtoAsPattern(relaxed(expansion.schema)));
  return {
    schema: expansion.schema,
    faults: (value) => (validate(value) ? undefined : (validate.errors ?? [])),
  };
}

const compiled = oncePerDigest(4_000, (written): { validator?: Validator | undefined } => {
  try {
    return { validator: compile(written) };
  } catch {
    // Ajv nests its code once for each property or alternative, and thousands of them overflow the stack.
    return {};
  }
});

/** Compiled on first use. Nothing, for a schema that `inspectTool` refuses. */
export function validatorOf(written: Json | undefined): Validator | undefined {
  return isJsonObject(written) ? compiled(written).validator : undefined;
}
