import { expect, test } from "vitest";
import { missingScopes } from "../../src/io/mcp/missing-scopes.ts";
import { governedTracker } from "../support/world.ts";

const TOKEN = "tok/7d41c09e-5b7e+9d02-6e8f1a2b";
const challenge = (scope) => `Bearer error="insufficient_scope", scope="${scope}"`;

test.for([
  ["2026", {}],
  ["a session", { sdk: 1, stateful: true }],
  ["SSE", { sse: true }],
])("the operator is told the scopes that a server asks for, and the model is not: %s", async ([, how]) => {
  const upstream = { ...how, headers: { authorization: `Bearer ${TOKEN}` } };
  const { world, tracker, agent } = await governedTracker({ upstream });
  const refuse = (isRefused) =>
    tracker.intercept(
      ({ method }, _, res) =>
        isRefused(method) &&
        res.writeHead(403, { "www-authenticate": challenge(`issues:read ${TOKEN} issues:write`) }).end(),
    );
  const told = /insufficient_scope.*"issues:read issues:write"[\s\S]*`auth\.scopes`/;

  refuse((method) => method === "tools/call");
  expect(JSON.stringify(await agent.call("tracker__get_issue", { key: "A" }))).not.toContain("issues:");
  expect(await world.receipts()).toMatchObject([
    { outcome: "failed", code: "upstream_refused", cause: expect.stringMatching(told) },
  ]);
  for (const isRefused of [(method) => method === "tools/list", () => true]) {
    refuse(isRefused);
    expect((await world.run("discover", "tracker")).stderr).toMatch(told);
  }
});

test.for([
  ['Bearer scope="a b",error=insufficient_scope', ["a", "b"]],
  ['Bearer Error = "insufficient_scope", SCOPE=https://x.example/a', ["https://x.example/a"]],
  [
    ['Basic realm="x"', challenge("a,b a")],
    ["a", "b"],
  ],
  [`Bearer error_description="no \\" scope=wrong", ${challenge("right").slice(7)}`, ["right"]],
  ['Bearer error="insufficient_scope"', []],
  ['Bearer error="invalid_token", scope="a"', undefined],
  ['Bearer error_description="not error=insufficient_scope", scope="a"', undefined],
  [challenge(`a\x9b2J ${"x".repeat(201)} b`), ["b"]],
  [challenge([...Array(99).keys()].join(" ")), [..."0123456789"]],
  [challenge(`${TOKEN.slice(0, 16)} ${encodeURIComponent(TOKEN)} ${btoa(`Bearer ${TOKEN}`)} a`), ["a"]],
])("the scopes of challenge %#", ([header, scopes]) => {
  expect(missingScopes({ "www-authenticate": header }, TOKEN)).toEqual(scopes);
});
