import { expect, test } from "vitest";
import { createGate } from "../../support/gate.ts";
import { answer, BEARER, client, endpointAt, eventually, pair, sendJson, sent, serve } from "./world.ts";

const STATEFUL = { sdk: 1, stateful: true };
const sessionsOf = (upstream) => upstream.calls.map(({ session }) => session);
const ECHO = { name: "echo", arguments: {}, definition: {} };

test("each owner gets one session of its own, however many calls start at once", async () => {
  const { upstream, call } = await pair(STATEFUL);
  const owners = ["ana", "bo", "", "__proto__"];

  await Promise.all([1, 2, 3].flatMap(() => owners.map((owner) => call({ owner, arguments: { owner } }))));

  expect(upstream.calls).toHaveLength(12);
  expect(sent(upstream, "initialize")).toHaveLength(4);
  expect(new Set(sessionsOf(upstream)).size).toBe(4);
  expect(new Set(upstream.calls.map((one) => `${one.arguments.owner} ${one.session}`)).size).toBe(4);
});

test.each([
  [1, ["server/discover", "initialize", "notifications/initialized"]],
  [2, ["server/discover"]],
])("a stateless server of SDK %i gets one handshake for everyone", async (sdk, handshake) => {
  const { upstream, call } = await pair({ sdk });
  await Promise.all(["ana", "bo", "cy"].map((owner) => call({ owner })));
  await call({ owner: "di" });
  expect(upstream.requests.map(({ method }) => method)).toEqual([
    ...handshake,
    ...Array(4).fill("tools/call"),
  ]);
});

test("another credential never uses the same session", async () => {
  const upstream = await serve(STATEFUL);
  const { call } = client();
  for (const secret of ["first", "second", "first"]) await call(endpointAt(upstream.url, BEARER, secret));

  const [first, second, third] = sessionsOf(upstream);
  expect(second).not.toBe(first);
  expect(third).toBe(first);
  expect(upstream.calls[1].headers.authorization).toBe("Bearer second");
});

test("a failed handshake fails all who waited for it, and is not remembered", async () => {
  const { upstream, call } = await pair(STATEFUL);
  answer(upstream, "notifications/initialized", (res) => res.writeHead(503).end());

  const outcomes = await Promise.all(["ana", "bo"].map((owner) => call({ owner })));
  expect(outcomes.map(({ kind }) => kind)).toEqual(["problem", "problem"]);
  expect(sent(upstream, "initialize")).toHaveLength(1);
  await eventually(() => upstream.sessions.size).toBe(0);

  upstream.intercept(undefined);
  expect((await call()).kind).toBe("result");
});

const noSession = { code: -32000, message: "Bad Request: No valid session ID provided" };
test.each([
  ["a 404", 404, (upstream) => upstream.forgetSessions()],
  [
    "a 400 with no id",
    400,
    (upstream) => answer(upstream, "tools/call", (res) => sendJson(res, { error: noSession }, 400)),
  ],
  [
    "a 400 for our id",
    400,
    (upstream) =>
      answer(upstream, "tools/call", (res, { id }) => sendJson(res, { id, error: noSession }, 400)),
  ],
  [
    "a 400 in text",
    400,
    (upstream) => answer(upstream, "tools/call", (res) => res.writeHead(400).end("Invalid session ID")),
  ],
])(
  "a session disowned by %s is replaced for the next call, and the call is not repeated",
  async (_, status, disown) => {
    const { upstream, call } = await pair(STATEFUL);
    await call();
    await eventually(() => sent(upstream, "GET")).toHaveLength(1);
    disown(upstream);

    expect(await call()).toEqual({ kind: "http-error", status, sessionLost: true });
    expect(sent(upstream, "tools/call")).toHaveLength(2);
    upstream.intercept(undefined);
    expect((await call()).kind).toBe("result");
    expect(sessionsOf(upstream).at(-1)).not.toBe(sessionsOf(upstream)[0]);
  },
);

test.each([
  [-32602, "Invalid session: it must be a number."],
  [-32000, "The session was booked, but its invitation bounced."],
])("the tool's own error %i about some session leaves ours alone", async (code, message) => {
  const { upstream, call } = await pair(STATEFUL);
  answer(upstream, "tools/call", (res, { id }) => sendJson(res, { id, error: { code, message } }, 400));

  expect(await call()).toEqual({ kind: "rpc-error", code, text: message });
  await call();
  expect(sent(upstream, "initialize")).toHaveLength(1);
});

