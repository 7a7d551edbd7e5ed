import Type, { type Static } from "typebox";
import { closedObject } from "../shape.ts";

export const HoldSchema = closedObject({
  target: Type.String(),
  reason: Type.String(),
  by: Type.String(),
  at: Type.String({ format: "date-time" }),
  /** What ends it. */
  until: Type.Enum(["restore", "valid-commit"]),
});
export type Hold = Static<typeof HoldSchema>;
