// The JSON shapes of holds, runs and explanations. They have a file of their own because typebox is slow to
// load, and `decide` does not need it.
import Type, { type Static } from "typebox";
import { closedObject, orNull } from "../typebox.ts";

export const HoldSchema = closedObject({
  id: Type.Optional(Type.String({ description: "Absent if only a valid commit ends the hold." })),
  target: Type.String(),
  reason: Type.String(),
  by: Type.String(),
  at: Type.String({ format: "date-time" }),
  until: Type.Enum(["restore", "valid-commit", "applied"], {
    description: "What ends it. applied: the proposal that it came with, or a restore.",
  }),
});
export type Hold = Static<typeof HoldSchema>;

/** The fields of a run that a Grant's `to` can match. */
export const RunSummarySchema = closedObject({
  project: Type.String(),
  repository: orNull(Type.String({ description: "Its key in the Project." })),
  role: Type.String(),
  stage: orNull(Type.String()),
});
export type RunSummary = Static<typeof RunSummarySchema>;

export const ExplanationSchema = closedObject({
  allowed: Type.Boolean(),
  /** The refusal code that the caller would get. */
  code: Type.Optional(Type.String()),
  /** For the operator, so it may say more than the caller would be told. */
  message: Type.String(),
  grants: Type.Array(
    closedObject({
      name: Type.String(),
      /** This Grant would allow the call, but the caller has no approved request (`on_request`) or something outside it refuses (`blocked`). */
      verdict: Type.Enum([
        "allows",
        "other_audience",
        "expired",
        "held",
        "rule_broken",
        "on_request",
        "blocked",
      ]),
      reason: Type.String(),
    }),
  ),
});
export type Explanation = Static<typeof ExplanationSchema>;
