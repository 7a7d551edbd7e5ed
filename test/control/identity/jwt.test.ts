import { rmSync } from "node:fs";
import { join } from "node:path";
import { decodeJwt, SignJWT, UnsecuredJWT } from "jose";
import { expect, onTestFinished, test, vi } from "vitest";
import { createAuthenticator } from "../../../src/control/identity/authenticator.ts";
import { invoke } from "../../../src/control/operations/invoke.ts";
import { createLog } from "../../../src/io/log.ts";
import { refusalCode } from "../../support/clients.ts";
import { startIssuer } from "../../support/issuer.ts";
import { grant } from "../../support/manifests.ts";
import { createWorld, eventually, governing } from "../../support/world.ts";

const now = () => Math.floor(Date.now() / 1000);
const CALL = ["tools/call", { name: "tracker__get_issue", arguments: { key: "PAY-1" } }];

async function send(broker, token, [method, params] = CALL) {
  const response = await fetch(`${broker.url}/mcp`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
  const { result } = await response.json();
  return response.ok ? (refusalCode(result) ?? "ok") : response.status;
}

test("only a good token of an Issuer gets a call through, and only while the Issuer vouches for it", async () => {
  const world = await createWorld({ spawn: true });
  const [tracker, corp, stranger] = await Promise.all([world.upstream(), startIssuer(), startIssuer()]);
  await world.apply(...governing(tracker), grant("reads", { to: { groups: ["corp:payments"] } }));
  const brokers = await Promise.all([world.start("broker"), world.start("broker")]);
  const everywhere = (token, request) => Promise.all(brokers.map((broker) => send(broker, token, request)));
  const token = await corp.mint({ org: "acme" });
  expect(await everywhere(token)).toEqual([401, 401]);
  expect(corp.requests).toEqual([]);

  await world.apply(corp.manifest({ require: { org: "acme" } }));
  expect(await everywhere(token)).toEqual(["ok", "ok"]);
  expect((await world.receipts()).at(-1)).toMatchObject({ subject: "corp:ana", groups: ["corp:payments"] });
  expect(await everywhere(await corp.mint({ org: "acme", sub: "bo" }))).toEqual([
    "not_granted",
    "not_granted",
  ]);

  const claims = decodeJwt(token);
  const [header, , signature] = token.split(".");
  const bad = {
    "it has expired": await corp.mint({ ...claims, exp: now() - 1 }),
    'it has no claim "exp"': await corp.mint({ ...claims, exp: undefined }),
    "it is not valid yet": await corp.mint({ ...claims, nbf: now() + 600 }),
    'its audience is "other", not "toolgrant"': await corp.mint({ ...claims, aud: "other" }),
    'its claim "org" is "rival", not "acme"': await corp.mint({ org: "rival" }),
    [`no Issuer has the url "${stranger.url}"`]: await stranger.mint({ org: "acme" }),
    "none of its issuer's keys has signed it": await stranger.mint(claims),
    "it is not signed with an RSA, ECDSA or EdDSA key": new UnsecuredJWT(claims).encode(),
    "it is not an access token or an ID token": await corp.mint(claims, { typ: "logout+jwt" }),
    "it is neither an API key nor a JWT with an issuer": "hello",
  };
  const forged = [
    await new SignJWT(claims).setProtectedHeader({ alg: "HS256" }).sign(Buffer.alloc(32)),
    [header, (await corp.mint({ ...claims, sub: "root" })).split(".")[1], signature].join("."),
    await stranger.mint(claims, { jku: `${stranger.url}/jwks` }),
  ];
  for (const one of [...Object.values(bad), ...forged]) {
    expect([...(await everywhere(one)), ...(await everywhere(one, ["tools/list"]))]).toEqual([
      401, 401, 401, 401,
    ]);
  }
  await eventually(() => brokers[0].logs().map(({ msg }) => msg)).toEqual(
    expect.arrayContaining(Object.keys(bad).map((reason) => `A token was refused: ${reason}.`)),
  );
  expect(brokers[0].output).not.toMatch(/eyJ/);
  expect(stranger.requests).toEqual([]);

  await world.admin("revoke", { target: "issuer/corp", reason: "its keys leaked" });
  expect(await everywhere(token)).toEqual(["revoked", "revoked"]);
  await world.admin("restore", { target: "issuer/corp", reason: "they did not" });
  expect(await everywhere(token)).toEqual(["ok", "ok"]);

  await world.apply(corp.manifest({ require: { org: "acme", team: "core" } }));
  expect(await everywhere(token)).toEqual([401, 401]);
  const narrower = await corp.mint({ org: "acme", team: "core" });
  expect(await everywhere(narrower)).toEqual(["ok", "ok"]);

  rmSync(join(world.dir, "issuers"), { recursive: true });
  await world.apply();
  expect([await send(brokers[0], narrower), await send(brokers[1], narrower, ["tools/list"])]).toEqual([
    401, 401,
  ]);
  expect(tracker.calls).toHaveLength(6);
});

test("a token that was good stops when it expires, and a new signing key needs no restart", async () => {
  const world = await createWorld();
  const [tracker, corp] = await Promise.all([world.upstream(), startIssuer()]);
  await world.apply(
    ...governing(tracker),
    corp.manifest(),
    grant("reads", { to: { subjects: ["corp:ana"] } }),
  );
  const broker = await world.start("broker");
  const old = await corp.mint();
  expect(await send(broker, old)).toBe("ok");

  corp.rotate({ withdraw: true });
  const agent = await world.agent(broker, { key: { token: await corp.mint() } });
  expect(await agent.names()).toEqual(["tracker__get_issue"]);
  expect(await send(broker, old)).toBe(401);

  const { control } = (await world.client()).local;
  const authenticator = createAuthenticator(control, createLog("silent"));
  const token = await corp.mint({ exp: now() + 600 });
  const actor = await authenticator.identify(token);
  expect(await authenticator.confirm(actor)).toBe(true);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 601_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect(await authenticator.confirm(actor)).toBe(false);
  expect(await authenticator.identify(token)).toBeUndefined();
});

test("a member of an admin group administers, until it or its Issuer is held", async () => {
  const world = await createWorld({ env: { TOOLGRANT_ADMIN_GROUPS: "corp:Platform Team, sre" } });
  const corp = await startIssuer();
  await world.apply(corp.manifest());
  const { control } = (await world.client()).local;
  const { identify } = createAuthenticator(control, createLog("silent"));
  const outcome = async (token) =>
    invoke(control, await identify(token), "key_list", {}).then(
      () => "ok",
      ({ code }) => code,
    );
  const admin = await corp.mint({ groups: ["Platform Team"] });
  const key = await world.admin("key_create", { subject: "pager", groups: ["sre"] });
  // A group from a token is always prefixed, so it cannot pass for a key's.
  const tokens = [admin, key.token, await corp.mint({ groups: ["sre", "Platform"] })];
  expect(await Promise.all(tokens.map(outcome))).toEqual(["ok", "ok", "forbidden"]);

  for (const [target, token] of [
    ["subject/corp:ana", admin],
    ["issuer/corp", admin],
    ["subject/pager", key.token],
  ]) {
    await world.admin("revoke", { target, reason: "incident" });
    const lifting = invoke(control, await identify(token), "restore", { target, reason: "it is me" });
    await expect(lifting).rejects.toThrow(`There is a hold on "${target}"`);
    await world.admin("restore", { target, reason: "over" });
    expect(await outcome(token)).toBe("ok");
  }
});
