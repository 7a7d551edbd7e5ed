import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { connectionProblem } from "../../../src/io/mcp/problem.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { LOOPBACK } from "../../support/upstream.ts";
import { answer, BEARER, client, endpointAt, pair, SECRET, sendJson, serve } from "./world.ts";

const words = ({ problem }) => `${problem.message} ${problem.hint}`;

test.each([
  [307, "upstream_refused", /HTTP 307, a redirect.*final address/],
  [401, "upstream_refused", /HTTP 401.*authentication/],
  [403, "upstream_refused", /HTTP 403.*permissions/],
  [404, "upstream_refused", /HTTP 404.*URL/],
  [429, "upstream_refused", /HTTP 429.*later/],
  [503, "upstream_unreachable", /HTTP 503.*running/],
  [200, "upstream_unreachable", /not that of an MCP server.*URL/],
])("HTTP %i says what to check, and repeats nothing of the server's", async (status, code, expected) => {
  const { upstream, discover, call } = await pair({}, BEARER, SECRET);
  upstream.intercept((_message, req, res) => {
    const echo = `LEAK ${req.headers.authorization}`;
    res.writeHead(status, echo, { "content-type": "text/html", location: `/${echo}` }).end(echo);
    return true;
  });

  for (const outcome of [await discover(), await call()]) {
    expect(outcome.problem.code).toBe(code);
    expect(words(outcome)).toMatch(expected);
    expect(JSON.stringify(outcome)).not.toMatch(/LEAK|tk_live/);
  }
});

test("a JSON-RPC error is reported by its code alone", async () => {
  const { upstream, discover } = await pair({}, BEARER, SECRET);
  answer(upstream, "tools/list", (res, { id }) =>
    sendJson(res, { id, error: { code: -32603, message: SECRET } }),
  );
  expect(words(await discover())).toBe(
    "The server answered tools/list with JSON-RPC error -32603. Check the server's log.",
  );
});

test("the credential and fixed headers are sent as the Connector says", async () => {
  const headers = { "X-Tenant": "acme", "Content-Type": "text/plain" };
  const keyed = { auth: { type: "header", header: "X-Api-Key" }, headers };
  const byHeader = await pair({ headers: { "x-api-key": SECRET, "x-tenant": "acme" } }, keyed, SECRET);
  const schemed = { auth: { type: "bearer", scheme: "Sentry-Bearer" } };
  const byScheme = await pair({ headers: { authorization: `Sentry-Bearer ${SECRET}` } }, schemed, SECRET);

  expect((await byHeader.call()).kind).toBe("result");
  expect((await byScheme.call()).kind).toBe("result");
  expect(byHeader.upstream.calls[0].headers.authorization).toBeUndefined();
});

test.each([
  `${SECRET}\r\nX-Evil: 1`,
  `${SECRET}\0`,
  `\ufeff${SECRET}`,
  `${SECRET} `,
  "pässwörd",
  "",
  undefined,
])("the secret %j is a problem, and nothing is sent", async (secret) => {
  const { upstream, discover, call } = await pair({}, BEARER, secret);
  for (const outcome of [await discover(), await call()]) {
    expect(outcome.problem.message).toMatch(/^The secret (cannot be sent|is missing)/);
    expect(words(outcome)).not.toContain("tk_live");
  }
  expect(upstream.connections).toBe(0);
});

test("a header that HTTP does not allow is a problem", async () => {
  const { discover } = await pair({}, { headers: { "Transfer-Encoding": "chunked" } });
  expect(words(await discover())).toContain("Check its headers");
});

test("the guard's refusal, a closed port and a port without TLS each have their own words", async () => {
  const upstream = await serve();
  const guarded = client({ settings: { allowNetworks: [], allowHttp: false } });
  const endpoint = endpointAt(upstream.url);

  expect(words(await guarded.discover(endpoint))).toContain("TOOLGRANT_ALLOW_NETWORKS=127.0.0.1/32");
  expect(words(await client().discover(endpointAt(upstream.url.replace("http", "https"))))).toMatch(
    /TLS handshake.*serves HTTPS/,
  );
  await upstream.close();
  expect(words(await client().discover(endpoint))).toMatch(/^127\.0\.0\.1:\d+ refused the connection/);
});

test("a failed look-up names the host, and not the path or the query", () => {
  const error = Object.assign(new Error("getaddrinfo"), { code: "ENOTFOUND" });
  const { message } = connectionProblem(error, new URL("https://mcp.example/private?key=1"));
  expect(message).toBe("DNS has no address for mcp.example (ENOTFOUND).");
});

function makeCertificates() {
  const dir = temporaryFolder();
  const common = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1";
  const openssl = (more) =>
    execFileSync("openssl", `${common} ${more}`.split(" "), { cwd: dir, stdio: "pipe" });
  openssl("-subj /CN=ca -keyout ca.key -out ca.pem");
  openssl("-subj /CN=mcp -keyout key -out cert -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1");
  return {
    ca: join(dir, "ca.pem"),
    key: readFileSync(join(dir, "key")),
    cert: readFileSync(join(dir, "cert")),
  };
}

test("HTTPS with a private CA is refused with a hint, and works once the hint is followed", async () => {
  const { ca, ...tls } = makeCertificates();
  const { upstream, endpoint, discover } = await pair({ tls });
  expect(words(await discover())).toMatch(/is not trusted.*NODE_EXTRA_CA_CERTS/);
  expect(upstream.requests).toHaveLength(0);

  // Node reads that variable only as it starts. The child must also end by itself after `close`.
  const script = `
    import { createUpstreams } from "${new URL("../../../src/io/mcp/upstreams.ts", import.meta.url)}";
    const upstreams = createUpstreams(${JSON.stringify({ ...LOOPBACK, allowHttp: false })});
    console.log((await upstreams.discover(${JSON.stringify(endpoint)})).catalog.tools[0].name);
    await upstreams.close();`;
  const args = ["--import", "tsx", "--input-type=module", "--eval", script];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: { NODE_EXTRA_CA_CERTS: ca } });
  expect(stdout).toBe("echo\n");
});
