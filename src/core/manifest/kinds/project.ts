import Type from "typebox";
import { closedObject } from "../../typebox.ts";
import { ApiVersionSchema, MetadataSchema, mapOf, nameSchema, PrincipalSchema } from "./common.ts";

const RoleSchema = closedObject({
  capabilities: Type.Optional(
    Type.Array(Type.Enum(["external_mcp"]), {
      description: "Without external_mcp, no Grant reaches a run in this role.",
    }),
  ),
  startedBy: Type.Optional(
    closedObject(
      {
        groups: Type.Optional(Type.Array(PrincipalSchema, { minItems: 1 })),
        subjects: Type.Optional(Type.Array(PrincipalSchema, { minItems: 1 })),
        issuers: Type.Optional(Type.Array(nameSchema("An Issuer."), { minItems: 1 })),
      },
      {
        minProperties: 1,
        title: "a map such as { groups: [corp:payments] } or { issuers: [actions] }",
        description: "Who may start a run besides administrators. Every given field must match.",
      },
    ),
  ),
  budget: Type.Optional(
    closedObject({
      calls: Type.Optional(Type.Integer({ minimum: 1, description: "For a run and its children together." })),
      resultBytes: Type.Optional(Type.Integer({ minimum: 1, description: "For one result." })),
    }),
  ),
  onUnresolved: Type.Optional(
    Type.Enum(["block", "block-writes"], { description: "With block-writes, a lost read blocks nothing." }),
  ),
  requireSourceState: Type.Optional(
    Type.Boolean({ description: "Each call must say which code it came from." }),
  ),
});

export const ProjectSchema = closedObject(
  {
    apiVersion: ApiVersionSchema,
    kind: Type.Literal("Project"),
    metadata: MetadataSchema,
    spec: closedObject({
      repositories: mapOf(
        closedObject({ url: Type.String({ description: "HTTPS. The last part may have a *." }) }),
        { minProperties: 1, title: "a map such as { api: { url: https://github.com/acme/api } }" },
      ),
      roles: mapOf(RoleSchema, {
        minProperties: 1,
        title: "a map such as { implementer: { capabilities: [external_mcp] } }",
      }),
    }),
  },
  {
    title: "Project",
    description: "The repositories that agents work on, and the roles that their runs take.",
  },
);
