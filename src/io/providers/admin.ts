import type { Static, TSchema } from "typebox";
import { Check } from "typebox/schema";
import { Fault, isFault } from "../../core/fault.ts";
import { ownValue } from "../../core/json.ts";
import type { GuardedFetch } from "../http/fetch.ts";
import {
  AdminApiAck,
  AdminApiAuthorization,
  AdminApiConnections,
  AdminApiError,
  AdminApiProvider,
  AdminApiProviders,
} from "./schemas.ts";

type Values = Readonly<Record<string, string>>;

interface AdminAccess {
  /** The Connector's MCP endpoint. The admin API is beside it. */
  url: string;
  headers: Values;
  token: string;
}

/**
 * A client for open-connector's admin API. No request is retried. An error reports only the server's error
 * code, since its text may quote a credential.
 */
export interface ProviderAdmin {
  providers(): Promise<AdminApiProvider[]>;
  provider(id: string): Promise<AdminApiProvider | undefined>;
  connections(): Promise<AdminApiConnections>;
  connect(id: string, authType: string, values: Values): Promise<unknown>;
  disconnect(id: string): Promise<unknown>;
  setOAuthClient(id: string, client: Record<string, string | Values>, values: Values): Promise<unknown>;
  /** Returns the URL at which a person gives consent. */
  authorize(id: string): Promise<string>;
}

/**
 * These limits are high because the list of 1,409 providers is 6 MB, and because the server checks a
 * credential with its provider before it answers.
 */
const REQUEST_LIMITS = { maxBytes: 64 * 1_048_576, timeout: 60_000 };

const HINTS: Record<string, string> = {
  unauthorized: "Check the admin token that the Connector's `adminSecret` names.",
  credential_verification_failed: "The provider did not accept the credential.",
  oauth_client_config_required: "Give the client id and the client secret of your OAuth app.",
};

export function openProviderAdmin(fetch: GuardedFetch, { url, headers, token }: AdminAccess): ProviderAdmin {
  const base = new URL("api/", url.replace(/\/+(\?.*)?$/, ""));
  const unknownShape = (): Fault =>
    new Fault(
      "provider_failed",
      `${base.host} does not answer as open-connector's admin API does.`,
      "Check the Connector's URL, and that /api on that host reaches the server.",
    );

  function errorFault(status: number, answer: unknown, secrets: string[]): Fault {
    const reportedCode = Check(AdminApiError, answer) ? answer.error.code : "";
    const code = secrets.some((secret) => secret !== "" && reportedCode.includes(secret)) ? "" : reportedCode;
    return new Fault(
      status === 404 && code === "not_found" ? "not_found" : "provider_failed",
      `${base.host} answered HTTP ${status}${code && ` with the code ${code}`}.`,
      ownValue(HINTS, code) ?? "Its text is withheld, since it may quote a credential. See its log.",
    );
  }

  async function send<Shape extends TSchema>(
    route: string,
    shape: Shape,
    body?: object,
    values: Values = {},
  ): Promise<Static<Shape>> {
    const [method = "", path = ""] = route.split(" ");
    const requestHeaders = new Headers(headers);
    requestHeaders.set("authorization", `Bearer ${token}`);
    requestHeaders.set("accept", "application/json");
    if (body) requestHeaders.set("content-type", "application/json");
    const request = {
      method,
      headers: requestHeaders,
      body: body && JSON.stringify(body),
      ...REQUEST_LIMITS,
    };
    const response = await fetch(new URL(path, base), request);
    // Drop a parse error, because its message would quote the response.
    const answer: unknown = await response.json().catch(() => undefined);
    if (!response.ok) throw errorFault(response.status, answer, [token, ...Object.values(values)]);
    if (!Check(shape, answer)) throw unknownShape();
    return answer as Static<Shape>;
  }

  const encode = encodeURIComponent;
  return {
    providers: () => send("GET providers", AdminApiProviders),
    provider: (id) =>
      send(`GET providers/${encode(id)}`, AdminApiProvider).catch((error: unknown) => {
        if (isFault(error, "not_found")) return undefined;
        throw error;
      }),
    connections: () => send("GET connections", AdminApiConnections),
    connect: (id, authType, values) =>
      send(`PUT connections/${encode(id)}`, AdminApiAck, { authType, values }, values),
    disconnect: (id) => send(`DELETE connections/${encode(id)}`, AdminApiAck),
    setOAuthClient: (id, client, values) =>
      send(`PUT oauth/configs/${encode(id)}`, AdminApiAck, client, values),
    async authorize(service) {
      const { authorizationUrl } = await send("POST oauth/authorizations", AdminApiAuthorization, {
        service,
      });
      // The console shows this URL as a link, so it must be HTTP(S).
      const link = URL.parse(authorizationUrl);
      if (link === null || !/^https?:$/.test(link.protocol)) throw unknownShape();
      return link.href;
    },
  };
}
