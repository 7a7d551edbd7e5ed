// The JSON shape of a row of `toolgrant access`. Plans use its parts too.
import Type, { type Static } from "typebox";
import { closedObject } from "../typebox.ts";

/** Reads like a Grant's `to`: every given field must match. */
export const AudienceSchema = closedObject({
  project: Type.Optional(Type.String()),
  repository: Type.Optional(Type.String()),
  roles: Type.Optional(Type.Array(Type.String())),
  stages: Type.Optional(Type.Array(Type.String())),
  groups: Type.Optional(Type.Array(Type.String())),
  subjects: Type.Optional(Type.Array(Type.String())),
  everyone: Type.Optional(Type.Literal(true)),
});

export const ToolFields = {
  connector: Type.String(),
  tool: Type.String(),
  effect: Type.Enum(["read", "write"]),
};

/** A permit in words: its Grant's name, and the restrictions with which that Grant gives the tool. */
export const PermitSummarySchema = closedObject({
  grant: Type.String(),
  rules: Type.Array(Type.String(), {
    description: "The argument rules, approval and rate, in words. All must hold.",
  }),
  expires: Type.Optional(Type.String()),
});
export type PermitSummary = Static<typeof PermitSummarySchema>;

export const AccessRowSchema = closedObject({
  ...ToolFields,
  who: AudienceSchema,
  ...PermitSummarySchema.properties,
  inactive: Type.Optional(
    Type.Enum(["held", "expired", "disabled"], { description: "Why the row gives no access now." }),
  ),
});
export type AccessRow = Static<typeof AccessRowSchema>;
