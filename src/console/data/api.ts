import { parseJson, stringifyJson } from "../../core/json-text.ts";
import { createClient, ToolgrantError } from "../../sdk/index.ts";

/**
 * The server accepts the session cookie only together with this header, which another site's page cannot
 * send.
 */
const headers = { "toolgrant-console": location.origin };

export const api = createClient({ headers });

/**
 * Requests a route that the SDK does not cover: sign-in, the playground or the chat. It is a POST if there is
 * a body. Failures are thrown as `ToolgrantError`, as the SDK does.
 */
export async function fetchRoute(path: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const advice = `The server may be down, or restarting.${body ? " It may still have acted." : ""}`;
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { ...headers, "content-type": "application/json" },
    body: body && stringifyJson(body),
    signal,
  }).catch(() => {
    signal?.throwIfAborted();
    throw new ToolgrantError("server_unreachable", "No reply from the server.", advice);
  });
  if (response.ok) return response;
  const { status } = response;
  const problem = await response.json().catch(() => ({}));
  const { code = "bad_reply", detail = `The server answered HTTP ${status}.`, hint = advice } = problem;
  throw new ToolgrantError(code, detail, hint, { status });
}

export async function fetchJson<Body>(path: string, body?: object): Promise<Body> {
  return parseJson(await (await fetchRoute(path, body)).text());
}
