import { Fault } from "../../core/fault.ts";
import { ownValue } from "../../core/json.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { ProviderAdmin } from "../../io/providers/admin.ts";
import type { AdminApiAuth, AdminApiProvider } from "../../io/providers/schemas.ts";
import { credentialFields } from "./describe.ts";

type CredentialValues = Readonly<Record<string, string>>;

/**
 * Picks the provider's auth method: the `type` that was asked for, or else the first whose fields fit the values.
 * Throws if a value is unknown or missing.
 */
export function chooseAuth(
  { service, auth: methods }: AdminApiProvider,
  type: string | undefined,
  values: CredentialValues,
): AdminApiAuth {
  const given = Object.keys(values);
  const fits = (auth: AdminApiAuth): boolean => {
    const keys = credentialFields(auth).map(({ key }) => key);
    return given.every((key) => keys.includes(key));
  };
  const auth =
    type === undefined ? (methods.find(fits) ?? methods[0]) : methods.find((one) => one.type === type);
  const refuse = (message: string): Fault =>
    new Fault(
      "invalid_input",
      escapeLine(message),
      `Nothing was sent. \`toolgrant providers show ${service}\` lists the fields.`,
    );
  if (auth === undefined)
    throw refuse(`${service} connects with ${methods.map((one) => one.type).join(" or ")}.`);

  const fields = credentialFields(auth);
  // The message does not name the unknown field: it may be the credential, pasted in the wrong place.
  if (!fits(auth)) {
    const keys = fields.map(({ key }) => key).join(", ") || "no values";
    throw refuse(`A field is unknown: with ${auth.type}, ${service} takes ${keys}.`);
  }
  // With no values, OAuth uses the client that the server already has.
  if (auth.type === "oauth2" && given.length === 0) return auth;
  const missing = fields.filter(({ key, required }) => required && !ownValue(values, key)?.trim());
  if (missing.length === 0) return auth;
  throw refuse(`With ${auth.type}, ${service} needs ${missing.map(({ key }) => key).join(", ")}.`);
}

function oauthClient(
  { clientConfigFields = [] }: AdminApiAuth,
  values: CredentialValues,
): Record<string, string | CredentialValues> {
  const { clientId = "", clientSecret = "", ...others } = values;
  const hidden = new Set(
    clientConfigFields.flatMap(({ key, location }) => (location === "secretExtra" ? key : [])),
  );
  const among = (wanted: boolean): CredentialValues =>
    Object.fromEntries(Object.entries(others).filter(([key]) => hidden.has(key) === wanted));
  return { clientId, clientSecret, extra: among(false), secretExtra: among(true) };
}

/**
 * Sends the credential to the Connector's server, without retrying. For OAuth, returns the URL at which a person
 * must then consent.
 */
export async function sendCredential(
  admin: ProviderAdmin,
  id: string,
  auth: AdminApiAuth,
  values: CredentialValues,
): Promise<string | null> {
  if (auth.type !== "oauth2") return admin.connect(id, auth.type, values).then(() => null);
  if (Object.keys(values).length > 0) await admin.setOAuthClient(id, oauthClient(auth, values), values);
  return admin.authorize(id);
}
