// A server's `insufficient_scope` (RFC 6750, section 3.1). The scopes are the server's own text and are stored in
// receipts, so only a few, of the right form, that hold no part of the credential, are kept.
import type { IncomingHttpHeaders } from "node:http";
import { challengeParameter } from "../http/challenge.ts";

const MAX_SCOPES = 10;
const SCOPE = /^[!#-[\]-~]{1,200}$/;
/** A scope is left out if this many characters in a row are also in the credential. */
const OVERLAP = 12;

/** Each secret as it is, URL-encoded, and in base64 at each of the three offsets. */
function formsOf(secrets: string): string[] {
  return secrets.split("\n").flatMap((secret) => {
    const encoded = [0, 1, 2].map((offset) => Buffer.from(" ".repeat(offset) + secret).toString("base64"));
    return secret === "" ? [] : [secret, encodeURIComponent(secret), ...encoded];
  });
}

function overlaps(scope: string, form: string): boolean {
  if (scope.includes(form)) return true;
  for (let start = 0; start + OVERLAP <= scope.length; start++)
    if (form.includes(scope.slice(start, start + OVERLAP))) return true;
  return false;
}

/** Undefined unless the response says `insufficient_scope`. Empty if it names no scope that may be shown. */
export function missingScopes(headers: IncomingHttpHeaders, secrets = ""): string[] | undefined {
  const challenge = [headers["www-authenticate"] ?? []].flat().join(", ");
  if (challengeParameter(challenge, "error") !== "insufficient_scope") return undefined;
  const forms = formsOf(secrets);
  return [...new Set(challengeParameter(challenge, "scope")?.split(/[ ,]+/))]
    .slice(0, MAX_SCOPES)
    .filter((scope) => SCOPE.test(scope) && !forms.some((form) => overlaps(scope, form)));
}
