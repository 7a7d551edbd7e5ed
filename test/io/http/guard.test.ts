// Names are answered by the test itself, and every server is its own, on 127.0.0.1.
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { createGuard } from "../../../src/io/http/guard.ts";
import { HttpTransfer } from "../../../src/io/http/transfer.ts";
import { createGate } from "../../support/gate.ts";
import { LOOPBACK } from "../../support/upstream.ts";

const HERE = [{ address: "127.0.0.1", family: 4 }];

async function serve(handle = (_req, res) => res.end("hello")) {
  const server = createServer(handle);
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, sockets, at: (host = "127.0.0.1") => `http://${host}:${server.address().port}/` };
}

function guarded(settings, resolve = async () => HERE) {
  const guard = createGuard(settings, resolve);
  onTestFinished(() => guard.close());
  const get = (url) =>
    new Promise((done) => {
      const seen = { text: "" };
      const request = { url: new URL(url), method: "GET", headers: [], maxBytes: 1000 };
      const transfer = guard.send(request, {
        onResponse: (status) => Object.assign(seen, { status }),
        onData: (chunk) => Object.assign(seen, { text: seen.text + chunk }),
        onEnd: (broken) => done({ ...seen, code: broken?.error?.code, written: transfer.written }),
      });
    });
  return { guard, get };
}

const REFUSED = { code: "network_refused", written: false };

test.each(["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "mcp.test"])(
  "by default no connection is made to loopback, spelled %s",
  async (host) => {
    const { at, sockets } = await serve();
    expect(await guarded({ allowNetworks: [], allowHttp: true }).get(at(host))).toMatchObject(REFUSED);
    expect(sockets).toHaveLength(0);
  },
);

test("an allowed network still needs HTTPS, and a URL may carry no credentials", async () => {
  const { at, sockets } = await serve();
  const secureOnly = guarded({ ...LOOPBACK, allowHttp: false });

  expect(await secureOnly.get(at())).toMatchObject(REFUSED);
  expect(await secureOnly.get(at("mcp.test"))).toMatchObject(REFUSED);
  expect(await guarded(LOOPBACK).get(at("ana:secret@127.0.0.1"))).toMatchObject(REFUSED);
  expect(sockets).toHaveLength(0);
});

test("each connection dials the answer that was checked, so a name that moves is refused", async () => {
  const { at, sockets } = await serve((_req, res) => res.setHeader("connection", "close").end("hello"));
  const resolve = vi.fn().mockResolvedValueOnce(HERE);
  resolve.mockResolvedValue([{ address: "127.0.0.2", family: 4 }]);
  const { get } = guarded({ allowNetworks: ["mcp.test=127.0.0.1"], allowHttp: true }, resolve);

  expect(await get(at("mcp.test"))).toMatchObject({ status: 200, text: "hello" });
  expect(resolve).toHaveBeenCalledTimes(1);
  expect(await get(at("mcp.test"))).toMatchObject(REFUSED);
  expect(await get(at())).toMatchObject(REFUSED);
  expect(sockets).toHaveLength(1);
});

test("a name that hangs is looked up once, delays no other, and does not hold up closing", async () => {
  const { at } = await serve();
  const gate = createGate();
  const resolve = vi.fn(async (host) => (host === "slow.test" ? gate.hold(HERE) : HERE));
  const { get, guard } = guarded(LOOPBACK, resolve);
  const stuck = [1, 2, 3].map(() => get(at("slow.test")));

  expect(await get(at("quick.test"))).toMatchObject({ status: 200 });
  await guard.close();

  expect((await Promise.all(stuck)).map(({ written }) => written)).toEqual([false, false, false]);
  expect(resolve.mock.calls).toEqual([["slow.test"], ["quick.test"]]);
});

test("a request cancelled while it connects is never written", async () => {
  const paths = [];
  const { at, sockets } = await serve((req, res) => res.end(String(paths.push(req.url))));
  const gate = createGate();
  const { get, guard } = guarded(LOOPBACK, () => gate.hold(HERE));
  const request = { url: new URL(`${at("mcp.test")}cancelled`), method: "POST", headers: [], maxBytes: 1 };

  const transfer = guard.send(request, {});
  await gate.reached;
  transfer.cancel();
  gate.open();
  await expect.poll(() => sockets[0]?.destroyed, { timeout: 10_000 }).toBe(true);
  await get(at("mcp.test"));

  expect(transfer.written).toBe(false);
  expect(paths).toEqual(["/"]);
});

test("a request that undici would move to a second socket is aborted instead", () => {
  const [first, second] = [{ abort: vi.fn() }, { abort: vi.fn() }];
  const transfer = new HttpTransfer({}, 1);
  transfer.onRequestStart(first);
  transfer.onRequestStart(second);
  expect(first.abort).not.toHaveBeenCalled();
  expect(second.abort).toHaveBeenCalledOnce();
});

test("neither a redirect nor a proxy in the environment leads to another server", async () => {
  const other = await serve();
  const { at } = await serve((_req, res) => res.writeHead(307, { location: other.at() }).end());
  for (const name of ["HTTP_PROXY", "http_proxy", "ALL_PROXY"]) vi.stubEnv(name, other.at());
  vi.stubEnv("NO_PROXY", "").stubEnv("no_proxy", "");
  onTestFinished(() => void vi.unstubAllEnvs());

  expect(await guarded(LOOPBACK).get(at())).toMatchObject({ status: 307 });
  expect(other.sockets).toHaveLength(0);
});

test("an idle socket is retired, even if the server would keep it for ten minutes", async () => {
  const { server, at, sockets } = await serve();
  server.keepAliveTimeout = 600_000;
  await guarded(LOOPBACK).get(at());
  await expect.poll(() => sockets[0].destroyed, { timeout: 30_000 }).toBe(true);
});
