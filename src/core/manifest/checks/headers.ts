import { type Draft, error, type Finding, type Path } from "../finding.ts";

const TOKEN = /^[\w!#$%&'*+.^`|~-]{1,128}$/;
/** What HTTP or MCP sets itself, and what would carry a credential past the control plane. */
const RESERVED =
  /^(proxy-.*|mcp-.*|content-.*|accept.*|authorization|cookie|host|last-event-id|connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect|http2-settings)$/i;

function isAuthorization(name: string): boolean {
  return name.toLowerCase() === "authorization";
}

function* checkName(name: string, path: Path): Generator<Finding> {
  if (!TOKEN.test(name)) {
    yield error("invalid_header", path, "is not a header name. Use up to 128 letters, digits and hyphens.");
  } else if (isAuthorization(name)) {
    yield error("invalid_header", path, "would put a credential in git. Use spec.auth instead.");
  } else if (RESERVED.test(name)) {
    yield error("invalid_header", path, "is a header that HTTP or MCP reserves. Remove it or use another.");
  }
}

/** The fixed headers, and the one that carries the secret. */
export function* checkHeaders(
  headers: Draft<Record<string, string>>,
  authHeader: string | undefined,
): Generator<Finding> {
  if (authHeader !== undefined && !isAuthorization(authHeader))
    yield* checkName(authHeader, ["spec", "auth", "header"]);
  const seen = new Set<string>();
  for (const [name, value = ""] of Object.entries(headers)) {
    const path = ["spec", "headers", name];
    const folded = name.toLowerCase();
    yield* checkName(name, path);
    if (seen.has(folded)) {
      yield error("invalid_header", path, "differs from another header only by case. Keep one.");
    } else if (folded === authHeader?.toLowerCase() && !isAuthorization(name)) {
      yield error(
        "invalid_header",
        path,
        "is also spec.auth.header, which carries the secret. Remove it here.",
      );
    }
    seen.add(folded);
    if (/[^ -~]/.test(value)) {
      yield error("invalid_header", path, "has a line break, a tab or a character outside ASCII. Remove it.");
    } else if (value.includes("${")) {
      yield error(
        "invalid_header",
        path,
        "has a variable, and none is filled in here. Write the value out, or use spec.auth for a secret.",
      );
    }
  }
}
