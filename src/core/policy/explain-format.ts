import Type, { type Static } from "typebox";
import { closedObject } from "../shape.ts";

export const ExplanationSchema = closedObject({
  allowed: Type.Boolean(),
  /** The refusal code that the caller would get. */
  code: Type.Optional(Type.String()),
  /** For the operator, so it may say more than the caller would be told. */
  message: Type.String(),
  grants: Type.Array(
    closedObject({
      name: Type.String(),
      /** `blocked`: this Grant would allow the call, but something outside it refuses. */
      verdict: Type.Enum(["allows", "other_audience", "expired", "held", "rule_broken", "blocked"]),
      reason: Type.String(),
    }),
  ),
});
export type Explanation = Static<typeof ExplanationSchema>;
