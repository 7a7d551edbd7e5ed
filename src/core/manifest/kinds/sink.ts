import Type from "typebox";
import { closedObject } from "../../typebox.ts";
import { RECORD_TYPE_PATTERNS } from "../record-types.ts";
import { AuthSchema, SecretRefSchema } from "./auth.ts";
import { ApiVersionSchema, MetadataSchema, nameSchema, PrincipalSchema } from "./common.ts";

const { scheme, header, secret } = AuthSchema.properties;

export const SinkSchema = closedObject(
  {
    apiVersion: ApiVersionSchema,
    kind: Type.Literal("Sink"),
    metadata: MetadataSchema,
    spec: closedObject({
      url: Type.Optional(Type.String({ description: "Where records are POSTed." })),
      urlSecret: Type.Optional(SecretRefSchema),
      origin: Type.Optional(
        Type.String({ description: "With urlSecret: the scheme, host and port that its URL must have." }),
      ),
      auth: Type.Optional(
        closedObject({ type: Type.Enum(["none", "bearer", "header"]), scheme, header, secret }),
      ),
      signWith: Type.Optional(SecretRefSchema),
      format: Type.Optional(Type.Enum(["ndjson", "slack"], { description: "Default ndjson." })),
      events: Type.Optional(
        Type.Array(Type.Enum(RECORD_TYPE_PATTERNS), {
          minItems: 1,
          description: "The types of records that it receives. Default all.",
        }),
      ),
      where: Type.Optional(
        closedObject(
          {
            connectors: Type.Optional(Type.Array(nameSchema("A Connector's name."), { minItems: 1 })),
            outcomes: Type.Optional(
              Type.Array(
                Type.Enum(["denied", "completed", "failed", "unresolved", "resolved", "abandoned"]),
                {
                  minItems: 1,
                },
              ),
            ),
            approvers: Type.Optional(Type.Array(PrincipalSchema, { minItems: 1 })),
          },
          { description: "Each field filters only the records that have it." },
        ),
      ),
      include: Type.Optional(
        Type.Array(Type.Enum(["arguments", "results"]), { description: "By default neither is sent." }),
      ),
    }),
  },
  { title: "Sink", description: "A system that is sent the records of the audit trail." },
);
