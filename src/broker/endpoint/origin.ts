import type { HttpBindings } from "@hono/node-server";
import { Fault } from "../../core/fault.ts";
import { quoted } from "../../core/text/escape.ts";
import type { Settings } from "../../io/settings.ts";
import { httpRejection, rejectionResponse } from "./responses.ts";

const FOREIGN_ORIGIN = httpRejection(403, "This Origin is not allowed. Add it to TOOLGRANT_ALLOW_ORIGINS.");
const LOOPBACK = /^https?:\/\/(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d{1,5})?$/;

/** Built by hand, because `URL.origin` is "null" for the schemes of browser extensions and editors. */
function parseOrigin(text: string): string {
  const url = URL.parse(text);
  if (url?.host) return `${url.protocol}//${url.host}`;
  throw new Fault(
    "invalid_setting",
    `TOOLGRANT_ALLOW_ORIGINS has ${quoted(text)}.`,
    "List whole origins, such as https://agents.example.com.",
  );
}

/**
 * Checks a browser's Origin header. The returned function answers a forbidden origin or a CORS preflight
 * itself. Otherwise it sets the CORS headers, if there is an origin, and returns undefined so that the request
 * goes on.
 */
export function originGuard(
  settings: Pick<Settings, "allowOrigins" | "publicUrl">,
): (http: HttpBindings) => Response | undefined {
  const { allowOrigins, publicUrl } = settings;
  const allowed = new Set([...allowOrigins, ...(publicUrl ? [publicUrl] : [])].map(parseOrigin));

  return ({ incoming, outgoing }) => {
    const { origin, "access-control-request-headers": requested = "" } = incoming.headers;
    if (origin === undefined) return undefined;
    if (!allowed.has(origin) && !LOOPBACK.test(origin)) return rejectionResponse(FOREIGN_ORIGIN);
    outgoing.setHeader("access-control-allow-origin", origin);
    outgoing.setHeader("access-control-expose-headers", "www-authenticate, retry-after");
    outgoing.setHeader("vary", "origin");
    if (incoming.method !== "OPTIONS") return undefined;
    const headers = {
      "access-control-allow-methods": "GET, POST",
      "access-control-allow-headers": requested,
    };
    return new Response(null, { status: 204, headers });
  };
}
