// Checks the `auth` of a Connector or a Sink, and references to secrets.
import { type DeepPartial, type FieldDiagnostic, type FieldPath, fieldError } from "../diagnostics.ts";
import type { WrittenConnector } from "../manifest.ts";
import { urlError } from "../values.ts";

type AuthFields = DeepPartial<NonNullable<WrittenConnector["spec"]["auth"]>>;

const AUTH_PATH = ["spec", "auth"];
const CREDENTIAL_FIELDS = ["per", "secret", "revision", "rotation"];
const FIELDS_BY_TYPE: Record<
  NonNullable<AuthFields["type"]>,
  { required: (keyof AuthFields)[]; allowed: string[] }
> = {
  none: { required: [], allowed: [] },
  bearer: { required: ["secret"], allowed: ["scheme", ...CREDENTIAL_FIELDS] },
  header: { required: ["header", "secret"], allowed: ["header", ...CREDENTIAL_FIELDS] },
  oauth2: { required: [], allowed: ["flow", "issuer", "clientId", "scopes", ...CREDENTIAL_FIELDS] },
};

export function* checkSecret(secret: AuthFields["secret"] = {}, path: FieldPath): Generator<FieldDiagnostic> {
  if (["file", "env", "vault"].filter((source) => source in secret).length > 1) {
    yield fieldError("conflict", path, "takes only one of file, env or vault. Keep one.");
  } else if ("vault" in secret && !("key" in secret)) {
    yield fieldError("missing_field", path, 'needs "key", the field of that Vault secret. Add it.');
  } else if ("key" in secret && !("vault" in secret)) {
    yield fieldError("conflict", [...path, "key"], 'goes only with "vault". Remove it, or add that.');
  }
}

function* checkOAuthClient(auth: AuthFields): Generator<FieldDiagnostic> {
  const missing = (field: string, why: string): FieldDiagnostic =>
    fieldError("missing_field", AUTH_PATH, `needs "${field}" ${why}. Add it.`);
  if (auth.flow === "client_credentials" && !("secret" in auth))
    yield missing("secret", "for the flow client_credentials");
  if ("secret" in auth && !("clientId" in auth)) yield missing("clientId", "with a client secret");
  if ("secret" in auth && !("issuer" in auth))
    yield missing("issuer", "with a client secret, so that the server cannot choose where that is sent");
  if (auth.flow === "client_credentials" && auth.per === "caller") {
    const detail =
      "cannot be caller with the flow client_credentials, in which nobody logs in. Remove one of them.";
    yield fieldError("conflict", [...AUTH_PATH, "per"], detail);
  }
  if (auth.issuer === undefined) return;
  const error = urlError(auth.issuer) ?? (auth.issuer.includes("?") ? "has a query. Remove it." : undefined);
  if (error !== undefined) yield fieldError("invalid_url", [...AUTH_PATH, "issuer"], error);
}

export function* checkAuth(auth: AuthFields): Generator<FieldDiagnostic> {
  if (auth.type === undefined) return;
  const { required, allowed } = FIELDS_BY_TYPE[auth.type];
  for (const field of required) {
    if (!(field in auth))
      yield fieldError("missing_field", AUTH_PATH, `of type ${auth.type} needs "${field}". Add it.`);
  }
  for (const field of Object.keys(auth)) {
    if (field === "type" || allowed.includes(field)) continue;
    yield fieldError(
      "conflict",
      [...AUTH_PATH, field],
      `does not go with type ${auth.type}. Remove it or change the type.`,
    );
  }
  yield* checkSecret(auth.secret, [...AUTH_PATH, "secret"]);
  if (auth.type === "oauth2") yield* checkOAuthClient(auth);
}
