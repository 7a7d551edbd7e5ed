import Type, { type Static } from "typebox";
import type { JsonObject } from "../../core/json.ts";
import { closedObject, orNull } from "../../core/typebox.ts";

export const AUTH_TYPES = ["no_auth", "api_key", "custom_credential", "oauth2"] as const;

export const ProviderSummarySchema = closedObject({
  id: Type.String(),
  name: Type.String(),
  categories: Type.Array(Type.String()),
  authTypes: Type.Array(Type.String()),
  actionCount: Type.Integer(),
  connection: orNull(Type.String({ description: "The auth type with which the server can use it now." })),
  access: Type.Enum(["unlisted", "open", "restricted"], { description: "As the applied Connector has it." }),
  groups: Type.Array(Type.String(), { description: "For a restricted one." }),
});
export type ProviderSummary = Static<typeof ProviderSummarySchema>;

const CredentialFieldSchema = closedObject({
  key: Type.String(),
  label: Type.String(),
  description: Type.String(),
  required: Type.Boolean(),
  secret: Type.Boolean(),
  multiline: Type.Boolean(),
});
export type CredentialField = Static<typeof CredentialFieldSchema>;

const InputFieldSchema = closedObject({
  name: Type.String(),
  type: Type.String(),
  required: Type.Boolean(),
  description: Type.String(),
});
export type InputField = Static<typeof InputFieldSchema>;

export const ProviderDetailSchema = closedObject({
  ...ProviderSummarySchema.properties,
  description: Type.String(),
  auth: Type.Array(closedObject({ type: Type.String(), fields: Type.Array(CredentialFieldSchema) }), {
    description: "The ways to connect it, and the values that each takes.",
  }),
  actions: Type.Array(
    closedObject({
      id: Type.String(),
      description: Type.String(),
      fields: Type.Array(InputFieldSchema),
      inputSchema: Type.Unsafe<JsonObject>({ type: "object" }),
    }),
  ),
});
export type ProviderDetail = Static<typeof ProviderDetailSchema>;
