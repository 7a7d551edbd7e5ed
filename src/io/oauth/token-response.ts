// Puts a token endpoint's reply into the form of RFC 6749, which is the only one that the OAuth library reads.
import { isJsonObject, type JsonObject } from "../../core/json.ts";

function parseBody(text: string): JsonObject {
  try {
    const body: unknown = JSON.parse(text);
    return isJsonObject(body) ? body : {};
  } catch {
    return Object.fromEntries(new URLSearchParams(text.trim()));
  }
}

/** GitHub and Slack report errors in a 200, GitHub may answer with a form, and others send `null` for "none". */
export async function standardTokenResponse(response: Response): Promise<Response> {
  if (!response.ok && (response.status < 400 || response.status >= 500)) return response;
  // Only the access token is used, so an ID token is not checked. Its issuer is often not the metadata's.
  const { id_token: _idToken, ...fields } = parseBody(await response.clone().text());
  const body = Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== null && value !== ""),
  );
  if (typeof body.error === "string" && !(response.ok && body.access_token)) {
    // A 401's challenge says that the client was refused, unless the body plainly blames the grant.
    const blamesClient = response.status === 401 && body.error !== "invalid_grant";
    const challenge = blamesClient && response.headers.get("www-authenticate");
    return Response.json(body, { status: 400, headers: challenge ? { "www-authenticate": challenge } : {} });
  }
  return response.ok ? Response.json(body) : response;
}
