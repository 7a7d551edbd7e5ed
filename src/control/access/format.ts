// The JSON shapes of the answers of `explain` and `access`.
import Type, { type Static } from "typebox";
import { AccessRowSchema } from "../../core/plan/access-format.ts";
import { ExplanationSchema, RunSummarySchema } from "../../core/policy/format.ts";
import { closedObject, orNull } from "../../core/typebox.ts";

const CaveatSchema = closedObject({
  about: Type.Enum(["caller", "groups", "keys", "run", "arguments", "server", "trail"]),
  message: Type.String(),
});
export type Caveat = Static<typeof CaveatSchema>;

export const Caveats = Type.Array(CaveatSchema, { description: "What the answer assumes, or cannot know." });

const SeenAt = Type.Optional(
  Type.String({
    description: "For an Issuer's subject: when it was last seen with its groups, to a minute.",
  }),
);

export const CallExplanationSchema = closedObject({
  ...ExplanationSchema.properties,
  connector: Type.String(),
  tool: Type.String({ description: "The server's name for it." }),
  caller: closedObject({
    subject: Type.String(),
    groups: Type.Array(Type.String()),
    seenAt: SeenAt,
    keyId: Type.Optional(Type.String()),
    runId: Type.Optional(Type.String()),
    run: Type.Optional(RunSummarySchema),
  }),
  commit: orNull(Type.String()),
  grants: Type.Array(
    closedObject({
      ...ExplanationSchema.properties.grants.items.properties,
      file: Type.String(),
      line: Type.Integer(),
    }),
  ),
  caveats: Caveats,
  receipt: Type.Optional(
    closedObject(
      {
        at: Type.String(),
        outcome: Type.String(),
        code: orNull(Type.String()),
        cause: orNull(Type.String()),
      },
      { description: "For an invocationId: what became of that call at the time." },
    ),
  ),
});
export type CallExplanation = Static<typeof CallExplanationSchema>;

export const AccessEntrySchema = closedObject({
  ...AccessRowSchema.properties,
  since: Type.Optional(Type.String({ description: "For a period: when, within it, this row began." })),
  until: Type.Optional(Type.String({ description: "For a period: when, within it, this row ended." })),
  subject: Type.Optional(Type.String({ description: "By subject: who has this access." })),
  seenAt: SeenAt,
  lastUsedAt: Type.Optional(
    orNull(Type.String({ description: "By subject: when it or one of its runs last called the tool." })),
  ),
});
export type AccessEntry = Static<typeof AccessEntrySchema>;
