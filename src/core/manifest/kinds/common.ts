import Type, { type TString } from "typebox";
import { closedObject } from "../../shape.ts";
import { DURATION_PATTERN } from "../../text/duration.ts";

export const ApiVersion = Type.Literal("toolgrant/v1");

export function name(description: string): TString {
  return Type.String({ pattern: "^[a-z0-9]([a-z0-9-]*[a-z0-9])?$", maxLength: 63, description });
}

export function duration(description: string): TString {
  return Type.String({ pattern: DURATION_PATTERN, description });
}

export function digest(description: string): TString {
  return Type.String({ pattern: "^sha256:[0-9a-f]{64}$", description });
}

export function revisionLabel(description: string): TString {
  return Type.String({ pattern: "^[A-Za-z0-9][A-Za-z0-9._:+-]*$", maxLength: 63, description });
}

export const ToolName = Type.String({ minLength: 1, maxLength: 128 });

/** A subject or a group. */
export const Principal = Type.String({ minLength: 1, maxLength: 256 });

export const Metadata = closedObject({
  name: name("Unique among objects of this kind."),
  description: Type.Optional(Type.String()),
  labels: Type.Optional(Type.Record(Type.String(), Type.String())),
});
