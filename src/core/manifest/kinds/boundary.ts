import Type from "typebox";
import { closedObject } from "../../typebox.ts";
import { ApiVersionSchema, MetadataSchema } from "./common.ts";
import { ACCESS_FIELDS } from "./grant.ts";

export const BoundarySchema = closedObject(
  {
    apiVersion: ApiVersionSchema,
    kind: Type.Literal("Boundary"),
    metadata: MetadataSchema,
    spec: closedObject({
      paths: Type.Array(Type.String({ minLength: 1, maxLength: 512 }), {
        minItems: 1,
        description: "Folders, from the root of the manifests. They may hold only Grants and Tests.",
      }),
      ceilings: Type.Array(closedObject(ACCESS_FIELDS), {
        description: "Each tool of each Grant in those folders must be no wider than one of these.",
      }),
    }),
  },
  { title: "Boundary", description: "What a team may grant by itself. It grants nothing." },
);
