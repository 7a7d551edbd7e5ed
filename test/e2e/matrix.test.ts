// Every official client against every kind of upstream, through one real broker.
import { expect, test } from "vitest";
import { signedByTestCa } from "../support/certificates.ts";
import { CLIENTS, refusalCode } from "../support/clients.ts";
import { grant } from "../support/manifests.ts";
import { startProxy } from "../support/proxy.ts";
import { text } from "../support/upstream.ts";
import { createWorld, governing } from "../support/world.ts";

const TOKEN = "canary-3f9a1c77e2b5";
const TRACEPARENT = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
const UPSTREAMS = {
  "sdk1-stateless": { sdk: 1 },
  "sdk1-sessions": { sdk: 1, stateful: true },
  "sdk2-sessions": { sdk: 2, stateful: true },
  "sdk2-modern": { sdk: 2, legacy: "reject" },
  sse: { sse: true },
};

const GET_ISSUE = {
  inputSchema: { type: "object", properties: { key: { type: "string", "x-mcp-header": "Key" } } },
  outputSchema: { type: "object", properties: { key: { type: "string" } } },
  async run({ key }, { progress }) {
    await progress(1, 2, "Halfway.");
    return { ...text(key), structuredContent: { key } };
  },
};

/** `named` gives the URL under which the broker is to know a server. */
async function govern(world, upstreams, named = (url) => url) {
  world.secret("tracker", TOKEN);
  const connector = { auth: { type: "bearer", secret: { file: "tracker" } } };
  await world.apply(
    ...Object.entries(upstreams).flatMap(([name, upstream]) => [
      ...governing({ ...upstream, url: named(upstream.url) }, { name, connector }),
      grant(name, { review: name }),
    ]),
  );
}

async function startAll(world, tls) {
  const common = { tls, tools: { get_issue: GET_ISSUE }, headers: { authorization: `Bearer ${TOKEN}` } };
  const started = {};
  for (const [name, how] of Object.entries(UPSTREAMS))
    started[name] = await world.upstream({ ...common, ...how });
  return started;
}

async function worldTrusting({ authorityFile }) {
  return createWorld({
    spawn: true,
    env: { NODE_EXTRA_CA_CERTS: authorityFile, TOOLGRANT_ALLOW_HTTP: "false" },
  });
}

test("each client lists and calls each upstream over HTTPS, with progress and its trace", async () => {
  const tls = signedByTestCa();
  const world = await worldTrusting(tls);
  const upstreams = await startAll(world, tls);
  await govern(world, upstreams);
  const broker = await world.start("broker");

  for (const client of CLIENTS) {
    const subject = `sdk${client.sdk}-${client.era}`;
    const agent = await world.agent(broker, { ...client, subject });
    expect((await agent.names()).sort()).toEqual(
      Object.keys(upstreams)
        .map((name) => `${name}__get_issue`)
        .sort(),
    );

    for (const [name, upstream] of Object.entries(upstreams)) {
      const pairing = `${subject} to ${name}`;
      const key = `Zürich ${pairing}`;
      const progress = [];
      const options = { onprogress: (step) => progress.push(step), _meta: { traceparent: TRACEPARENT } };

      const result = await agent.call(`${name}__get_issue`, { key }, options);
      const ungranted = await agent.call(`${name}__create_issue`, { title: key });

      expect(result, pairing).toMatchObject({ ...text(key), structuredContent: { key } });
      expect(progress, pairing).toEqual([{ progress: 1, total: 2, message: "Halfway." }]);
      expect(refusalCode(ungranted), pairing).toBe("not_granted");
      expect(upstream.calls.at(-1), pairing).toMatchObject({
        arguments: { key },
        headers: { traceparent: TRACEPARENT },
      });
      expect(JSON.stringify(upstream.requests), pairing).not.toContain(agent.key.token);
    }
  }

  const seen = Object.entries(upstreams).map(([name, { calls }]) => [
    name,
    calls.length,
    calls[0].headers["mcp-protocol-version"],
    new Set(calls.flatMap(({ session }) => session ?? [])).size,
  ]);
  expect(seen).toEqual([
    ["sdk1-stateless", 3, "2025-11-25", 0],
    ["sdk1-sessions", 3, "2025-11-25", 3],
    ["sdk2-sessions", 3, "2025-11-25", 3],
    ["sdk2-modern", 3, "2026-07-28", 0],
    ["sse", 3, "2025-11-25", 3],
  ]);
  expect(await world.receipts({ outcome: "completed" })).toHaveLength(15);
});

test("behind an HTTPS proxy, every connection is a tunnel, and the server's certificate is still checked", async () => {
  const tls = signedByTestCa();
  const world = await worldTrusting(tls);
  const upstreams = await startAll(world, tls);
  const proxy = await startProxy(
    Object.values(upstreams).map(({ url }) => url),
    { tls },
  );
  world.env.TOOLGRANT_EGRESS_PROXY = proxy.url;
  // Only the proxy knows these names: the guard does not look up what ends in .localhost.
  await govern(world, upstreams, (url) => url.replace("127.0.0.1", "mcp.localhost"));
  const agent = await world.agent(await world.start("broker"));

  for (const name of Object.keys(upstreams))
    expect(await agent.call(`${name}__get_issue`, { key: name })).toMatchObject(text(name));
  const url = upstreams.sse.url.replace("127.0.0.1", "other.localhost");
  const misnamed = await world.run("connect", "other", "--url", url, "--enable");

  expect(misnamed.stderr).toContain("is for another name");
  expect(Object.values(upstreams).reduce((sum, { connections }) => sum + connections, 0)).toBe(
    proxy.tunnels.length,
  );
});
