// Shorthands for typebox schemas. typebox is slow to import, so keep this file off the start-up path of
// commands.
import Type, { type TObject, type TProperties, type TSchemaOptions } from "typebox";

/** An object schema that rejects unknown properties. */
export function closedObject<Properties extends TProperties>(
  properties: Properties,
  options: TSchemaOptions = {},
): TObject<Properties> {
  return Type.Object(properties, { additionalProperties: false, ...options });
}

export function orNull<Schema extends Type.TSchema>(schema: Schema): Type.TUnion<[Schema, Type.TNull]> {
  return Type.Union([schema, Type.Null()]);
}
