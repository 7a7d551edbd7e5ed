// The JSON shape of `toolgrant drift`.
import Type, { type Static } from "typebox";
import { closedObject } from "../typebox.ts";

const DriftType = Type.Enum(["git", "database", "upstream", "credential"]);

const DriftEntrySchema = closedObject({
  type: DriftType,
  kind: Type.String(),
  name: Type.String(),
  connector: Type.Optional(Type.String()),
  tool: Type.Optional(Type.String()),
  summary: Type.String({ description: "A phrase that follows the object's or the tool's name." }),
  upstream: Type.Optional(
    Type.Enum(["changed", "vanished", "back"], { description: "back: as reviewed, but not yet steady." }),
  ),
  changes: Type.Optional(Type.Array(Type.String())),
  diff: Type.Optional(Type.String()),
  compatible: Type.Optional(Type.Boolean({ description: "Only wording, or new optional arguments." })),
  callable: Type.Optional(Type.Boolean()),
  grants: Type.Optional(Type.Array(Type.String(), { description: "The Grants that give the tool." })),
});
export type DriftEntry = Static<typeof DriftEntrySchema>;

export const DriftReportSchema = closedObject({
  formatVersion: Type.Literal(1),
  drift: Type.Array(DriftEntrySchema),
  newTools: Type.Array(closedObject({ connector: Type.String(), tool: Type.String() }), {
    description: "Unreviewed tools of each catalog that has changed since its Review. They are not drift.",
  }),
  unchecked: Type.Array(
    closedObject({ type: DriftType, name: Type.Optional(Type.String()), reason: Type.String() }),
  ),
});
export type DriftReport = Static<typeof DriftReportSchema>;
