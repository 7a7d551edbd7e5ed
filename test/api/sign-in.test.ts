import * as sdk2 from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { decodeJwt } from "jose";
import { expect, onTestFinished, test } from "vitest";
import { startIssuer } from "../support/issuer.ts";
import { grant } from "../support/manifests.ts";
import { reservePort } from "../support/ports.ts";
import { createWorld, governing } from "../support/world.ts";

const WELL_KNOWN = "/.well-known/oauth-protected-resource";
/** The person is sent back here. Nothing listens: the test reads the address. */
const CALLBACK = "http://127.0.0.1:1/callback";

/** What a desktop client keeps. It starts out knowing only the URL of the endpoint. */
function desktop() {
  const kept = {};
  const keep = (name) => (value) => void Object.assign(kept, { [name]: value });
  return {
    kept,
    redirectUrl: CALLBACK,
    clientMetadata: {
      redirect_uris: [CALLBACK],
      grant_types: ["authorization_code", "refresh_token"],
      token_endpoint_auth_method: "none",
    },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    redirectToAuthorization: keep("authorizationUrl"),
  };
}

const endpointOf = (path) => path.replace(/\/?\?.*/, "");

const SDK1 = { Client: Client1, Transport: Transport1 };
const SDK2 = { Client: sdk2.Client, Transport: sdk2.StreamableHTTPClientTransport };
const VISITS = [
  { ...SDK1, path: "/mcp", request: { name: "tracker__get_issue", arguments: { key: "PAY-1" } } },
  { ...SDK2, path: "/mcp/tracker", request: { name: "get_issue", arguments: { key: "PAY-1" } } },
  {
    ...SDK2,
    path: "/mcp/tracker/?mode=compact",
    request: { name: "search_tools", arguments: { query: "" } },
  },
  { ...SDK2, path: "/admin/mcp", request: { name: "status", arguments: {} } },
];

test("each official client signs a person in from the URL alone, and its token is good at that URL only", async () => {
  const { port, release } = await reservePort();
  onTestFinished(release);
  const address = `127.0.0.1:${port}`;
  const world = await createWorld({
    env: { TOOLGRANT_PUBLIC_URL: `http://${address}`, TOOLGRANT_ADMIN_GROUPS: "corp:payments" },
  });
  const [tracker, corp] = await Promise.all([world.upstream(), startIssuer()]);
  await world.apply(
    ...governing(tracker),
    corp.manifest({ scopes: ["mcp"] }),
    grant("reads", { to: { groups: ["corp:payments"] } }),
  );
  const broker = await world.start("serve", "--dir", world.dir, "--listen", address);

  for (const { Client, Transport, path, request } of VISITS) {
    const url = new URL(broker.url + path);
    const authProvider = desktop();
    const { kept } = authProvider;
    const info = { name: "desktop", version: "1" };
    const first = new Transport(url, { authProvider });
    await expect(new Client(info).connect(first)).rejects.toThrow("Unauthorized");
    const { searchParams } = await corp.signIn(kept.authorizationUrl, "ana");
    await first.finishAuth(Client === Client1 ? searchParams.get("code") : searchParams);
    expect(decodeJwt(kept.tokens.access_token).aud).toBe(url.href);

    const client = new Client(info);
    await client.connect(new Transport(url, { authProvider }));
    onTestFinished(() => client.close());
    const call = () => client.callTool(request);
    expect((await call()).isError).toBeFalsy();
    const headers = { authorization: `Bearer ${kept.tokens.access_token}` };
    for (const other of [...VISITS.map((visit) => visit.path), "/api/v1/status"].filter(
      (one) => endpointOf(one) !== endpointOf(path),
    )) {
      expect((await fetch(broker.url + other, { headers })).status, other).toBe(401);
    }

    kept.tokens.access_token = await corp.mint({ aud: url.href, exp: 1 });
    expect((await call()).isError, "it refreshes an expired token").toBeFalsy();
  }
  expect((await world.receipts()).map(({ subject }) => subject)).toEqual(Array(4).fill("corp:ana"));
  expect(JSON.stringify(tracker.requests)).not.toContain("eyJ");
});

test("the metadata and the challenge follow the Issuers, under the public URL", async () => {
  const base = "https://tools.acme.example/gate";
  const world = await createWorld({ env: { TOOLGRANT_PUBLIC_URL: `${base}/` } });
  const [corp, actions] = await Promise.all([startIssuer(), startIssuer({ name: "actions" })]);
  const broker = await world.start("broker");
  const get = (path, headers) => fetch(broker.url + path, { headers });
  const challenge = async (path, headers) => (await get(path, headers)).headers.get("www-authenticate");
  expect((await get(`${WELL_KNOWN}/mcp`)).status).toBe(404);
  expect(await challenge("/mcp")).toBe('Bearer realm="toolgrant"');

  await world.apply(
    actions.manifest({ repositoryClaim: "repository" }),
    corp.manifest({ scopes: ["mcp", "email"] }),
  );
  for (const path of ["/mcp", "/mcp/any-name", "/admin/mcp"]) {
    for (const prefix of ["", "/gate"]) {
      const response = await get(WELL_KNOWN + prefix + path, { "x-forwarded-host": "other.example" });
      expect(response.headers.get("access-control-allow-origin")).toBe("*");
      expect(await response.json()).toEqual({
        resource: base + path,
        resource_name: "toolgrant",
        authorization_servers: [corp.url],
        bearer_methods_supported: ["header"],
        scopes_supported: ["email", "mcp"],
      });
    }
  }
  expect((await get(`${WELL_KNOWN}/metrics`)).status).toBe(404);
  const pointer = `resource_metadata="${base}${WELL_KNOWN}/mcp/tracker", scope="email mcp"`;
  expect(await challenge("/mcp/tracker")).toBe(`Bearer realm="toolgrant", ${pointer}`);
  // VS Code and Codex follow the link, and compare `resource` with their URL exactly.
  for (const target of ["/mcp?mode=compact", "/mcp/", "/mcp/tracker/?a=b%20c,d&mode=compact", "/mcp?a=\\"]) {
    const [, quoted] = /resource_metadata=(".*?"), scope/.exec(await challenge(target));
    const metadata = await (await get(JSON.parse(quoted).slice(base.length))).json();
    expect(metadata.resource).toBe(base + target);
  }
  const authorization = `Bearer ${await corp.mint({ aud: `${broker.url}/mcp/tracker` })}`;
  expect(await challenge("/mcp/tracker", { authorization })).toBe(
    `Bearer realm="toolgrant", error="invalid_token", ${pointer}`,
  );

  await world.admin("revoke", { target: "issuer/corp", reason: "incident" });
  expect((await get(`${WELL_KNOWN}/mcp`)).status).toBe(404);
});
