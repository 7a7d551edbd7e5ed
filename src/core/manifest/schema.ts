// The JSON Schemas of the kinds. They are defined with typebox in kinds/, but read here from the generated
// schemas/manifest.json, because importing typebox would double the CLI's start-up time.
import generated from "../../../schemas/manifest.json" with { type: "json" };
import type { Kind } from "./manifest.ts";

/** The subset of JSON Schema that the kinds use. A test fails if they use any other keyword. */
export interface FieldSchema {
  type?: string | string[];
  /** What a value must be, in words. */
  title?: string;
  const?: string | boolean;
  enum?: string[];
  /** The alternatives must differ in `type`. */
  anyOf?: FieldSchema[];
  pattern?: string;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
  items?: FieldSchema;
  minItems?: number;
  properties?: Record<string, FieldSchema>;
  required?: string[];
  additionalProperties?: boolean | FieldSchema;
  minProperties?: number;
}

export const KIND_SCHEMAS: Record<Kind, FieldSchema> = generated.definitions;

export function isKind(text: string): text is Kind {
  return Object.hasOwn(KIND_SCHEMAS, text);
}

/** The schema of a map's field. Returns undefined if the map has no such field, or is free-form JSON. */
export function fieldSchema(
  { properties, additionalProperties }: FieldSchema,
  key: string,
): FieldSchema | undefined {
  if (properties !== undefined && Object.hasOwn(properties, key)) return properties[key];
  return typeof additionalProperties === "object" ? additionalProperties : undefined;
}

/**
 * Picks from `anyOf` the alternative for a map, or the one for any other value. Without such an alternative,
 * returns the schema itself.
 */
export function alternativeFor(schema: FieldSchema, isMap: boolean): FieldSchema {
  return schema.anyOf?.find(({ type }) => (type === "object") === isMap) ?? schema;
}
