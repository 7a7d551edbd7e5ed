import { expect, test } from "vitest";
import { createCookieJar } from "../../../src/io/mcp/cookies.ts";
import { pair, sent } from "./world.ts";

/** A balancer that gives each new session a cookie, and answers 404 if a later request has another. */
function balance(upstream) {
  const cookieOfSession = new Map();
  let issued = 0;
  upstream.intercept((_message, req, res) => {
    const session =
      req.headers["mcp-session-id"] ?? new URL(req.url, "http://x").searchParams.get("sessionId");
    const { cookie } = req.headers;
    if (!session) return void res.setHeader("set-cookie", `route=${++issued}; Path=/; HttpOnly`);
    if (!cookieOfSession.has(session)) cookieOfSession.set(session, cookie);
    return (!cookie || cookie !== cookieOfSession.get(session)) && res.writeHead(404).end();
  });
}

test.each([
  ["Streamable HTTP", { sdk: 1, stateful: true }],
  ["SSE", { sse: true }],
])("on %s each session sends back its own cookie, and no other", async (_, options) => {
  const { upstream, discover, call } = await pair(options);
  balance(upstream);

  expect((await discover()).kind).toBe("catalog");
  for (const owner of ["ana", "bob", "ana"]) expect((await call({ owner })).kind).toBe("result");

  const [ana, bob, anaAgain] = upstream.calls.map(({ headers }) => headers.cookie);
  expect(new Set([ana, bob, sent(upstream, "tools/list")[0].headers.cookie]).size).toBe(3);
  expect(anaAgain).toBe(ana);
});

test.each([1, 2])("SDK %i without sessions: callers share a channel, so it keeps no cookie", async (sdk) => {
  const { upstream, call } = await pair({ sdk }, { headers: { Cookie: "team=pay" } });
  upstream.intercept((_message, _req, res) => void res.setHeader("set-cookie", "user=ana"));

  for (const owner of ["ana", "bob"]) await call({ owner });

  expect(upstream.calls.map(({ headers }) => headers.cookie)).toEqual(["team=pay", "team=pay"]);
});

test.each([
  ["are sent as they came", ['a=x%2F+/=="y"; Secure', "b=2; Expires=soon"], 'fixed=1; a=x%2F+/=="y"; b=2'],
  ["are replaced by name", ["a=1", "a=2; Max-Age=60"], "fixed=1; a=2"],
  ["expire", ["a=1", "b=1", "a=; Max-Age=0", "b=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"], "fixed=1"],
  ["are deleted by a negative age", ["a=1", "a=; Path=/; max-age=-1"], "fixed=1"],
  ["never replace the Connector's", ["fixed=2"], "fixed=1"],
  ["that a header cannot carry are ignored", ["a=\u0001", "nothing", `b=${"x".repeat(9_000)}`], "fixed=1"],
])("cookies %s", (_, lines, header) => {
  const jar = createCookieJar("fixed=1");
  jar.store(lines);
  expect(jar.header()).toBe(header);
});

test("a flood of cookies keeps the first ones, and a header that servers accept", () => {
  const jar = createCookieJar(undefined);
  jar.store(Array.from({ length: 2_000 }, (_, n) => `c${n}=1`));
  expect(jar.header()).toMatch(/^c0=1; .{7900,7994}$/);
});
