import { Fault, messageOf } from "../core/fault.ts";
import { isJsonObject } from "../core/json.ts";
import { parseJson, stringifyJson } from "../core/json-text.ts";

/** The error that the client's methods throw. `status` is the HTTP status, or undefined if there was no reply. */
export class ToolgrantError extends Fault {
  readonly status: number | undefined;

  constructor(
    code: string,
    message: string,
    hint: string,
    options: { status?: number; cause?: unknown } = {},
  ) {
    super(code, message, hint, options);
    this.name = "ToolgrantError";
    this.status = options.status;
  }
}

export interface ClientOptions {
  /** The server's URL, without `/api/v1`. In a browser, the default is the page's origin. */
  url?: string;
  /** An API key, an Issuer's JWT or a run's token; or a function that returns the current one. */
  token?: string | (() => string | Promise<string>);
  /** Sent with every request. */
  headers?: Record<string, string>;
  fetch?: typeof fetch;
}

export interface RequestOptions {
  signal?: AbortSignal;
}

function pathSegment(name: string, value: unknown): string {
  const text = String(value ?? "");
  // URL parsing removes dot segments, and an empty one shortens the path, so the request would go to another
  // route.
  if (!["", ".", ".."].includes(text)) return encodeURIComponent(text);
  throw new ToolgrantError("invalid_input", `The ${name} is missing.`, "Give it; nothing was sent.");
}

function queryString(fields: Map<string, unknown>): string {
  const query = new URLSearchParams();
  for (const [name, value] of fields) {
    const values = [value].flat();
    for (const item of values.length === 0 ? [""] : values) query.append(name, String(item));
  }
  return fields.size === 0 ? "" : `?${query}`;
}

function encodeRequest(route: string, input: object): { method: string; path: string; body?: string } {
  const [method = "", pattern = ""] = route.split(" ");
  const fields = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const path = pattern.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = fields.get(name);
    fields.delete(name);
    return pathSegment(name, value);
  });
  if (method === "GET" || method === "DELETE") return { method, path: path + queryString(fields) };
  return { method, path, body: stringifyJson(Object.fromEntries(fields)) };
}

function decodeResponse(status: number, text: string, hint: string): object {
  let json: unknown;
  try {
    json = parseJson(text);
  } catch {
    json = undefined;
  }
  if (isJsonObject(json) && status >= 200 && status < 300) return json;
  if (isJsonObject(json) && typeof json.code === "string" && typeof json.detail === "string") {
    throw new ToolgrantError(json.code, json.detail, String(json.hint ?? ""), { status });
  }
  throw new ToolgrantError("bad_reply", `The reply (HTTP ${status}) is not from toolgrant's API.`, hint, {
    status,
  });
}

async function authorizationHeader(token: ClientOptions["token"]): Promise<Record<string, string>> {
  if (token === undefined) return {};
  const bearer = (typeof token === "function" ? await token() : token).trim();
  // `fetch` would reject a malformed token too, but its error message would quote the token.
  if (/^[!-~]+$/.test(bearer)) return { authorization: `Bearer ${bearer}` };
  throw new ToolgrantError("unauthorized", "The token is empty or malformed.", "Copy it again, on one line.");
}

/** Sends one request, once. It follows no redirect, so the token goes nowhere else. */
export async function sendRequest(
  { url = "", token, headers, fetch: send = fetch }: ClientOptions,
  route: string,
  input: object,
  { signal }: RequestOptions,
): Promise<object> {
  const { method, path, body } = encodeRequest(route, input);
  const allHeaders = {
    ...(body && { "content-type": "application/json" }),
    ...headers,
    ...(await authorizationHeader(token)),
  };
  const requestUrl = `${url.replace(/\/$/, "")}/api/v1${path}`;
  // A page that asks its own origin has no URL that could be wrong.
  const advise = (checkUrl: string): string =>
    `${url ? checkUrl : "The server may be down, or restarting."}${method === "GET" ? "" : " A change may still have been made."}`;
  const [status, text] = await send(requestUrl, {
    method,
    headers: allHeaders,
    body,
    signal,
    redirect: "manual",
  })
    .then(async (response) => [response.status, await response.text()] as const)
    .catch((cause: unknown) => {
      signal?.throwIfAborted();
      const reason = messageOf(cause instanceof Error && cause.cause ? cause.cause : cause);
      throw new ToolgrantError(
        "server_unreachable",
        url ? `No reply from ${url}: ${reason}.` : "No reply from the server.",
        advise("Check the URL, and that the server runs."),
        { cause },
      );
    });
  const checkUrl = "Check the server's URL, which has no /api/v1 or /mcp, and any proxy in front of it.";
  return decodeResponse(status, text, advise(checkUrl));
}
