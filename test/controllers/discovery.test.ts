import { expect, test } from "vitest";
import { createGate } from "../support/gate.ts";
import { connector } from "../support/manifests.ts";
import { createWorld, eventually, governing } from "../support/world.ts";

/** 150 Connectors of a server that never answers, which sort before any other. */
async function withHangingConnectors() {
  const world = await createWorld();
  const hanging = await world.upstream();
  const contacted = new Set();
  hanging.intercept((_message, request) => contacted.add(request.url));
  const limits = { discoveryTime: "10m" };
  for (let n = 0; n < 150; n++) world.put(connector(`a${n}`, { url: `${hanging.url}/${n}`, limits }));
  const stateOf = async (name) =>
    (await world.admin("status")).connectors.find((one) => one.name === name)?.state;
  const add = async (name) => world.put(...governing(await world.upstream(), { name }));
  return { world, hanging, contacted, stateOf, add };
}

test("150 servers that hang do not keep a healthy one from being discovered, at the start or later", async () => {
  const { world, stateOf, add } = await withHangingConnectors();
  await add("wiki");

  await world.start("serve", "--dir", ".");
  await eventually(() => stateOf("wiki")).toBe("connected");

  await add("zoo");
  await eventually(() => stateOf("zoo")).toBe("connected");
});

test("nor do they in an apply", async () => {
  const { world, hanging, stateOf, add } = await withHangingConnectors();
  await add("wiki");

  const applying = world.apply();
  await eventually(() => stateOf("wiki")).toBe("connected");

  await hanging.close();
  await applying;
});

test("failing servers have a bounded share, and one that is held while it waits is not contacted", async () => {
  const { world, hanging, contacted, stateOf, add } = await withHangingConnectors();
  const refuse = (response) => response.writeHead(503).end();
  hanging.intercept((_message, _request, response) => refuse(response));
  await world.apply();
  await world.sql("update observations set attempted_at = now() - interval '1 minute'");
  const gate = createGate();
  hanging.intercept(async (_message, request, response) => {
    contacted.add(request.url);
    return refuse(await gate.hold(response));
  });
  await world.start("serve", "--dir", ".");
  await eventually(() => contacted.size).toBe(64);

  await add("wiki");
  await eventually(() => stateOf("wiki")).toBe("connected");
  expect(contacted.size).toBe(64);

  await world.admin("revoke", { target: "connector/a8", reason: "It is still in the queue." });
  gate.open();
  await eventually(() => contacted.size).toBe(149);
  expect(contacted).not.toContain("/mcp/8");
});

test("a Vault that hangs does not keep a Connector with a secret file from being connected", async () => {
  const vault = await (await createWorld()).upstream();
  const answers = [];
  vault.intercept((_message, _request, response) => answers.push(response));
  const world = await createWorld({
    env: {
      TOOLGRANT_VAULT_ADDR: new URL(vault.url).origin,
      TOOLGRANT_VAULT_PREFIX: "secret/toolgrant",
      TOOLGRANT_VAULT_TOKEN: "a-token-for-tests",
    },
  });
  const bearer = (secret) => ({ auth: { type: "bearer", secret } });
  const tracker = await world.upstream();
  world.secret("wiki", "a-token-for-tests");
  world.put(connector("a", { url: tracker.url, ...bearer({ vault: "a", key: "token" }) }));
  world.put(...governing(tracker, { name: "wiki", connector: bearer({ file: "wiki" }) }));

  const starting = world.start("serve", "--dir", ".");
  await eventually(() => tracker.listings > 0 && answers.length > 0).toBe(true);

  // Vault has neither answered nor timed out.
  expect(await world.sql("select from credential_checks")).toEqual([]);
  await vault.close();
  await starting;
});
