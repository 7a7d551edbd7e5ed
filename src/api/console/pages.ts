import { serveStatic } from "@hono/node-server/serve-static";
import { Hono, type MiddlewareHandler } from "hono";
import { compress } from "hono/compress";
import { secureHeaders } from "hono/secure-headers";
import { packagedPath } from "../../io/files/packaged.ts";

/** The first segment of each page's address. Any other path stays a 404, which MCP clients rely on. */
const PAGES = [
  ...["connectors", "connect", "drift", "access", "calls", "runs", "unresolved", "approvals"],
  ...["holds", "history", "keys", "providers", "playground", "chat", "signed-in", "connected"],
  ...["home", "connections", "sinks", "request"],
];

const SELF = ["'self'"];
const NONE = ["'none'"];

const securityHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    connectSrc: SELF,
    // For the pictures in a tool's result. Only the page's own script can make a blob: URL.
    imgSrc: [...SELF, "blob:"],
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: NONE,
  },
  xFrameOptions: "DENY",
  // With no-referrer, the page's own requests could have `Origin: null`.
  referrerPolicy: "same-origin",
  // HSTS applies to the whole host, so it is left to whoever terminates TLS.
  strictTransportSecurity: false,
});

function cacheControl(directives: string): MiddlewareHandler {
  return async (c, next) => {
    await next();
    if (c.res.ok) c.header("cache-control", directives);
  };
}

/** The console's built files. They hold no data, so they need no sign-in. */
export function pageRoutes(): Hono {
  const root = packagedPath("dist", "console");
  const routes = new Hono();
  // An asset's name changes with its content.
  routes.get(
    "/assets/*",
    securityHeaders,
    cacheControl("public, max-age=31536000, immutable"),
    compress(),
    serveStatic({ root }),
  );
  const page = serveStatic({ root, path: "index.html" });
  for (const path of ["/", ...PAGES.map((name) => `/${name}/*`)])
    routes.get(path, securityHeaders, cacheControl("no-cache"), page);
  return routes;
}
