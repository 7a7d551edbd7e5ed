import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { expect, onTestFinished, test, vi } from "vitest";
import { guardedFetch } from "../../../src/io/http/fetch.ts";
import { createGuard } from "../../../src/io/http/guard.ts";
import { createIssuerKeys } from "../../../src/io/oidc/keys.ts";
import { verifyJwt } from "../../../src/io/oidc/verify.ts";
import { startIssuer } from "../../support/issuer.ts";
import { LOOPBACK } from "../../support/upstream.ts";

const MINUTE = 60_000;
const UNKNOWN_KEY = "none of its issuer's keys has signed it";
const NO_KEYS = "its issuer's keys could not be fetched";

function verifier(url, settings = LOOPBACK) {
  vi.useFakeTimers({ toFake: ["performance"] });
  const guard = createGuard(settings);
  onTestFinished(() => guard.close().finally(() => vi.useRealTimers()));
  const warnings = [];
  const keys = createIssuerKeys(guardedFetch(guard), url, {
    warn: ({ error }) => warnings.push(error.message),
  });
  const verify = async (token) => {
    const verdict = await verifyJwt(await token, keys);
    return typeof verdict === "string" ? verdict : "ok";
  };
  return { verify, warnings };
}

const fetches = (issuer) => issuer.requests.filter((path) => path.includes("well-known")).length;

test("a new key is fetched at once, but a flood of unknown keys costs the issuer one request in ten seconds", async () => {
  const issuer = await startIssuer();
  const { verify } = verifier(issuer.url);
  const many = (header) =>
    Promise.all(Array.from({ length: 20 }, (_, n) => verify(issuer.mint({}, header(n)))));
  expect(new Set(await many(() => ({})))).toEqual(new Set(["ok"]));
  expect(fetches(issuer)).toBe(1);

  issuer.rotate();
  expect(new Set(await many(() => ({})))).toEqual(new Set(["ok"]));
  expect(fetches(issuer)).toBe(2);

  for (const expected of [2, 3, 4]) {
    expect(new Set(await many((n) => ({ kid: `made-up-${n}` })))).toEqual(new Set([UNKNOWN_KEY]));
    expect(fetches(issuer)).toBe(expected);
    vi.advanceTimersByTime(10_000);
  }
  expect(await verify(issuer.mint({}, { kid: undefined }))).toBe("ok");
});

test("a withdrawn key stops within ten minutes, though no new key is seen", async () => {
  const issuer = await startIssuer();
  const { verify } = verifier(issuer.url);
  const token = await issuer.mint();
  expect(await verify(token)).toBe("ok");
  issuer.rotate({ withdraw: true });
  vi.advanceTimersByTime(10 * MINUTE);
  expect(await verify(token)).toBe(UNKNOWN_KEY);
});

test("known keys outlast their issuer by six hours, and it is asked only now and then", async () => {
  const issuer = await startIssuer();
  const { verify, warnings } = verifier(issuer.url);
  const token = await issuer.mint();
  await verify(token);
  issuer.down = true;
  vi.advanceTimersByTime(359 * MINUTE);
  expect([await verify(token), await verify(token)]).toEqual(["ok", "ok"]);
  expect(warnings).toEqual([expect.stringContaining("answered HTTP 503")]);

  vi.advanceTimersByTime(MINUTE);
  expect([await verify(token), await verify(token)]).toEqual([NO_KEYS, NO_KEYS]);
  expect(fetches(issuer)).toBe(3);
  issuer.down = false;
  vi.advanceTimersByTime(10_000);
  expect(await verify(token)).toBe("ok");
});

test("an issuer is behind the network guard", async () => {
  const issuer = await startIssuer();
  const { verify, warnings } = verifier(issuer.url, { allowNetworks: [], allowHttp: true });
  expect(await verify(issuer.mint())).toBe(NO_KEYS);
  expect(warnings).toEqual(["127.0.0.1 is not a public address."]);
  expect(issuer.requests).toEqual([]);
});

test("a plain OAuth server is found too, unless its metadata describes another issuer", async () => {
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  const documents = { "/keys": { keys: [await exportJWK(publicKey)] } };
  const server = createServer(({ url }, res) =>
    res.writeHead(documents[url] ? 200 : 404).end(JSON.stringify(documents[url])),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const metadata = { issuer: `${origin}/acme`, jwks_uri: `${origin}/keys` };
  documents["/.well-known/oauth-authorization-server/acme"] = metadata;
  documents["/other/.well-known/openid-configuration"] = metadata;
  const sign = (claims) =>
    new SignJWT(claims).setExpirationTime("1h").setProtectedHeader({ alg: "ES256" }).sign(privateKey);

  const acme = verifier(`${origin}/acme`);
  expect(await acme.verify(sign({}))).toBe("ok");
  expect(await acme.verify(sign({ cnf: { jkt: "abc" } }))).toContain("only bearer tokens");
  const other = verifier(`${origin}/other`);
  expect(await other.verify(sign({}))).toBe(NO_KEYS);
  expect(other.warnings).toEqual([expect.stringContaining("describes another issuer")]);
});

test("keys are fetched from Kubernetes, which serves each document as one media type only", async () => {
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  const jwk = await exportJWK(publicKey);
  const server = createServer((req, res) => {
    const [type, document] =
      req.url === "/openid/v1/jwks"
        ? ["application/jwk-set+json", { keys: [jwk] }]
        : ["application/json", { issuer: url, jwks_uri: `${url}/openid/v1/jwks` }];
    if (!req.headers.accept.split(/, */).includes(type)) res.writeHead(406).end();
    else res.setHeader("content-type", type).end(JSON.stringify(document));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const token = new SignJWT({ iss: url }).setProtectedHeader({ alg: "ES256" }).setExpirationTime("1h");
  expect(await verifier(url).verify(token.sign(privateKey))).toBe("ok");
});
