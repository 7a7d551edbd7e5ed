import { Fault, messageOf } from "../../core/fault.ts";
import { isJsonObject } from "../../core/json.ts";

const REQUEST_TIMEOUT = 30_000;

async function fetchOidcToken(endpoint: string, bearer: string, audience: string): Promise<string> {
  const url = new URL(endpoint);
  url.searchParams.set("audience", audience);
  // `fetch` would reject a malformed token too, but its error message would quote the token.
  if (!/^[!-~]+$/.test(bearer)) throw new Error("ACTIONS_ID_TOKEN_REQUEST_TOKEN is malformed");
  const response = await fetch(url, {
    headers: { authorization: `Bearer ${bearer}`, accept: "application/json" },
    redirect: "manual",
    signal: AbortSignal.timeout(REQUEST_TIMEOUT),
  });
  const reply: unknown = await response.json().catch(() => undefined);
  if (response.ok && isJsonObject(reply) && typeof reply.value === "string") return reply.value;
  throw new Error(`the reply (HTTP ${response.status}) holds none`);
}

/** The OIDC token of the current GitHub Actions job. Returns undefined outside a job that may request one. */
export async function githubActionsToken(
  env: NodeJS.ProcessEnv,
  audience: string,
): Promise<string | undefined> {
  const { ACTIONS_ID_TOKEN_REQUEST_URL: endpoint, ACTIONS_ID_TOKEN_REQUEST_TOKEN: bearer } = env;
  if (!endpoint || !bearer) return undefined;
  return fetchOidcToken(endpoint, bearer, audience).catch((error: unknown) => {
    const reason = messageOf(error instanceof Error && error.cause ? error.cause : error);
    throw new Fault(
      "no_token",
      `GitHub Actions gave no token for this job: ${reason}.`,
      "No run was started. Run the job again.",
    );
  });
}
