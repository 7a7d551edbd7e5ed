import { type DeepPartial, type FieldDiagnostic, type FieldPath, fieldError } from "../diagnostics.ts";

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]{1,128}$/;
/**
 * Headers that HTTP or MCP sets itself, and headers that would carry a credential that the control plane does
 * not manage.
 */
const RESERVED_HEADER =
  /^(proxy-.*|mcp-.*|content-.*|accept.*|authorization|cookie|host|last-event-id|connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect|http2-settings)$/i;

function isAuthorization(name: string): boolean {
  return name.toLowerCase() === "authorization";
}

function* checkName(name: string, path: FieldPath): Generator<FieldDiagnostic> {
  if (!HEADER_NAME.test(name)) {
    yield fieldError(
      "invalid_header",
      path,
      "is not a header name. Use up to 128 letters, digits and hyphens.",
    );
  } else if (isAuthorization(name)) {
    yield fieldError("invalid_header", path, "would put a credential in git. Use spec.auth instead.");
  } else if (RESERVED_HEADER.test(name)) {
    yield fieldError(
      "invalid_header",
      path,
      "is a header that HTTP or MCP reserves. Remove it or use another.",
    );
  }
}

/** Checks the fixed headers, and the name of the header that carries the secret (`spec.auth.header`). */
export function* checkHeaders(
  headers: DeepPartial<Record<string, string>>,
  authHeader: string | undefined,
): Generator<FieldDiagnostic> {
  if (authHeader !== undefined && !isAuthorization(authHeader))
    yield* checkName(authHeader, ["spec", "auth", "header"]);
  const seen = new Set<string>();
  for (const [name, value = ""] of Object.entries(headers)) {
    const path = ["spec", "headers", name];
    const lowerCase = name.toLowerCase();
    yield* checkName(name, path);
    if (seen.has(lowerCase)) {
      yield fieldError("invalid_header", path, "differs from another header only by case. Keep one.");
    } else if (lowerCase === authHeader?.toLowerCase() && !isAuthorization(name)) {
      yield fieldError(
        "invalid_header",
        path,
        "is also spec.auth.header, which carries the secret. Remove it here.",
      );
    }
    seen.add(lowerCase);
    if (/[^ -~]/.test(value)) {
      yield fieldError(
        "invalid_header",
        path,
        "has a line break, a tab or a character outside ASCII. Remove it.",
      );
    } else if (value.includes("${")) {
      yield fieldError(
        "invalid_header",
        path,
        "has a variable, and none is filled in here. Write the value out, or use spec.auth for a secret.",
      );
    }
  }
}

/** Checks the name of the header that carries a caller token, which nothing else may set. */
export function* checkCallerTokenHeader(
  name: string,
  others: (string | undefined)[],
): Generator<FieldDiagnostic> {
  const path = ["spec", "callerToken", "header"];
  const taken = [...others, "authorization", "traceparent", "tracestate", "user-agent"];
  if (taken.some((other) => other?.toLowerCase() === name.toLowerCase()))
    yield fieldError(
      "invalid_header",
      path,
      "already carries something else. Use another, such as X-Caller.",
    );
  else yield* checkName(name, path);
}

/** Checks the name of the header that carries a Sink's secret. */
export function* checkSinkHeader(name: string): Generator<FieldDiagnostic> {
  if (/^(user-agent|webhook-(id|timestamp|signature))$/i.test(name))
    yield fieldError(
      "invalid_header",
      ["spec", "auth", "header"],
      "is one that toolgrant sets. Use another.",
    );
  else yield* checkHeaders({}, name);
}
