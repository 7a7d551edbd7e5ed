import { expect, test } from "vitest";
import { describeSecret } from "../../../src/core/manifest/secret.ts";
import { connector, review } from "../../support/manifests.ts";
import { diagnosticWith, parse, parseInvalid, parseValid } from "./parsing.ts";

const secret = { file: "tracker" };

test.each([
  ["mcp.example/mcp", "http or https"],
  ["ftp://a.example", "http or https"],
  ["https:///a.example", "http or https"],
  ["https://a.example\\@b.example", "http or https"],
  ["https://a.exa\u00admple", "http or https"],
  ["https://a.example/m cp", "no spaces"],
  ["https://a.example:99999", "http or https"],
  ["https://me:pw@a.example", "user name or password"],
  ["https://@a.example", "user name or password"],
  ["https://a.example/#", "fragment"],
  ["https://${HOST}/mcp", "variable"],
])("the URL %j is refused", (url, words) => {
  expect(parseInvalid(connector("a", { url }))).toMatchObject(diagnosticWith("invalid_url", words));
  expect(parseInvalid(review("a", { url }))).toMatchObject(diagnosticWith("invalid_url", words));
});

test("plain http is a warning, since only the operator can allow it", () => {
  expect(parse(connector("a", { url: "http://a.example" }))).toMatchObject({
    objects: [{ manifest: { spec: { url: "http://a.example/" } } }],
    diagnostics: [{ severity: "warning", ...diagnosticWith("plain_http", "TOOLGRANT_ALLOW_HTTP") }],
  });
});

test.each([
  [{ type: "bearer" }, "missing_field", '"secret"'],
  [{ type: "header", secret }, "missing_field", '"header"'],
  [{ secret }, "missing_field", "none, bearer, header or oauth2"],
  [{ type: "none", secret }, "conflict", "type none"],
  [{ type: "bearer", secret, header: "X-Key" }, "conflict", "type bearer"],
  [{ type: "header", secret, header: "X-Key", scheme: "Token" }, "conflict", "type header"],
  [{ type: "bearer", secret, scheme: "Bearer abc" }, "invalid_value", "one word"],
  ...["../other", "a/../../b", "/a", "a//b", "a/%2e%2e", "a?b"].map((vault) => [
    { type: "bearer", secret: { vault, key: "k" } },
    "invalid_value",
    "below TOOLGRANT_VAULT_PREFIX",
  ]),
  [{ type: "bearer", secret: { vault: "a" } }, "missing_field", '"key"'],
  [{ type: "bearer", secret: { file: "a", key: "k" } }, "conflict", '"vault"'],
  [{ type: "bearer", secret, clientId: "c" }, "conflict", "does not go with type bearer"],
  [{ type: "oauth2", flow: "client_credentials" }, "missing_field", '"secret"'],
  [{ type: "oauth2", secret, issuer: "https://a.example" }, "missing_field", '"clientId"'],
  [{ type: "oauth2", secret, clientId: "c" }, "missing_field", "cannot choose where"],
  [{ type: "oauth2", issuer: "https://a.example/?x" }, "invalid_url", "query"],
  [{ type: "oauth2", scopes: ["read write"] }, "invalid_value", "one scope"],
])("the auth %j is refused", (auth, code, words) => {
  expect(parseInvalid(connector("a", { auth }))).toMatchObject(diagnosticWith(code, words));
});

test.each(
  "Proxy-Authorization,cookie,HOST,Mcp-Session-Id,Connection,Transfer-Encoding,TE,Upgrade,Content-Length,Accept,Accept-Encoding,Last-Event-ID,X Key,X-Key:,X-Clé,".split(
    ",",
  ),
)("a manifest cannot set the header %j", (header) => {
  expect(parseInvalid(connector("a", { headers: { [header]: "x" } })).code).toBe("invalid_header");
  expect(parseInvalid(connector("a", { auth: { type: "header", header, secret } })).code).toBe(
    "invalid_header",
  );
});

test("Authorization may be the auth header, but not a fixed header", () => {
  const auth = { type: "header", header: "Authorization", secret };
  expect(parseValid(connector("a", { auth })).manifest.spec.auth).toMatchObject(auth);
  expect(parseInvalid(connector("a", { headers: { authorization: "x" } })).message).toContain(
    "Use spec.auth",
  );
});

test.each([
  [{ headers: { A: "x\r\nB: y" } }, "line break"],
  [{ headers: { A: "café" } }, "ASCII"],
  [{ headers: { A: "${TOKEN}" } }, "variable"],
  [{ headers: { "X-A": "1", "x-a": "2" } }, "only by case"],
  [{ headers: { "x-key": "1" }, auth: { type: "header", header: "X-Key", secret } }, "carries the secret"],
  [{ limits: { callTime: "601s" } }, "at most 10m"],
  [{ limits: { callTime: "0s" } }, "above zero"],
  [{ limits: { tools: 20_001 } }, "at most 20000"],
  [{ limits: { tools: 0 } }, "at least 1"],
  [{ limits: { tools: 1.5 } }, "whole number"],
  [{ discovery: { every: "999ms" } }, "at least 1s"],
])("%j is refused", (spec, words) => {
  expect(parseInvalid(connector("a", spec)).message).toContain(words);
});

test("two ways of writing one OAuth client have one digest", () => {
  const digest = (auth) => parseValid(connector("a", { auth: { type: "oauth2", ...auth } })).digest;
  expect(digest({ issuer: "https://A.example:443/", scopes: ["b", "a"], flow: "authorization_code" })).toBe(
    digest({ issuer: "https://a.example", scopes: ["a", "b", "a"] }),
  );
});

test("values at the edge of a limit are accepted", () => {
  const spec = { limits: { callTime: "10m", tools: 20_000 }, discovery: { every: "1s", maxAge: "0s" } };
  expect(parseValid(connector("a", spec)).manifest.spec).toMatchObject(spec);
});

test("a secret is described by where the operator must put it", () => {
  expect(describeSecret(secret)).toBe('file "tracker" in TOOLGRANT_SECRETS_DIR');
  expect(describeSecret({ env: "TRACKER" })).toBe("variable TOOLGRANT_SECRET_TRACKER");
});
