// Turns a server's own description of its providers into the API's format.

import { groupedBy } from "../../core/collections.ts";
import { isJsonObject, type Json, type JsonObject, ownValue } from "../../core/json.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import type {
  AdminApiAuth,
  AdminApiConnections,
  AdminApiField,
  AdminApiProvider,
} from "../../io/providers/schemas.ts";
import type { CredentialField, InputField, ProviderDetail, ProviderSummary } from "./format.ts";

/**
 * The fields that an auth method needs. The server leaves out the standard ones, such as `apiKey`, so they are
 * added here.
 */
function authFields(auth: AdminApiAuth): AdminApiField[] {
  if (auth.type === "api_key") {
    const { label = "API key", description = "" } = auth;
    return [{ key: "apiKey", label, description, required: true, secret: true }, ...(auth.extraFields ?? [])];
  }
  if (auth.type !== "oauth2") return auth.fields ?? [];
  const confidential = auth.tokenEndpointAuthMethod !== "none";
  return [
    { key: "clientId", label: "OAuth client id", required: true, secret: false },
    { key: "clientSecret", label: "OAuth client secret", required: confidential, secret: true },
    ...(auth.clientConfigFields ?? []),
  ];
}

export function credentialFields(auth: AdminApiAuth): CredentialField[] {
  return authFields(auth).map(
    ({ key, label, description = "", required, secret, inputType, defaultValue }) => ({
      key,
      label,
      description,
      required: required && defaultValue === undefined,
      secret,
      multiline: inputType === "textarea" || inputType === "json",
    }),
  );
}

function describeType(schema: Json | undefined, depth = 0): string {
  if (!isJsonObject(schema) || depth > 4) return "any";
  const { type, items, anyOf = schema.oneOf } = schema;
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (Array.isArray(values)) return values.map((value) => JSON.stringify(value)).join(" | ");
  if (Array.isArray(anyOf)) return [...new Set(anyOf.map((one) => describeType(one, depth + 1)))].join(" | ");
  if (type === "array") return `array of ${describeType(items, depth + 1)}`;
  return type === undefined ? "any" : [type].flat().join(" | ");
}

function ownFields({ properties, required }: JsonObject): InputField[] {
  const needed = new Set(Array.isArray(required) ? required : []);
  return Object.entries(isJsonObject(properties) ? properties : {}).map(([name, schema]) => ({
    name,
    type: describeType(schema),
    required: needed.has(name),
    description: isJsonObject(schema) && typeof schema.description === "string" ? schema.description : "",
  }));
}

/**
 * The fields of an action's input. If the schema is a union of objects, a field is required only if every one of
 * them requires it.
 */
function inputFields(schema: JsonObject): InputField[] {
  const { anyOf = schema.oneOf } = schema;
  if (schema.properties !== undefined || !Array.isArray(anyOf)) return ownFields(schema);
  const all = anyOf.filter(isJsonObject).flatMap(ownFields);
  return [...groupedBy(all, ({ name }) => name)].map(([name, same]) => ({
    name,
    type: [...new Set(same.map(({ type }) => type))].join(" | "),
    required: same.filter(({ required }) => required).length === anyOf.length,
    description: same[0]?.description ?? "",
  }));
}

/** The auth type of each provider's default account, which is the one that calls use. */
export function defaultAccounts(connections: AdminApiConnections): Map<string, string> {
  return new Map(
    connections.filter((one) => one.default).map(({ service, authType }) => [service, authType]),
  );
}

export function summariseProvider(
  provider: AdminApiProvider,
  connector: Connector,
  accounts: Map<string, string>,
): ProviderSummary {
  const entry = ownValue(connector.spec.providers, provider.service);
  const listed = entry?.groups === undefined ? "open" : "restricted";
  return {
    id: provider.service,
    name: provider.displayName,
    categories: provider.categories,
    authTypes: provider.auth.map(({ type }) => type),
    actionCount: provider.actions.length,
    connection: accounts.get(provider.service) ?? null,
    access: entry === undefined ? "unlisted" : listed,
    groups: entry?.groups ?? [],
  };
}

export function describeProvider(
  provider: AdminApiProvider,
  connector: Connector,
  accounts: Map<string, string>,
): ProviderDetail {
  return {
    ...summariseProvider(provider, connector, accounts),
    description: provider.description ?? "",
    auth: provider.auth.map((auth) => ({ type: auth.type, fields: credentialFields(auth) })),
    actions: provider.actions.map(({ id, description, inputSchema = {} }) => ({
      id,
      description,
      fields: inputFields(inputSchema),
      inputSchema,
    })),
  };
}
