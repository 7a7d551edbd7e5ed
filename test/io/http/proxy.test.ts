// Names are answered by the test itself, and its proxy dials only the test's own servers, on 127.0.0.1.
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { guardedFetch } from "../../../src/io/http/fetch.ts";
import { createGuard } from "../../../src/io/http/guard.ts";
import { createProxyCheck } from "../../../src/io/http/proxy-check.ts";
import { parseNetworkRules } from "../../../src/io/http/rules.ts";
import { startProxy } from "../../support/proxy.ts";
import { LOOPBACK } from "../../support/upstream.ts";

const notFound = () => Promise.reject(Object.assign(new Error(), { code: "ENOTFOUND" }));
const answering =
  (...addresses) =>
  async () =>
    addresses.map((address) => ({ address }));

async function behindProxy({ settings = LOOPBACK, resolve = notFound, login, user = "" } = {}) {
  const requests = [];
  const server = createServer((req, res) => res.end(String(requests.push(req.headers))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const at = (host = "mcp.test") => `http://${host}:${server.address().port}/`;
  const proxy = await startProxy([at()], { login });
  const guard = createGuard({ ...settings, egressProxy: proxy.url.replace("//", `//${user}`) }, resolve);
  onTestFinished(() => guard.close());
  const get = (url) => guardedFetch(guard)(url).then(({ status }) => status, String);
  return { at, get, guard, proxy, requests };
}

test("a name that only the proxy knows is reached by that name, and the login stays with the proxy", async () => {
  const settings = { allowNetworks: [], allowHttp: true };
  const { at, get, proxy, requests } = await behindProxy({
    settings,
    login: "ana:p@ss",
    user: "ana:p%40ss@",
  });

  expect(await get(at())).toBe(200);

  const { host } = new URL(at());
  expect(proxy.tunnels).toEqual([host]);
  expect(requests).toMatchObject([{ host }]);
  expect(requests[0]).not.toHaveProperty("proxy-authorization");
});

test("the proxy is not asked for what the guard refuses", async () => {
  const closed = await behindProxy({
    settings: { allowNetworks: [], allowHttp: true },
    resolve: answering("127.0.0.1"),
  });
  const secureOnly = await behindProxy({ settings: { ...LOOPBACK, allowHttp: false } });

  for (const host of ["127.0.0.1", "mcp.test", "localhost"])
    expect(await closed.get(closed.at(host))).toContain("not a public address");
  expect(await secureOnly.get(secureOnly.at())).toContain("not HTTPS");
  expect([closed.proxy.tunnels, secureOnly.proxy.tunnels]).toEqual([[], []]);
});

test.each([
  ["169.254.169.254", notFound],
  ["fe80::1", notFound],
  ["Metadata.Google.Internal.", notFound],
  ["instance-data", notFound],
  ["mcp.test", answering("169.254.169.254")],
  ["mcp.test", answering("127.0.0.1", "fd00:ec2::254")],
])("the check itself blocks %s, whatever is allowed", async (host, resolve) => {
  const rules = parseNetworkRules({ allowNetworks: ["0.0.0.0/0", "::/0"], allowHttp: true });
  expect((await createProxyCheck(rules, resolve)("https:", host)).message).toContain(
    "link-local or cloud metadata",
  );
});

test("one private address among public ones is enough to refuse, since the proxy would choose", async () => {
  const rules = parseNetworkRules({ allowNetworks: [], allowHttp: false });

  expect(await createProxyCheck(rules, answering("8.8.8.8"))("https:", "mcp.test")).toBeUndefined();
  expect(
    (await createProxyCheck(rules, answering("8.8.8.8", "10.0.0.1"))("https:", "mcp.test")).hint,
  ).toContain("mcp.test=10.0.0.1/32");
});

test("DNS that never answers is waited for once", async () => {
  const resolve = vi.fn(() => new Promise(() => {}));
  const check = createProxyCheck(parseNetworkRules(LOOPBACK), resolve);

  expect([await check("https:", "mcp.test"), await check("https:", "mcp.test")]).toEqual([
    undefined,
    undefined,
  ]);
  expect(resolve).toHaveBeenCalledOnce();
});

test("a proxy that refuses or is gone is named, nothing is written, and nothing goes around it", async () => {
  const { at, get, guard, proxy, requests } = await behindProxy({ login: "ana:right", user: "ana:wrong@" });
  const url = new URL(at("127.0.0.1"));

  const refused = await new Promise((done) => {
    const transfer = guard.send(
      { url, method: "POST", headers: [], body: "{}", maxBytes: 1 },
      { onEnd: ({ error }) => done({ message: error.message, hint: error.hint, written: transfer.written }) },
    );
  });
  await proxy.close();

  expect(refused).toMatchObject({ message: expect.stringContaining("HTTP 407"), written: false });
  expect(JSON.stringify(refused)).not.toContain("wrong");
  expect(await get(url)).toMatch(/egress proxy .* \(ECONNREFUSED\)/);
  expect(requests).toEqual([]);
});

test.each(["proxy.test:3128", "socks5://ana:hunter2@proxy.test", "http://ana:hunter2@proxy.test/path"])(
  "%s is an invalid setting, and is not repeated",
  (egressProxy) => {
    expect(() => createGuard({ ...LOOPBACK, egressProxy })).toThrow(
      /^TOOLGRANT_EGRESS_PROXY is not the URL of a proxy\.$/,
    );
  },
);
