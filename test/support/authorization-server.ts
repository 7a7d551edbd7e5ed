// Authorization servers that depart from the RFCs as real ones do, by their metadata and their users' bug reports.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * `metadata(origin)` is merged into the usual document, which is served for the issuer at `path`. `documents(origin)`
 * has those of other paths. `authorize(query)` and `token(form)` may give `[status, body, headers]` to answer in place
 * of the server, and `tokens(query)` changes the tokens that a login gets. They may all be changed on the result.
 */
export async function startAuthorizationServer(options = {}) {
  const how = { path: "", authorizations: [], tokenRequests: [], ...options };
  const codes = new Map();

  function authorize(query) {
    how.authorizations.push(query);
    const code = `code-${codes.size}`;
    codes.set(code, query);
    const iss = how.iss && { iss: how.iss(how.origin) };
    return how.authorize?.(query) ?? redirect(query, { code, ...iss });
  }

  function token(form) {
    how.tokenRequests.push(form);
    const login = codes.get(form.code);
    const challenge = createHash("sha256")
      .update(form.code_verifier ?? "")
      .digest("base64url");
    if (form.code && login?.code_challenge !== challenge) return [400, { error: "invalid_grant" }];
    const tokens = {
      access_token: "access",
      token_type: "Bearer",
      expires_in: 3600,
      refresh_token: "refresh",
    };
    return how.token?.(form) ?? [200, { ...tokens, ...(login && how.tokens?.(login)) }];
  }

  async function answer(req) {
    const { origin, path, metadata, documents } = how;
    const { pathname, searchParams } = new URL(req.url, origin);
    if (pathname.endsWith("/authorize")) return authorize(Object.fromEntries(searchParams));
    if (pathname.endsWith("/token")) return token(Object.fromEntries(new URLSearchParams(await text(req))));
    if (pathname.endsWith("/register")) return [201, { client_id: "registered" }];
    const resource = { resource: `${origin}/mcp`, authorization_servers: [origin + path] };
    if (pathname === "/.well-known/oauth-protected-resource/mcp") return [200, resource];
    const changes = { [path]: metadata?.(origin) ?? {}, ...documents?.(origin) };
    const [, issuer] = /^(.*)\/\.well-known\/openid-configuration$/.exec(pathname) ?? [];
    if (!(issuer in changes)) return [404, ""];
    const usual = {
      issuer: origin + issuer,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      code_challenge_methods_supported: ["S256"],
    };
    return [200, { ...usual, ...changes[issuer] }];
  }

  const server = createServer(async (req, res) => {
    const [status, body, headers] = await answer(req);
    const isText = typeof body === "string";
    res.writeHead(status, { "content-type": isText ? "text/html" : "application/json", ...headers });
    res.end(isText ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(how, { origin, issuer: origin + how.path });
}

export function redirect({ redirect_uri: uri, state }, fields) {
  return [302, "", { location: `${uri}?${new URLSearchParams({ ...fields, state })}` }];
}
