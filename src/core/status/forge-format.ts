// The JSON shape of what `toolgrant status` says about the forge.
import Type, { type Static } from "typebox";
import { closedObject, orNull } from "../typebox.ts";

export const ForgeStatusSchema = closedObject(
  {
    pullRequests: Type.Array(
      closedObject({
        url: Type.String(),
        title: Type.String(),
        branch: Type.String(),
        state: Type.Enum(["open", "closed"]),
        review: orNull(Type.String({ description: "The Review that it refreshes." })),
      }),
    ),
    problems: Type.Array(closedObject({ code: Type.String(), message: Type.String(), hint: Type.String() })),
  },
  { description: "Both are empty without --forge." },
);
export type ForgeStatus = Static<typeof ForgeStatusSchema>;