test("at the cap the session idle longest is ended, and one in use never is", async () => {
  const upstream = await serve(STATEFUL);
  const endpoint = endpointAt(upstream.url);
  const { call, prepare } = client({ sessions: { perEndpoint: 3 } });
  const held = await prepare(endpoint, "ana");
  for (const owner of ["bo", "cy", "bo", "di"]) await call(endpoint, { owner });

  await eventually(() => sent(upstream, "DELETE").map(({ session }) => session)).toEqual([
    sessionsOf(upstream)[1],
  ]);
  const others = await Promise.all(["bo", "di"].map((owner) => prepare(endpoint, owner)));
  others[0].session.release();
  others[0].session.release();
  await prepare(endpoint, "bo");

  expect((await prepare(endpoint, "eve")).problem.message).toContain("the limit is 3 for one server");
  expect(sent(upstream, "initialize")).toHaveLength(4);
  expect((await held.session.callOnce(ECHO)).kind).toBe("result");
});

test("a crowd that arrives at once opens no more sessions than the cap", async () => {
  const upstream = await serve(STATEFUL);
  const { prepare } = client({ sessions: { perEndpoint: 3 } });
  const outcomes = await Promise.all(
    [..."abcdefgh"].map((owner) => prepare(endpointAt(upstream.url), owner)),
  );
  expect(outcomes.filter(({ kind }) => kind === "ready")).toHaveLength(3);
  expect(sent(upstream, "initialize")).toHaveLength(3);
});

test("the overall cap spans servers, and does not bind those without sessions", async () => {
  const [first, second, stateless] = await Promise.all([serve(STATEFUL), serve(STATEFUL), serve()]);
  const { call, prepare } = client({ sessions: { overall: 1 } });
  const held = await prepare(endpointAt(first.url), "ana");

  expect((await call(endpointAt(second.url))).problem.message).toContain("1 in all");
  expect((await call(endpointAt(stateless.url))).kind).toBe("result");
  held.session.release();
  expect((await call(endpointAt(second.url))).kind).toBe("result");
  await eventually(() => [first.sessions.size, second.sessions.size]).toEqual([0, 1]);
});

test("an idle session expires, and a held one does not", async () => {
  const upstream = await serve(STATEFUL);
  const endpoint = endpointAt(upstream.url);
  const { call, prepare } = client({ sessions: { idleTime: 50 } });
  const held = await prepare(endpoint, "ana");
  await call(endpoint, { owner: "bo" });

  await eventually(() => upstream.sessions.has(sessionsOf(upstream)[0])).toBe(false);
  expect((await held.session.callOnce(ECHO)).kind).toBe("result");
});

test("a server that hangs holds up neither calls to another nor closing", async () => {
  const [hanging, mute, healthy] = await Promise.all([serve(STATEFUL), serve(), serve(STATEFUL)]);
  const { call, close } = client();
  const patient = { limits: { silenceTime: "5m", callTime: "10m" } };
  const gate = createGate();
  await call(endpointAt(hanging.url, patient));
  hanging.intercept(({ method }) => (method === "tools/call" ? gate.hold(true) : true));
  mute.intercept(() => true);
  const stuck = [hanging, mute].map(({ url }) => call(endpointAt(url, patient)));
  await gate.reached;

  expect((await call(endpointAt(healthy.url))).kind).toBe("result");
  await close();

  expect(await Promise.all(stuck)).toMatchObject([{ kind: "lost", cause: "cut" }, { kind: "problem" }]);
  expect(healthy.sessions.size).toBe(0);
  expect((await call(endpointAt(healthy.url))).problem.message).toContain("stopped");
});

test.each([
  ["Streamable HTTP", STATEFUL],
  ["SSE", { sse: true }],
])("on %s a restarted server that answers only pings until `initialize` gets one", async (_, options) => {
  const { upstream, call } = await pair(options);
  await call();
  // What a bridge passes on once it has restarted a Python server behind the same session.
  upstream.intercept((message) => {
    if (sent(upstream, "initialize").length === 1 && message.method?.startsWith("tools/"))
      message.params = { name: 1, cursor: 1 };
  });

  expect((await call()).kind).toBe("rpc-error");
  expect((await call()).kind).toBe("result");
});

test.each([
  ["fails every ping", "ping", (res) => res.writeHead(500).end()],
  ["is slow to list its tools", "tools/list", () => {}],
  [
    "has a long list",
    "tools/list",
    (res, { id }) => sendJson(res, { id, result: { a: "x".repeat(2 ** 21) } }),
  ],
])("a tool's error costs no session on a server that %s", async (_, method, write) => {
  const { upstream, call } = await pair(STATEFUL, { limits: { silenceTime: "3s" } });
  expect((await call({ name: "missing" })).kind).toBe("rpc-error");
  answer(upstream, method, write);

  expect((await call()).kind).toBe("result");
  expect(sent(upstream, "initialize")).toHaveLength(1);
});
