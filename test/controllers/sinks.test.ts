import { randomBytes } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { grant, sink } from "../support/manifests.ts";
import { startReceiver } from "../support/sinks.ts";
import { createWorld, eventually, governing } from "../support/world.ts";

const SIGNING_SECRET = `whsec_${randomBytes(32).toString("base64")}`;

test("calls reach a Sink signed and authenticated, while another Sink hangs", async () => {
  const world = await createWorld();
  const tracker = await world.upstream();
  const [siem, full, hung] = [await startReceiver(), await startReceiver(), await startReceiver(() => {})];
  world.secret("siem", "s3cret-token");
  world.secret("signing", SIGNING_SECRET);
  world.secret("hook", `${full.origin}/s3cret-path`);
  world.put(
    ...governing(tracker),
    grant("writes", { tools: ["create_issue"] }),
    sink("a-hung", { url: hung.url }),
    sink("siem", {
      url: siem.url,
      auth: { type: "bearer", scheme: "Splunk", secret: { file: "siem" } },
      signWith: { file: "signing" },
    }),
    sink("full", {
      urlSecret: { file: "hook" },
      origin: full.origin,
      auth: { type: "header", header: "X-Key", secret: { file: "siem" } },
      events: ["call.*"],
      where: { outcomes: ["completed"] },
      include: ["arguments"],
    }),
  );
  const server = await world.start("serve", "--dir", world.dir);
  await eventually(() => hung.requests).toHaveLength(1);
  const agent = await world.agent(server);

  await agent.call("tracker__create_issue", { title: "Privé 💳" });
  await agent.call("tracker__get_issue", { key: "PAY-1" });

  await eventually(() => siem.records("call.finished").map(({ call }) => call.outcome)).toEqual([
    "completed",
    "denied",
  ]);
  await eventually(() => full.records()).toMatchObject([{ call: { arguments: { title: "Privé 💳" } } }]);
  expect(full.requests[0]).toMatchObject({ url: "/s3cret-path", headers: { "x-key": "s3cret-token" } });
  expect(siem.records()[0].type).toBe("sync.applied");
  for (const { body, headers } of siem.requests) {
    expect(body).not.toContain("Privé");
    expect(headers.authorization).toBe("Splunk s3cret-token");
    const verify = (payload) => new Webhook(SIGNING_SECRET).verify(payload, headers, { jsonParse: false });
    verify(body);
    expect(() => verify(`${body} `)).toThrow("No matching signature");
  }
  await eventually(server.metrics).toMatch(/sink_lag_events\{sink="siem"\} 0\n/);
  expect(await server.metrics()).toMatch(/sink_lag_events\{sink="a-hung"\} [1-9]/);

  // A commit that mends the hung Sink does not wait for its request to time out, and neither does shutdown.
  const mended = await startReceiver(() => {});
  world.put(sink("a-hung", { url: mended.url }));
  await expect.poll(() => mended.requests, { timeout: 20_000 }).toHaveLength(1);
  expect(mended.requests[0].records[0].type).toBe("sync.applied");
  expect(await server.stop()).toBe(0);
  expect((await world.admin("status")).sinks[0]).toMatchObject({ name: "a-hung", problem: null });
});

test("two controllers that both lead send each record once", async () => {
  const world = await createWorld();
  const siem = await startReceiver();
  await world.apply(sink("siem", { url: siem.url, events: ["hold.*"] }));
  await world.start("controller", "--dir", world.dir);
  await world.start("serve");
  const targets = ["a", "b", "c"].map((name) => `subject/${name}`);

  for (const [index, target] of targets.entries()) {
    await world.admin("revoke", { target, reason: "Left" });
    await eventually(() => siem.records().length).toBeGreaterThan(index);
  }

  expect(siem.records().map(({ hold }) => hold.target)).toEqual(targets);
});

test("a test says what is wrong with a Sink, and never what its secrets are", async () => {
  const world = await createWorld();
  const [hook, stranger] = [await startReceiver(), await startReceiver()];
  const secrets = { urlSecret: { file: "hook" }, origin: hook.origin, signWith: { file: "signing" } };
  await world.apply(
    sink("chat", secrets),
    sink("outside", { url: hook.url.replace("127.0.0.1", "127.0.0.2") }),
  );
  async function failure(name = "chat") {
    const { code, message, hint } = await world.admin("sink_test", { name }).catch((error) => error);
    expect(message + hint).not.toContain("s3cret");
    return `${code}: ${message}`;
  }

  expect(await failure("chta")).toMatch(/^not_found: .*"chat"/);
  expect(await failure("outside")).toMatch(/^network_refused/);
  expect(await failure()).toMatch(/^secret_unavailable: .*"hook"/);
  for (const url of [`${stranger.origin}/s3cret`, "s3cret", hook.url.replace("//", "//ana:s3cret@")]) {
    world.secret("hook", url);
    expect(await failure()).toContain(`does not hold a URL that starts with ${hook.origin}`);
  }
  world.secret("hook", `${hook.origin}/s3cret`);
  world.secret("signing", "s3cret, but no key");
  expect(await failure()).toContain("does not hold a signing key");
  world.secret("signing", SIGNING_SECRET);
  hook.answer = ({ url }) => [403, {}, `No such hook: ${url}`];
  expect(await failure()).toBe(`sink_refused: ${hook.origin} answered HTTP 403.`);

  hook.answer = () => 202;
  expect(await world.admin("sink_test", { name: "chat" })).toMatchObject({
    origin: hook.origin,
    status: 202,
  });
  const { body, headers } = hook.requests.at(-1);
  expect(new Webhook(SIGNING_SECRET).verify(body, headers)).toMatchObject({
    type: "sink.test",
    sink: { name: "chat" },
  });
  expect(stranger.requests).toEqual([]);
});
