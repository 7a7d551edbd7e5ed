// The parts of open-connector's admin API responses that toolgrant reads. Other fields are ignored.
import Type, { type Static } from "typebox";
import type { JsonObject } from "../../core/json.ts";

const AdminApiField = Type.Object({
  key: Type.String(),
  label: Type.String(),
  required: Type.Boolean(),
  secret: Type.Boolean(),
  inputType: Type.Optional(Type.String()),
  description: Type.Optional(Type.String()),
  defaultValue: Type.Optional(Type.String()),
  /** For a field of an OAuth client, where its value is sent: `extra` or `secretExtra`. */
  location: Type.Optional(Type.String()),
});
export type AdminApiField = Static<typeof AdminApiField>;

const AdminApiAuth = Type.Object({
  type: Type.String(),
  label: Type.Optional(Type.String()),
  description: Type.Optional(Type.String()),
  extraFields: Type.Optional(Type.Array(AdminApiField)),
  fields: Type.Optional(Type.Array(AdminApiField)),
  clientConfigFields: Type.Optional(Type.Array(AdminApiField)),
  tokenEndpointAuthMethod: Type.Optional(Type.String()),
});
export type AdminApiAuth = Static<typeof AdminApiAuth>;

export const AdminApiProvider = Type.Object({
  service: Type.String(),
  displayName: Type.String(),
  description: Type.Optional(Type.String()),
  categories: Type.Array(Type.String()),
  auth: Type.Array(AdminApiAuth),
  actions: Type.Array(
    Type.Object({
      id: Type.String(),
      description: Type.String(),
      /** Left out of the list of all providers. */
      inputSchema: Type.Optional(Type.Unsafe<JsonObject>({ type: "object" })),
    }),
  ),
});
export type AdminApiProvider = Static<typeof AdminApiProvider>;
export const AdminApiProviders = Type.Array(AdminApiProvider);

export const AdminApiConnections = Type.Array(
  Type.Object({ service: Type.String(), authType: Type.String(), default: Type.Boolean() }),
);
export type AdminApiConnections = Static<typeof AdminApiConnections>;

export const AdminApiAck = Type.Object({ service: Type.String() });
export const AdminApiAuthorization = Type.Object({ authorizationUrl: Type.String() });
export const AdminApiError = Type.Object({
  error: Type.Object({ code: Type.String({ pattern: "^[a-z_]{1,64}$" }) }),
});
