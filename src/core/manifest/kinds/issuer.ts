import Type from "typebox";
import { closedObject } from "../../typebox.ts";
import { ApiVersionSchema, MetadataSchema, mapOf } from "./common.ts";

const text = (description: string): Type.TString =>
  Type.String({ minLength: 1, maxLength: 1024, description });

export const IssuerSchema = closedObject(
  {
    apiVersion: ApiVersionSchema,
    kind: Type.Literal("Issuer"),
    metadata: MetadataSchema,
    spec: closedObject({
      url: Type.String({ description: "The iss claim of its tokens." }),
      audience: text("A token must have this in its aud claim. For Cognito, the app client's id."),
      require: Type.Optional(
        mapOf(
          text(
            "The claim must be this, or a list that has it. For scope and scp, it must have these scopes.",
          ),
        ),
      ),
      subjectClaim: Type.Optional(text("Default sub.")),
      groupsClaim: Type.Optional(text("Default groups.")),
      repositoryClaim: Type.Optional(
        text("Holds OWNER/NAME, the only repository that the caller's runs may have."),
      ),
      clientId: Type.Optional(text("The client with which people sign in.")),
      scopes: Type.Optional(
        Type.Array(Type.String({ pattern: "^[!#-\\[\\]-~]+$", title: "one scope, with no space or quote" }), {
          minItems: 1,
          description: "What MCP clients ask for when they sign a person in.",
        }),
      ),
    }),
  },
  { title: "Issuer", description: "An OIDC provider whose JWTs identify callers." },
);
